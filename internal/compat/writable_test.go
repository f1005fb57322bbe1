//go:build compat

package compat

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

const eventLayout = "id:vlong, name:utf, note:gzip<text(rest)>, attributes:MapWritable"

// writableLayouts has the cases of Writables.java whose classes do not describe themselves.
var writableLayouts = map[string]string{
	"array": "array<text>", "grid": "array2d<int>", "generic": "generic<text, long>", "enum-set": "enumset(Writables$Colour)",
	"short-events": eventLayout, "double-events": eventLayout,
}

// writableFiles is the folder that Hadoop wrote its cases in.
type writableFiles string

func (dir writableFiles) path(name string) string { return filepath.Join(string(dir), name) }

func (dir writableFiles) text(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(dir.path(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (dir writableFiles) values(t *testing.T, name string) (class string, values [][]byte) {
	t.Helper()
	r, err := sequencefile.Open(dir.path(name))
	if err != nil {
		t.Fatal(err)
	}
	for rec, err := range r.All() {
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, bytes.Clone(rec.Value))
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	return r.Header().ValueClass, values
}

func TestWritables(t *testing.T) {
	dir := writableFiles(t.TempDir())
	output(t, testbed.Java(t.Context(), "testdata/Writables.java", "write", string(dir)))
	paths, _ := filepath.Glob(dir.path("*.facts"))
	if len(paths) == 0 {
		t.Fatal("Hadoop wrote nothing")
	}

	// madeFrom maps each file that hfmt wrote to those of Hadoop's that it must read like.
	madeFrom := map[string][]string{}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".facts")
		t.Run(name, func(t *testing.T) {
			dir.checkFacts(t, name)
			madeFrom[dir.throughJSON(t, name)] = []string{name + ".seq"}
		})
	}
	for merged, parts := range map[string][]string{
		"merged-maps.seq":   {"shorts.seq", "nested-tables.seq", "doubles.seq", "map.seq", "shorts.seq"},
		"merged-events.seq": {"short-events.seq", "double-events.seq"},
	} {
		args := []string{"convert", "--value-layout", writableLayouts[strings.TrimSuffix(parts[0], ".seq")]}
		for _, part := range append(slices.Clone(parts), merged) {
			args = append(args, dir.path(part))
		}
		hfmt(t, args...)
		madeFrom[merged] = parts
	}
	dir.checkHadoopReads(t, madeFrom)

	hfmt(t, "convert", "--from", "jsonl", dir.path("filled-map.json"), dir.path("refilled.seq"))
	_, want := dir.values(t, "filled-map.seq")
	if _, got := dir.values(t, "refilled.seq"); !slices.EqualFunc(got, want, bytes.Equal) {
		t.Error("maps made from JSON differ from Hadoop's")
	}
}

// checkFacts compares toString, hashCode, the sort order and the bytes written back.
func (dir writableFiles) checkFacts(t *testing.T, name string) {
	className, values := dir.values(t, name+".seq")
	class, err := writable.ForHeader(className, writableLayouts[name])
	facts := strings.Split(strings.TrimSuffix(dir.text(t, name+".facts"), "\n"), "\n")
	if err != nil || len(facts) != len(values) {
		t.Fatalf("%d values for %d facts: %v", len(values), len(facts), err)
	}
	var tree record.Tree
	var previous record.Ref
	for i, data := range values {
		ref, err := class.Decode(&tree, data, record.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		v := tree.Value(ref)
		shown := writable.AppendValidUTF8(nil, writable.AppendString(nil, v))
		got := []string{base64.StdEncoding.EncodeToString(shown), strconv.Itoa(int(writable.Hash(v))), strconv.Itoa(writable.Compare(tree.Value(previous), v))}
		for j, want := range strings.Split(facts[i], "\t") {
			if want != "-" && got[j] != want {
				t.Fatalf("%q: %s is %s, want %s", shown, [...]string{"toString", "hashCode", "compareTo"}[j], got[j], want)
			}
		}
		if again, err := class.Append(nil, v); err != nil || !bytes.Equal(again, data) {
			t.Fatalf("% x is written back as % x: %v", data, again, err)
		}
		previous = ref
	}
}

// throughJSON has hfmt write a case from nothing but its JSON, and returns the new file's name.
func (dir writableFiles) throughJSON(t *testing.T, name string) string {
	class, _ := dir.values(t, name+".seq")
	layout, made := "--value-layout="+writableLayouts[name], name+"-again.seq"
	hfmt(t, "convert", layout, dir.path(name+".seq"), dir.path(name+".jsonl"))
	hfmt(t, "convert", layout, "--value-class", class, dir.path(name+".jsonl"), dir.path(made))
	return made
}

func (dir writableFiles) checkHadoopReads(t *testing.T, madeFrom map[string][]string) {
	var files []string
	for made, parts := range madeFrom {
		for _, name := range append([]string{made}, parts...) {
			files = append(files, dir.path(name))
		}
	}
	slices.Sort(files)
	output(t, testbed.Java(t.Context(), append([]string{"testdata/Writables.java", "read"}, slices.Compact(files)...)...))
	for made, parts := range madeFrom {
		var want strings.Builder
		for _, part := range parts {
			want.WriteString(dir.text(t, part+".txt"))
		}
		if got := dir.text(t, made+".txt"); got != want.String() {
			t.Errorf("Hadoop reads %s as\n%.300s\nwant\n%.300s", made, got, want.String())
		}
	}
}
