package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"slices"
)

// digest stands for a set of lines: the sum of their CRC-32s.
type digest int64

// notCompared is the digest of a peer that does not do the job.
const notCompared digest = -1

// compare checks that the peer saw the records that hfmt did: those of the input, if
// it gave their digest, and otherwise those in each of hfmt's outputs.
func (b *bench) compare(ctx context.Context, r row, in string, read digest, theirs string, ours []string) error {
	if read == notCompared {
		return nil
	}
	if read != 0 {
		got, err := b.digestOf(ctx, false, in)
		return cmp.Or(err, agree(got, read))
	}
	views := [][]string{append([]string{"--to", "jsonl"}, r.show...)}
	if r.sorted {
		views = append(views, words("--to jsonl --map key"))
	}
	for i, view := range views {
		want, err := b.digestOf(ctx, i > 0, slices.Concat(view, []string{theirs})...)
		if err != nil {
			return err
		}
		for _, out := range ours {
			got, err := b.digestOf(ctx, i > 0, slices.Concat(view, []string{out})...)
			if err := cmp.Or(err, agree(got, want)); err != nil {
				return err
			}
		}
	}
	return nil
}

func agree(got, want digest) error {
	if got != want || got == 0 {
		return fmt.Errorf("the records differ: hfmt's digest is %d, and the peer's %d", got, want)
	}
	return nil
}

// digestOf digests what "hfmt cat" prints. If ordered, each line's CRC goes on from the one before.
func (b *bench) digestOf(ctx context.Context, ordered bool, args ...string) (sum digest, err error) {
	cmd := exec.CommandContext(ctx, b.hfmt, append([]string{"cat", "-q"}, args...)...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	var crc uint32
	for lines := bufio.NewReaderSize(stdout, 64<<10); ; {
		part, err := lines.ReadSlice('\n')
		crc = crc32.Update(crc, crc32.IEEETable, part)
		switch {
		case err == nil:
			if sum += digest(crc); !ordered {
				crc = 0
			}
		case errors.Is(err, io.EOF):
			return sum, cmd.Wait()
		case !errors.Is(err, bufio.ErrBufferFull):
			return 0, errors.Join(err, cmd.Wait())
		}
	}
}
