package fuzz

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/internal/python/pythontest"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/textformat"
)

// modestGrowth keeps each run short.
var modestGrowth = record.Limits{Depth: 50, Expansion: 20}

func addStoredValues(f *testing.F, path string, add func(value []byte)) {
	data, err := os.ReadFile("../testdata/" + path)
	if err != nil {
		f.Fatal(err)
	}
	r, err := sequencefile.NewReader(bytes.NewReader(data), nil)
	if err != nil {
		f.Fatal(err)
	}
	for rec, err := range r.All() {
		if err != nil {
			f.Fatal(err)
		}
		add(bytes.Clone(rec.Value))
	}
}

// checkPrintsAndPickles checks that v can be printed, and that its pickle, if it has one, reads back as what it writes.
// It returns what was read back, or an absent value.
func checkPrintsAndPickles(t *testing.T, v record.Value) record.Value {
	python.AppendLine(nil, record.Record{Value: v})
	javaser.AppendString(nil, v)
	_, _ = textformat.AppendJSON(nil, v)
	first, err := pickle.Append(nil, v)
	if errors.Is(err, record.ErrLossy) {
		return record.Value{}
	} else if err != nil {
		t.Fatal(err)
	}
	var tree record.Tree
	ref, err := pickle.Decode(&tree, first, record.Limits{})
	if err != nil {
		t.Fatalf("%q: %v", first, err)
	}
	second, err := pickle.Append(nil, tree.Value(ref))
	if err != nil {
		t.Fatalf("%q: %v", first, err)
	}
	want := python.AppendRepr(nil, tree.Value(ref))
	if ref, err = pickle.Decode(&tree, second, record.Limits{}); err != nil || !bytes.Equal(python.AppendRepr(nil, tree.Value(ref)), want) {
		t.Fatalf("%q becomes %q: %v", first, second, err)
	}
	return tree.Value(ref)
}

// hashesMutable reports whether a list, a set, a dict or a bytearray is in a set or a key.
// Python has no such value, so it need not come back as it is.
func hashesMutable(v record.Value, hashed bool) bool {
	switch tag := v.Tag(); {
	case v.Kind() < record.List:
		return hashed && tag == record.ByteArray
	case v.Kind() == record.Map && hashed:
		return true
	case v.Kind() > record.List:
		for key, value := range v.Entries() {
			if hashesMutable(key, true) || hashesMutable(value, hashed) {
				return true
			}
		}
		return false
	case hashed && tag != record.Tuple && tag != record.FrozenSet:
		return true
	default:
		hashed = hashed || tag == record.Set || tag == record.FrozenSet
		return slices.ContainsFunc(slices.Collect(v.Elements()), func(e record.Value) bool { return hashesMutable(e, hashed) })
	}
}

func FuzzPickle(f *testing.F) {
	for _, c := range pythontest.Cases(f) {
		f.Add(c.Pickles[0])
		f.Add(c.Pickles[len(c.Pickles)-1])
	}
	for _, name := range []string{"points", "by-value"} {
		addStoredValues(f, "pickle/"+name+"/part-00000", func(value []byte) { f.Add(value[bytes.Index(value, []byte("\x80\x05")):]) })
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var tree record.Tree
		ref, err := pickle.Decode(&tree, data, modestGrowth)
		if err != nil {
			return
		}
		want := python.AppendRepr(nil, tree.Value(ref))
		again := checkPrintsAndPickles(t, tree.Value(ref))
		if again.Present() && !hashesMutable(tree.Value(ref), false) && !bytes.Equal(python.AppendRepr(nil, again), want) {
			t.Fatalf("%s came back as %s", want, python.AppendRepr(nil, again))
		}
	})
}

func FuzzJavaStream(f *testing.F) {
	const head = 4 + len(javaser.Magic)
	for _, path := range []string{"spark2/values", "spark2/objects", "spark4/values", "spark4/cycle", "spark4/longs"} {
		addStoredValues(f, "objectfile/"+path, func(value []byte) { f.Add(value[head:]) })
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var tree record.Tree
		if ref, err := javaser.Decode(&tree, data, modestGrowth); err == nil {
			checkPrintsAndPickles(t, tree.Value(ref))
		}
	})
}

func FuzzPythonLiteral(f *testing.F) {
	for _, c := range pythontest.Cases(f) {
		if c.Repr != "" && len(c.Repr) < 200 {
			f.Add([]byte("[" + c.Repr + "]"))
		}
	}
	read := func(line []byte) (record.Record, error) {
		b := &record.Batch{Data: line, Values: []record.Span{{End: uint32(len(line))}}, Encoding: python.Lines{Limits: modestGrowth}}
		if err := b.Decode(); err != nil {
			return record.Record{}, err
		}
		return b.Rows.At(0), nil
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		rec, err := read(line)
		if err != nil || !utf8.Valid(line) {
			return
		}
		checkPrintsAndPickles(t, rec.Value)
		if hashesMutable(rec.Key, false) || hashesMutable(rec.Value, false) {
			return
		}
		printed := python.AppendLine(nil, rec)
		again, err := read(printed)
		if err != nil || again.IsPair() != rec.IsPair() || again.Value.Kind() != rec.Value.Kind() || !bytes.Equal(python.AppendLine(nil, again), printed) {
			t.Fatalf("%q is printed as %q, which does not read back: %v", line, printed, err)
		}
	})
}
