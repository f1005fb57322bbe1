package cli_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
)

// variety is one way to store pairs of strings.
type variety struct {
	file  string
	write string // flags
	from  string // needed to read it
	// torn says that a cut may leave a last record that is not whole, and that nothing shows to be so.
	torn bool
}

func varieties() []variety {
	all := []variety{
		{file: "none.seq"},
		{file: "pickle", write: "--to pickle --batch-size 2", from: "pickle"},
		{file: "pickle-snappy", write: "--to pickle --batch-size 2 --codec snappy", from: "pickle"},
		{file: "rows.jsonl"},
		{file: "rows.csv", torn: true},
		{file: "rows.tsv", torn: true},
		{file: "kv.txt", from: "kvtext", torn: true},
		{file: "py.txt", write: "--to pytext", from: "pytext", torn: true},
		{file: "scala.txt", write: "--to scalatext", from: "scalatext", torn: true},
	}
	for _, c := range codec.All() {
		all = append(all,
			variety{file: "record-" + c.Name() + ".seq", write: "--compression record --codec " + c.Name()},
			variety{file: "block-" + c.Name() + ".seq", write: "--block-size 60 --codec " + c.Name()},
			variety{file: "rows.jsonl" + c.Extension()})
	}
	for _, name := range strings.Fields("none snappy deflate zstd") {
		all = append(all,
			variety{file: name + ".avro", write: "--block-size 60 --codec " + name},
			variety{file: name + ".parquet", write: "--codec " + strings.Replace(name, "deflate", "gzip", 1)})
	}
	return all
}

func randomPairs(random *rand.Rand, count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"key":"k%d","value":"%s"}`+"\n", i, strings.Repeat("é小x", 1+random.IntN(4)))
	}
	return lines.String()
}

// store writes the pairs, given as JSON lines, and returns the file's path and the command that prints it.
func (v variety) store(t *testing.T, pairs string) (path string, cat []string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), v.file)
	mustRun(t, []byte(pairs), append([]string{"convert", "--from", "jsonl", "-", path}, strings.Fields(v.write)...)...)
	if filepath.Ext(path) == "" {
		path = filepath.Join(path, "part-00000")
	}
	return path, []string{"cat", "--to", "jsonl", "--from", v.from}
}

func eachVariety(t *testing.T, test func(t *testing.T, v variety)) {
	for _, v := range varieties() {
		t.Run(v.file, func(t *testing.T) {
			t.Parallel()
			test(t, v)
		})
	}
}

func TestRecordsDoNotDependOnJobsSplitsOrPipes(t *testing.T) {
	eachVariety(t, func(t *testing.T, v variety) {
		random := rand.New(rand.NewPCG(1, 2))
		pairs := randomPairs(random, 300)
		path, cat := v.store(t, pairs)
		for range 4 {
			args := []string{"--jobs", strconv.Itoa(1 + random.IntN(8)), "--split-size", strconv.Itoa(20 + random.IntN(2000)), path}
			if status, got, stderr := run(t, nil, append(cat, args...)...); status != 0 || got != pairs {
				t.Fatalf("%v: status %d, %d of %d bytes: %s", args, status, len(got), len(pairs), stderr)
			}
		}
		if codec.ForPath(path) != nil {
			return // a pipe has no name to give the codec
		}
		if extension := filepath.Ext(path); strings.Contains(".jsonl .csv .tsv", extension) && extension != "" {
			cat = append(cat, "--from", extension[1:])
		}
		if status, got, stderr := run(t, read(t, path), append(cat, "-")...); status != 0 || got != pairs {
			t.Fatalf("from a pipe: status %d, %d of %d bytes: %s", status, len(got), len(pairs), stderr)
		}
	})
}

func TestACutFileGivesAnErrorOrATruePrefix(t *testing.T) {
	eachVariety(t, func(t *testing.T, v variety) {
		const records = 6
		pairs := randomPairs(rand.New(rand.NewPCG(3, 4)), records)
		path, cat := v.store(t, pairs)
		whole, unnoticed := read(t, path), 0
		for size := 1; size < len(whole); size++ {
			write(t, path, whole[:size])
			status, got, stderr := run(t, nil, append(cat, path)...)
			if v.torn {
				got = got[:strings.LastIndexByte(strings.TrimSuffix(got, "\n"), '\n')+1]
			}
			if !strings.HasPrefix(pairs, got) || status != 0 && (status != 1 || !strings.Contains(stderr, filepath.Base(path))) {
				t.Fatalf("cut to %d of %d bytes: status %d, %q, %q", size, len(whole), status, got, stderr)
			}
			if status == 0 {
				unnoticed++
			}
		}
		// Only a cut between two records, or before a line's end, can pass.
		if !v.torn && unnoticed > 2*records {
			t.Errorf("%d of %d cuts went unnoticed", unnoticed, len(whole))
		}
	})
}

func TestFlippedBytesGiveAStatusNotACrash(t *testing.T) {
	eachVariety(t, func(t *testing.T, v variety) {
		random := rand.New(rand.NewPCG(5, 6))
		path, cat := v.store(t, randomPairs(random, 6))
		whole := read(t, path)
		for range 150 {
			flipped, at := bytes.Clone(whole), random.IntN(len(whole))
			flipped[at] ^= byte(1 + random.IntN(255))
			write(t, path, flipped)
			if status, _, stderr := run(t, nil, append(cat, path)...); status != 0 && (status != 1 || !strings.Contains(stderr, filepath.Base(path))) {
				t.Fatalf("byte %d as %#x: status %d, %q", at, flipped[at], status, stderr)
			}
		}
	})
}
