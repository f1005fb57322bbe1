package fuzz

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/textformat"
	"github.com/hfmt/hfmt/writable"
)

var writableLimits = record.Limits{RecordSize: 1 << 20, Depth: 50}

// writableSeeds returns the keys and values of the fixtures, by class.
func writableSeeds(f *testing.F) (classes []string, seeds map[string][][]byte) {
	paths, err := filepath.Glob("../testdata/writable/*.seq")
	if err != nil || len(paths) == 0 {
		f.Fatalf("no fixtures: %v", err)
	}
	seeds = map[string][][]byte{}
	add := func(class string, data []byte) {
		if seeds[class] == nil {
			classes = append(classes, class)
		}
		seeds[class] = append(seeds[class], bytes.Clone(data))
	}
	for _, path := range paths {
		r, err := sequencefile.Open(path)
		if err != nil {
			f.Fatal(err)
		}
		for rec, err := range r.All() {
			if err != nil {
				f.Fatal(err)
			}
			add(r.Header().KeyClass, rec.Key)
			add(r.Header().ValueClass, rec.Value)
		}
		if err := r.Close(); err != nil {
			f.Fatal(err)
		}
	}
	return classes, seeds
}

// checkWritable checks that whatever decodes can be shown, and is the same after it is written back.
func checkWritable(t *testing.T, class *writable.Class, data []byte) {
	var tree record.Tree
	ref, err := class.Decode(&tree, data, writableLimits)
	if err != nil {
		if !errors.Is(err, record.ErrCorrupt) && !errors.Is(err, record.ErrLimit) && !errors.Is(err, record.ErrUnsupported) {
			t.Fatalf("an error of no kind: %v", err)
		}
		return
	}
	v := tree.Value(ref)
	stored, err := class.Append(nil, v)
	if err != nil {
		t.Fatalf("%s cannot be written back: %v", writable.AppendString(nil, v), err)
	}
	if ref, err = class.Decode(&tree, stored, writableLimits); err != nil {
		t.Fatalf("% x was written, and cannot be read: %v", stored, err)
	}
	again := tree.Value(ref)
	if !bytes.Equal(writable.AppendString(nil, v), writable.AppendString(nil, again)) || writable.Compare(v, again) != 0 || writable.Hash(v) != writable.Hash(again) {
		t.Fatalf("%s came back as %s", writable.AppendString(nil, v), writable.AppendString(nil, again))
	}
	if text, err := textformat.AppendJSON(nil, v); err == nil {
		checkWritableFromJSON(t, class, text)
	}
}

// checkWritableFromJSON checks that any JSON value is written or refused.
func checkWritableFromJSON(t *testing.T, class *writable.Class, text []byte) {
	var tree record.Tree
	ref, err := textformat.ParseJSON(&tree, text, writableLimits)
	if err != nil {
		return
	}
	if _, err := class.Append(nil, tree.Value(ref)); err != nil && !errors.Is(err, record.ErrLossy) && !errors.Is(err, record.ErrLimit) {
		t.Fatalf("an error of no kind: %v", err)
	}
}

// FuzzWritable covers the built-in classes.
func FuzzWritable(f *testing.F) {
	classes, seeds := writableSeeds(f)
	for _, more := range [][2]string{
		{"UTF8", "\x00\x02\xc0\x80"}, {"VIntWritable", "\x8e\x01\x00"}, {"SortedMapWritable", "\x00\x00\x00\x00\x01\x8c\x01a\x89"},
		{"ArrayPrimitiveWritable", "\x00\x04char\x00\x00\x00\x01\x00a"}, {"EnumSetWritable", "\x00\x00\x00\x01\x00\x01E\x00\x01A"},
		{"HiveIntervalDayTimeWritable", "\x8d\x01\x6e\x58\x05"},
	} {
		classes, seeds[more[0]] = append(classes, more[0]), [][]byte{[]byte(more[1])}
	}
	var found []*writable.Class
	for i, name := range classes {
		class, err := writable.Lookup(name, "")
		if err != nil {
			f.Fatal(err)
		}
		found = append(found, class)
		for _, data := range seeds[name] {
			f.Add(uint8(i), data)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		class := found[int(which)%len(found)]
		checkWritable(t, class, data)
		checkWritableFromJSON(t, class, data)
	})
}

// FuzzLayout covers the layout language, and what it makes of bytes and of JSON.
func FuzzLayout(f *testing.F) {
	_, seeds := writableSeeds(f)
	for class, layout := range map[string]string{
		"com.example.Event":     "id:vlong, name:text, tags:list<text>",
		"com.example.Orders":    "sqoop<id:int, item:text, price:decimal, placed:timestamp>",
		"com.example.TextArray": "Word = {a:text}\n# two forms\neither<array<Word>, array2d<utf>, generic<int, MapWritable>>",

		"org.apache.nutch.parse.ParseText": "v:enum<byte>(old=1, new), t:gzip<text(rest)> if v == 1 else sized<list<char>(rest)>(vint?)",
	} {
		for _, data := range seeds[class] {
			f.Add(layout, data)
		}
	}
	f.Add("_:byte = 1, n:ubyte, m:map<zigzag, optional<date>>(n), f:label(x)", []byte(`{"n":1,"m":{"1":"2020-01-01"}}`))
	f.Fuzz(func(t *testing.T, layout string, data []byte) {
		class, err := writable.Lookup("com.example.Own", layout)
		if err != nil {
			if !errors.Is(err, record.ErrUsage) {
				t.Fatalf("an error of no kind: %v", err)
			}
			return
		}
		checkWritable(t, class, data)
		checkWritableFromJSON(t, class, data)
	})
}
