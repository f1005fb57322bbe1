package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

func textFixture(f *testing.F, name string) []byte {
	data, err := os.ReadFile("../testdata/text/" + name)
	if err != nil {
		f.Fatal(err)
	}
	return data
}

// retell reads data in one format and writes it in another. It returns nil for data that is refused.
func retell(t testing.TB, data []byte, from, to string, opts format.ReadOptions) []byte {
	source, _ := format.Named(from)
	stored := bytes.NewReader(data)
	in := &format.Input{Size: stored.Size(), At: stored, Stream: func() io.Reader { return bytes.NewReader(data) }}
	file, err := source.OpenRecords(in, &opts)
	if err != nil || file.Schema == nil && to != "jsonl" {
		return nil
	}
	sink, _ := format.Named(to)
	target, err := sink.Target(&format.WriteOptions{}, file.Schema)
	if errors.Is(err, record.ErrLossy) || errors.Is(err, record.ErrUnsupported) {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	const largest = 8 << 20 // a few bytes of a table can hold any number of rows
	out := bytes.NewBuffer([]byte{})
	w, err := target.NewWriter(out)
	r, readErr := file.Read(0, in.Size)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for b, encoder := new(record.Batch), target.NewEncoder(); ; {
		if err := r.ReadBatch(b); errors.Is(err, io.EOF) && w.Close() == nil {
			return out.Bytes()
		} else if err != nil || encoder.Encode(b) != nil || w.Write(encoder) != nil || out.Len() > largest {
			return nil
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("\ufeffa\nb\r\nc\rd\r\r\n\ne"), "", uint8(2))
	f.Add([]byte("1aaab2aab"), "aab", uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, delimiter string, size uint8) {
		opts := textformat.ReaderOptions{Delimiter: delimiter}
		collect := func(lines []string, r *textformat.Reader) []string {
			for line, err := range r.All() {
				lines = append(lines, fmt.Sprint(line, err))
			}
			return lines
		}
		whole := collect(nil, textformat.NewReader(bytes.NewReader(data), opts))
		var split []string
		for start, step := int64(0), int64(size)+1; start < int64(len(data)); start += step {
			split = collect(split, textformat.NewSplitReader(bytes.NewReader(data), start, start+step, opts))
		}
		if opts.Splittable() && !slices.Equal(whole, split) {
			t.Fatalf("whole: %q\nsplit: %q", whole, split)
		}
	})
}

func FuzzJSONLines(f *testing.F) {
	f.Add(textFixture(f, "orders.json"))
	f.Add([]byte(`{"key":{"$text":"/w=="},"value":[{"$object":{"$class":1}},{"$class":"a.B"},"\ud83d\ude00",1e400]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		once := retell(t, data, "jsonl", "jsonl", format.ReadOptions{Limits: record.Limits{Depth: 100}})
		if twice := retell(t, once, "jsonl", "jsonl", format.ReadOptions{}); !bytes.Equal(once, twice) {
			t.Fatalf("once:  %s\ntwice: %s", once, twice)
		}
		for line := range bytes.Lines(once) {
			if !json.Valid(line) {
				t.Fatalf("not JSON: %s", line)
			}
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add(textFixture(f, "orders-spark.csv"), true)
	f.Add([]byte("\ufeffsep=;\r\n\"a\nb\";c;\r\n\"\"\"\";;\r\n"), false)
	f.Fuzz(func(t *testing.T, data []byte, backslash bool) {
		var opts format.ReadOptions
		if backslash {
			opts.Escape = `\`
		}
		copied := retell(t, data, "csv", "csv", opts)
		if copied == nil {
			return
		}
		want := retell(t, data, "csv", "jsonl", opts)
		if got := retell(t, copied, "csv", "jsonl", format.ReadOptions{}); !bytes.Equal(got, want) {
			t.Fatalf("the copy %q holds\n%s, not\n%s", copied, got, want)
		}
	})
}

func FuzzHiveRows(f *testing.F) {
	columns := string(textFixture(f, "orders.columns"))
	f.Add(textFixture(f, "orders-hive.txt"), columns, "")
	f.Add([]byte("1\x012\x02a\\\x03b\n"), "key int, value struct<a:float,b:array<string>>", `\`)
	f.Fuzz(func(t *testing.T, data []byte, columns, escape string) {
		rows := retell(t, data, "text", "jsonl", format.ReadOptions{Columns: columns, Escape: escape})
		if bytes.Contains(rows, []byte("$")) {
			return // text that is not UTF-8 has no place in a map's key
		}
		if again := retell(t, rows, "jsonl", "jsonl", format.ReadOptions{Columns: columns}); !bytes.Equal(rows, again) {
			t.Fatalf("the rows\n%s read back as\n%s", rows, again)
		}
	})
}
