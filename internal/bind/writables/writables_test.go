package writables_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/hfmt/hfmt/internal/bind/writables"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

type point struct {
	x    int32
	name string
}

func (*point) WritableClass() string              { return "com.example.Point" }
func (p *point) WriteFields(out *writable.Output) { out.Int32(p.x); out.Text(p.name) }
func (p *point) ReadFields(in *writable.Input)    { p.x, p.name = in.Int32(), in.Text() }

type counter struct{ n int32 }

func (*counter) WritableClass() string              { return "org.apache.hadoop.io.IntWritable" }
func (c *counter) WriteFields(out *writable.Output) { out.Int32(c.n) }
func (c *counter) ReadFields(in *writable.Input)    { c.n = in.Int32() }

func TestAWritableIsItsStoredBytes(t *testing.T) {
	b, err := writables.For[*point]()
	if err != nil || b.Type().Class != "com.example.Point" {
		t.Fatalf("got %+v, %v", b, err)
	}
	var tree record.Tree
	sent, stored := &point{258, "a"}, []byte{0, 0, 1, 2, 1, 'a'}
	ref, err := b.Add(&tree, &sent)
	if v := tree.Value(ref); err != nil || v.Tag() != record.Opaque || !bytes.Equal(v.Bytes(), stored) {
		t.Fatalf("got % x, %v", v.Bytes(), err)
	}
	var got *point
	if err := b.Get(tree.Value(ref), &got); err != nil || *got != *sent {
		t.Errorf("got %v, %v", got, err)
	}
	long := tree.AddBytes(record.Bytes, record.Opaque, append(stored, 0))
	if err := b.Get(tree.Value(long), &got); !errors.Is(err, record.ErrCorrupt) {
		t.Errorf("with a byte left over: got %v", err)
	}
}

func TestAWritableReadsAClassThatWasDecoded(t *testing.T) {
	b, err := writables.For[counter]()
	if err != nil {
		t.Fatal(err)
	}
	var tree record.Tree
	var got counter
	if err := b.Get(tree.Value(tree.AddInt(record.Int32, -5)), &got); err != nil || got.n != -5 {
		t.Errorf("got %v, %v", got, err)
	}
}
