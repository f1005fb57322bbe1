package fuzz

import (
	"bytes"
	"testing"

	"github.com/hfmt/hfmt/internal/expression"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

const sampleValue = `{"s":"a b","n":9223372036854775807,"big":1e999,"f":-0.5,"l":[1,null,{"k":true}]}`

func parseSample(t testing.TB) record.Value {
	tree := new(record.Tree)
	ref, err := textformat.ParseJSON(tree, []byte(sampleValue), record.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return tree.Value(ref)
}

// FuzzPacked checks that whatever unpacks survives being packed again, with the same key.
func FuzzPacked(f *testing.F) {
	f.Add(record.AppendPacked(nil, parseSample(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var tree record.Tree
		first, _, err := tree.AddPacked(data)
		if err != nil {
			return
		}
		packed := record.AppendPacked(nil, tree.Value(first))
		second, rest, err := tree.AddPacked(packed)
		if err != nil || len(rest) > 0 || !bytes.Equal(record.AppendPacked(nil, tree.Value(second)), packed) ||
			!bytes.Equal(record.AppendKey(nil, tree.Value(first)), record.AppendKey(nil, tree.Value(second))) {
			t.Fatalf("% x changed: %v", packed, err)
		}
	})
}

// FuzzExpression checks that any expression gives an error, or the same whole value each time.
func FuzzExpression(f *testing.F) {
	for _, source := range []string{
		`split(s, " ")[0] + key`, `0 < max(f, 1) + n < big`, `map(l, #?.k ?? {a: #})`, `let x = l[1:]; x == nil ?: toJSON(x)`,
		`date("2020-01-01")?.Year() in 1..3`, `groupBy(l, type(#)) | keys()`, `decimal(f) % 2 * -n`, `s matches s or sum(l, 1) > 2`,
	} {
		f.Add(source)
	}
	sample := parseSample(f)
	rec := record.Record{Key: sample.Field("s"), Value: sample}
	f.Fuzz(func(t *testing.T, source string) {
		p, err := expression.Compile(source, record.Limits{RecordSize: 1 << 16})
		if err != nil {
			return
		}
		var results [2][]byte
		for i := range results {
			if v, err := p.NewEvaluator().Eval(new(record.Tree), rec); err == nil {
				results[i] = record.AppendPacked(nil, v)
			}
		}
		if !bytes.Equal(results[0], results[1]) {
			t.Fatalf("got % x, and then % x", results[0], results[1])
		}
	})
}
