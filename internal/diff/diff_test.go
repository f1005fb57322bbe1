package diff_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/diff"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// onePair reads one record, whose value is data or a list of it.
type onePair struct {
	data   []byte
	kind   record.Kind
	inList bool
	done   bool
}

func (p *onePair) ReadBatch(b *record.Batch) error {
	if b.Reset(); p.done {
		return io.EOF
	}
	p.done = true
	b.Rows.Reset(p.data)
	key, value := b.Rows.AddString(record.Plain, "k"), b.Rows.Next()
	if p.inList {
		b.Rows.Begin(record.List, record.Plain)
	}
	if b.Rows.AddBytes(p.kind, record.Plain, p.data); p.inList {
		b.Rows.End(value, 1)
	}
	b.Rows.AddRecord(key, value)
	return nil
}

func (p onePair) side() diff.Side {
	piece := engine.Piece{Open: func(context.Context) (record.Reader, error) { return new(p), nil }}
	return diff.Side{Source: &engine.Source{Partitions: []engine.Partition{slices.Values([]engine.Piece{piece})}}, Format: format.SequenceFile}
}

// savedAs returns a side that reads a copy of another.
func savedAs(t *testing.T, name string, from diff.Side) diff.Side {
	var stored bytes.Buffer
	dst, err := output.ToStream(&stored, output.Options{WriteOptions: format.WriteOptions{Format: name}})
	if err == nil {
		err = dst.Save(t.Context(), from.Source)
	}
	path := filepath.Join(t.TempDir(), "copy")
	if err != nil || os.WriteFile(path, stored.Bytes(), 0o600) != nil {
		t.Fatal("saving failed:", err)
	}
	plan, err := input.Open(t.Context(), storage.New(storage.Options{}), []string{path}, input.Options{ReadOptions: format.ReadOptions{Format: name}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plan.Close)
	src, err := plan.Source(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return diff.Side{Source: src, Format: plan.Format()}
}

func compare(t *testing.T, a, b diff.Side) []diff.Difference {
	result, err := diff.Compare(t.Context(), [2]diff.Side{a, b}, diff.Options{Most: 1})
	if err != nil {
		t.Fatal(err)
	}
	return result.Differences
}

// The sizes are around 1 MiB, from which on a value goes by its digest, as it is or in base64.
func TestLongValuesEqualTheirCopiesAndNothingElse(t *testing.T) {
	for _, size := range []int{3 << 18, 3<<18 + 1, 1<<20 - 2, 1 << 20, 1<<20 + 1} {
		data := bytes.Repeat([]byte("a"), size)
		for _, p := range []onePair{{kind: record.String}, {kind: record.Bytes}, {kind: record.Bytes, inList: true}} {
			changed := p
			p.data, changed.data = data, slices.Concat(data[10:], []byte("baaaaaaaaa"))
			names := []string{"jsonl", "csv", "avro"}
			if p.kind == record.String {
				names = append(names, "text", "kvtext", "scalatext")
			}
			for _, name := range names {
				saved := savedAs(t, name, p.side())
				if same, other := compare(t, p.side(), saved), compare(t, changed.side(), saved); len(same) != 0 || len(other) != 1 {
					t.Errorf("%d bytes of %s as %s: %d differences from the copy, and %d after a change", size, p.kind, name, len(same), len(other))
				}
			}
		}
	}
}

func TestALongValueIsNotCopied(t *testing.T) {
	side := onePair{data: make([]byte, 32<<20), kind: record.Bytes, inList: true}.side()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	found := compare(t, side, side)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; len(found) > 0 || allocated > 4<<20 {
		t.Errorf("%d differences, in %d bytes", len(found), allocated)
	}
}

func TestALongRecordIsShownWhereItDiffers(t *testing.T) {
	side := func(middle string) diff.Side {
		return onePair{data: []byte(strings.Repeat("語", 1<<20) + "a" + middle + strings.Repeat("z", 2<<20)), kind: record.String}.side()
	}
	found := compare(t, side("1"), side("2"))
	if len(found) != 1 || found[0].LooksSame || !strings.Contains(found[0].Sides[1].Text, "語a2z") || len(found[0].Sides[1].Text) > 1000 {
		t.Errorf("got %.2000v", found)
	}
}
