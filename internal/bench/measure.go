package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hfmt/hfmt/internal/testbed"
)

const (
	runs = 4
	// A short job is run more often, until this much time has gone.
	leastTime = 500 * time.Millisecond
)

type bench struct {
	scale           float64
	alone           bool
	inputs, outputs string
	hfmt            string
}

func (b *bench) setUp(ctx context.Context) (err error) {
	if err := testbed.Setup(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(b.inputs, 0o755); err != nil {
		return err
	}
	if b.outputs, err = os.MkdirTemp(b.outputs, "hfmt-bench"); err != nil {
		return err
	}
	if b.hfmt, err = testbed.Build(ctx, b.outputs); err != nil {
		return err
	}
	return b.compilePeers(ctx)
}

// usage is what one process took.
type usage struct {
	wall   time.Duration
	memory int64 // at its peak, in bytes
}

type result struct {
	row
	size        int64
	floor, peer time.Duration
	cli, api    usage
}

func (b *bench) measure(ctx context.Context, r row) (result, error) {
	res := result{row: r}
	in, err := b.make(ctx, r.input)
	if err != nil {
		return res, err
	}
	dir, err := os.MkdirTemp(b.outputs, "row")
	if err != nil {
		return res, err
	}
	defer os.RemoveAll(dir)
	if r.server != "" {
		defer func() { _, _ = testbed.Script(context.WithoutCancel(ctx), "stop", r.server) }()
	}
	stored := in
	if in, err = b.prepare(ctx, r, in, dir); err != nil {
		return res, err
	}
	if !strings.Contains(in, "://") {
		stored = in
	}

	out := filepath.Join(dir, "hfmt", "out")
	if res.cli, err = b.timeCLI(ctx, r, in, out); err != nil {
		return res, err
	}
	if res.size, res.floor, err = ioFloor(stored, filepath.Dir(out), dir); err != nil {
		return res, err
	}
	outputs := []string{filepath.Dir(out)}
	if r.api != nil {
		out := filepath.Join(dir, "api", "out")
		if res.api, err = timeAPI(ctx, r, in, out); err != nil {
			return res, err
		}
		if r.ownTime {
			res.api.wall, err = ownTime(out)
			return res, err
		}
		outputs = append(outputs, filepath.Dir(out))
	}
	if b.alone || r.peer.run == nil {
		return res, nil
	}
	theirs := filepath.Join(dir, "peer", "out")
	var read digest
	if res.peer, read, err = r.peer.run(ctx, b, in, theirs); err != nil {
		return res, err
	}
	return res, b.compare(ctx, r, in, read, filepath.Dir(theirs), outputs)
}

// prepare returns the input as the row's job reads it.
func (b *bench) prepare(ctx context.Context, r row, in, dir string) (string, error) {
	if r.server != "" {
		for _, step := range []string{"install", "start"} {
			if _, err := testbed.Script(ctx, step, r.server); err != nil {
				return "", err
			}
		}
		return r.stage(ctx, in, dir)
	}
	if r.before == nil {
		return in, nil
	}
	prepared := filepath.Join(dir, "prepared")
	_, err := testbed.Output(b.command(ctx, r.before, in, prepared))
	return prepared, err
}

func (b *bench) command(ctx context.Context, template []string, in, out string) *exec.Cmd {
	args := slices.Clone(template)
	for i, arg := range args {
		if before, found := strings.CutSuffix(arg, "IN"); found {
			args[i] = before + in
		} else if after, found := strings.CutPrefix(arg, "OUT"); found {
			args[i] = out + after
		} else if arg == "MASTER" {
			args[i] = os.Getenv("HFMT_TEST_SPARK_MASTER")
		}
	}
	return exec.CommandContext(ctx, b.hfmt, args...)
}

func (b *bench) timeCLI(ctx context.Context, r row, in, out string) (usage, error) {
	writesOut := slices.ContainsFunc(r.hfmt, func(arg string) bool { return strings.HasPrefix(arg, "OUT") })
	if r.once {
		return runProcess(b.command(ctx, r.hfmt, in, out), out, writesOut)
	}
	return timeProcess(out, writesOut, func() *exec.Cmd {
		cmd := b.command(ctx, r.hfmt, in, out)
		if r.piped {
			return pipeInto(ctx, in, cmd.Args...)
		}
		return cmd
	})
}

func timeAPI(ctx context.Context, r row, in, out string) (usage, error) {
	return timeProcess(out, !r.piped, func() *exec.Cmd {
		if r.piped {
			return pipeInto(ctx, in, os.Args[0], "-api", r.name, "-", "-")
		}
		return exec.CommandContext(ctx, os.Args[0], "-api", r.name, in, out)
	})
}

func pipeInto(ctx context.Context, in string, command ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "sh", append([]string{"-c", `cat "$0" | "$@"`, in}, command...)...)
}

// timeProcess returns the best time and the most memory of several runs. Each starts
// with an empty directory around out, and sends stdout there unless it writes out itself.
func timeProcess(out string, writesOut bool, newCmd func() *exec.Cmd) (best usage, err error) {
	began := time.Now()
	for i := 0; i < runs || time.Since(began) < leastTime; i++ {
		if err := emptyDir(filepath.Dir(out)); err != nil {
			return best, err
		}
		used, err := runProcess(newCmd(), out, writesOut)
		if err != nil {
			return best, err
		}
		if i == 0 || used.wall < best.wall {
			best.wall = used.wall
		}
		best.memory = max(best.memory, used.memory)
	}
	return best, nil
}

func emptyDir(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o755)
}

func runProcess(cmd *exec.Cmd, out string, writesOut bool) (usage, error) {
	var stderr bytes.Buffer
	if cmd.Stderr = &stderr; !writesOut {
		stdout, err := os.Create(out)
		if err != nil {
			return usage{}, err
		}
		defer func() { _ = stdout.Close() }()
		cmd.Stdout = stdout
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return usage{time.Since(start), peakMemory(cmd.ProcessState)}, nil
}

// ioFloor returns the size of the input, and how long one core takes just to
// read it and to write as many bytes as the output has.
func ioFloor(in, out, scratch string) (size int64, floor time.Duration, err error) {
	buf := make([]byte, 256<<10)
	written, err := readAll(out, buf)
	if err != nil {
		return 0, 0, err
	}
	f, err := os.Create(filepath.Join(scratch, "floor"))
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = f.Close() }()
	start := time.Now()
	size, err = readAll(in, buf)
	for ; written > 0 && err == nil; written -= int64(len(buf)) {
		_, err = f.Write(buf[:min(written, int64(len(buf)))])
	}
	return size, time.Since(start), err
}

func readAll(root string, buf []byte) (size int64, err error) {
	err = filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{f}, buf)
		size += n
		return err
	})
	return size, err
}
