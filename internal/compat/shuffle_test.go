//go:build compat

package compat

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

func TestShufflesEqualPySparks(t *testing.T) {
	if got := output(t, testbed.Python(t.Context(), "testdata/shuffle_judge.py", t.TempDir(), binary)); got != "done\n" {
		t.Error(got)
	}
}

// keySet is random keys, and the class that they are written as unless hfmt chooses it.
type keySet struct {
	name, class string
	next        func() any
}

func keySets(random *rand.Rand) []keySet {
	word := func() any {
		letters, text := []rune("ab\x00é中～😀"), ""
		for range random.IntN(9) {
			text += string(letters[random.IntN(len(letters))])
		}
		return text
	}
	small := func() any { return int32(random.Uint32()) >> random.IntN(32) }
	long := func() any { return int64(random.Uint64()) >> random.IntN(64) }
	double := func() any { return math.Ldexp(float64(random.IntN(2001)-1000), random.IntN(80)-40) }
	oneOf := func(kinds ...func() any) func() any { return func() any { return kinds[random.IntN(len(kinds))]() } }
	boolean := func() any { return random.IntN(2) == 0 }
	scalar := oneOf(word, small, long, double, boolean, func() any { return nil }, func() any { return random.Float64() })
	return []keySet{
		{"text", "", word},
		{"utf8", "UTF8", word},
		{"boolean", "", boolean},
		{"int", "", small},
		{"widened", "", long},
		{"long", "LongWritable", small},
		{"vlong", "VLongWritable", long},
		{"parsed", "IntWritable", func() any { return fmt.Sprint(small()) }},
		{"mixed", "", oneOf(small, func() any { return random.NormFloat64() })},
		{"float", "FloatWritable", func() any { return float32(random.NormFloat64()) }},
		{"tuples", "", func() any { return []any{scalar(), []any{scalar(), scalar()}, scalar()}[:2+random.IntN(2)] }},
	}
}

func TestKeysAreWhereHadoopAndSparkPutThem(t *testing.T) {
	const count = 2000
	dir, args, want := t.TempDir(), []string{"testdata/Partitions.java"}, ""
	for _, set := range keySets(rand.New(rand.NewPCG(1, 1))) {
		var lines []byte
		for i := range count {
			key, _ := json.Marshal(set.next())
			lines = fmt.Appendf(lines, `{"key":%s,"value":%d}`+"\n", key, i)
		}
		input := filepath.Join(dir, set.name+".jsonl")
		if err := os.WriteFile(input, lines, 0o600); err != nil {
			t.Fatal(err)
		}
		asClass := " --to sequencefile --key-class=" + set.class
		jobs := map[string]string{"hadoop": "--partitioner hadoop" + asClass, "spark": "--partitioner spark" + asClass, "sorted": "--sort-by-key" + asClass}
		if set.name == "tuples" {
			jobs = map[string]string{"tuples": "--partitioner spark"}
		}
		for rule, flags := range jobs {
			name := rule + "-" + set.name
			hfmt(t, append([]string{"convert", input, filepath.Join(dir, name), "--partitions", "7"}, strings.Fields(flags)...)...)
			args, want = append(args, filepath.Join(dir, name)), want+fmt.Sprintf("%s %d 0\n", name, count)
		}
	}
	if got := output(t, testbed.Java(t.Context(), args...)); got != want {
		t.Errorf("directory, keys, misplaced keys:\n%s", got)
	}
}
