package transform_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/transform"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// stored reads one batch of pairs of Texts.
type stored struct {
	encoding *writable.Encoding
	count    int
}

func (s *stored) ReadBatch(b *record.Batch) error {
	if b.Reset(); s.count == 0 {
		return io.EOF
	}
	b.Encoding, b.Schema = s.encoding, s.encoding.Schema()
	add := func(text string) record.Span {
		start := len(b.Data)
		b.Data = append(writable.AppendVInt(b.Data, int64(len(text))), text...)
		return record.Span{Start: uint32(start), End: uint32(len(b.Data))}
	}
	for ; s.count > 0; s.count-- {
		b.Keys, b.Values = append(b.Keys, add(fmt.Sprint(s.count))), append(b.Values, add("one two"))
	}
	return nil
}

func apply(t *testing.T, count int, steps ...transform.Step) *engine.Source {
	t.Helper()
	text, err := writable.Lookup("Text", "")
	if err != nil {
		t.Fatal(err)
	}
	encoding := &writable.Encoding{Key: text, Value: text}
	piece := engine.Piece{Open: func(context.Context) (record.Reader, error) { return &stored{encoding, count}, nil }}
	src := &engine.Source{Schema: encoding.Schema(), Partitions: []engine.Partition{slices.Values([]engine.Piece{piece})}}
	result, err := transform.Apply(t.Context(), src, steps, transform.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = result.Close() })
	return result.Source
}

func TestWhereKeepsStoredBytes(t *testing.T) {
	var keys []byte
	err := engine.Run(t.Context(), apply(t, 5, transform.Step{Op: "where", Arg: `int(key) % 2 == 0`}), engine.Task{NewConsumer: func() engine.Consumer {
		return engine.ProcessFunc(func(b *record.Batch, _ engine.Position) error {
			for i := range b.Keys {
				keys = append(keys, b.Key(i)...)
			}
			return nil
		})
	}})
	if want := []byte("\x014\x012"); err != nil || !bytes.Equal(keys, want) {
		t.Errorf("got %q, %v; want %q", keys, err, want)
	}
}

func TestStepsKeepTheTypesThatTheyLeaveTrue(t *testing.T) {
	for step, want := range map[transform.Step]string{
		{Op: "where", Arg: "true"}:          "string string",
		{Op: "key", Arg: "1"}:               "any string",
		{Op: "value", Arg: "1"}:             "string any",
		{Op: "map", Arg: "[1, key]"}:        "any string",
		{Op: "map", Arg: "lower(key)"}:      "any any",
		{Op: "flat-map", Arg: "[value]"}:    "any any",
		{Op: "sort-by", Arg: "len(key)"}:    "string string",
		{Op: "reduce-by-key", Arg: "max"}:   "string string",
		{Op: "reduce-by-key", Arg: "count"}: "string bigint",
	} {
		if key, value := apply(t, 3, step).Schema.Halves(); fmt.Sprint(key, " ", value) != want {
			t.Errorf("%s: got %s %s; want %s", step, key, value, want)
		}
	}
}

func TestCheckRefusesBadUsage(t *testing.T) {
	for _, step := range []transform.Step{{Op: "map"}, {Op: "sort-by", Arg: "("}, {Op: "reduce", Arg: "avg"}, {Op: "desc"}, {Op: "zip"}} {
		if err := transform.Check([]transform.Step{step}, transform.Options{}); !errors.Is(err, record.ErrUsage) {
			t.Errorf("%s: got %v", step, err)
		}
	}
}

func TestEveryFlagIsAStep(t *testing.T) {
	for _, flag := range transform.Flags() {
		steps := []transform.Step{{Op: "sort-by-key"}, {Op: flag.Name, Arg: map[string]string{"EXPR": "value", "OP": "sum"}[flag.Arg]}}
		if err := transform.Check(steps, transform.Options{}); err != nil {
			t.Errorf("--%s: %v", flag.Name, err)
		}
	}
}
