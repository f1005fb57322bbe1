package writable_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
	"github.com/hfmt/hfmt/writable"
)

// spell turns `00ff "abc" u"de"` into bytes: hex, text, and text after its 16-bit length.
func spell(t testing.TB, s string) []byte {
	t.Helper()
	out := []byte{}
	for i, part := range strings.Split(s, `"`) {
		if i%2 == 1 {
			out = append(out, part...)
			continue
		}
		part, counted := strings.CutSuffix(strings.Join(strings.Fields(part), ""), "u")
		b, err := hex.DecodeString(part)
		if err != nil {
			t.Fatalf("%s: %v", s, err)
		}
		if out = append(out, b...); counted {
			out = append(out, 0, byte(len(strings.Split(s, `"`)[i+1])))
		}
	}
	return out
}

func mustLookup(t testing.TB, name, layout string) *writable.Class {
	t.Helper()
	c, err := writable.Lookup(name, layout)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustDecode(t testing.TB, c *writable.Class, data []byte) record.Value {
	t.Helper()
	tree := new(record.Tree)
	ref, err := c.Decode(tree, data, record.Limits{})
	if err != nil {
		t.Fatalf("% x: %v", data, err)
	}
	return tree.Value(ref)
}

func mustAppend(t testing.TB, c *writable.Class, v record.Value) []byte {
	t.Helper()
	data, err := c.Append([]byte{}, v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantBytes(t testing.TB, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("%s:\n got % x\nwant % x", what, got, want)
	}
}

func wantError(t testing.TB, err, cause error, words string) {
	t.Helper()
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %v with %q", err, cause, words)
	}
}

func jsonOf(t testing.TB, v record.Value) string {
	t.Helper()
	text, err := textformat.AppendJSON(nil, v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parseJSON(t testing.TB, text string) record.Value {
	t.Helper()
	tree := new(record.Tree)
	ref, err := textformat.ParseJSON(tree, []byte(text), record.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return tree.Value(ref)
}

// stored makes a batch of keys and values, which alternate.
func stored(key, value *writable.Class, parts ...[]byte) *record.Batch {
	b := &record.Batch{Encoding: &writable.Encoding{Key: key, Value: value}}
	for i, part := range parts {
		span := record.Span{Start: uint32(len(b.Data)), End: uint32(len(b.Data) + len(part))}
		if b.Data = append(b.Data, part...); i%2 == 0 {
			b.Keys = append(b.Keys, span)
		} else {
			b.Values = append(b.Values, span)
		}
	}
	return b
}

const hadoopIO = "org.apache.hadoop.io."

var (
	nullClass      = must(writable.Lookup("null", ""))
	shortClass     = must(writable.Lookup("short", ""))
	intClass       = must(writable.Lookup("int", ""))
	longClass      = must(writable.Lookup("long", ""))
	vintClass      = must(writable.Lookup("vint", ""))
	doubleClass    = must(writable.Lookup("double", ""))
	textClass      = must(writable.Lookup("text", ""))
	utf8Class      = must(writable.Lookup("utf8", ""))
	bytesClass     = must(writable.Lookup("bytes", ""))
	mapClass       = must(writable.Lookup("map", ""))
	sortedMapClass = must(writable.Lookup("sortedMap", ""))
)
