package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

const tableFixtures = "../../testdata/tables"

func tableFixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(tableFixtures, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// eachTableFixture calls check with each file that has a NAME.jsonl beside it.
func eachTableFixture(t *testing.T, check func(t *testing.T, f *Format, data []byte, want string)) {
	for _, f := range []*Format{parquetFiles, avroFiles} {
		paths, _ := filepath.Glob(filepath.Join(tableFixtures, "*.*"+f.Extensions[0]))
		if len(paths) == 0 {
			t.Fatal("there are no fixtures")
		}
		for _, path := range paths {
			name := filepath.Base(path)
			stem, _, _ := strings.Cut(name, ".")
			t.Run(name, func(t *testing.T) { check(t, f, tableFixture(t, name), string(tableFixture(t, stem+".jsonl"))) })
		}
	}
}

// readTable reads a file as ranges of the given size, and passes on each batch undecoded.
func readTable(f *Format, data []byte, opts ReadOptions, step int64, take func(*record.Batch) error) error {
	size := int64(len(data))
	file, err := f.Open(&Input{Size: size, At: bytes.NewReader(data), Stream: func() io.Reader { return bytes.NewReader(data) }}, &opts)
	var b record.Batch
	for start := int64(0); err == nil && start < size; start += step {
		var r record.Reader
		if r, err = file.Read(start, min(start+step, size)); err != nil {
			return err
		}
		for err = r.ReadBatch(&b); err == nil; err = r.ReadBatch(&b) {
			b.Schema = file.Schema
			if err := take(&b); err != nil {
				return err
			}
		}
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			err = r.(io.Closer).Close()
		}
	}
	return err
}

func tableAsJSON(f *Format, data []byte, opts ReadOptions, step int64) (string, error) {
	var text []byte
	err := readTable(f, data, opts, step, func(b *record.Batch) (err error) {
		text, err = textformat.AppendJSONLines(text, b)
		return err
	})
	return string(text), err
}

type batchSource = func(take func(*record.Batch) error) error

func tableSource(f *Format, data []byte) batchSource {
	return func(take func(*record.Batch) error) error {
		return readTable(f, data, ReadOptions{}, math.MaxInt32, take)
	}
}

func jsonSource(text string) batchSource {
	return func(take func(*record.Batch) error) error {
		r := textformat.NewReader(strings.NewReader(text), textformat.ReaderOptions{Encoding: textformat.JSON{}})
		var b record.Batch
		for r.ReadBatch(&b) == nil {
			if err := take(&b); err != nil {
				return err
			}
		}
		return nil
	}
}

// writeTable writes the batches with the types that they declare or, failing that, show.
func writeTable(f *Format, opts WriteOptions, batches batchSource) ([]byte, error) {
	var survey fit.Survey
	var schema *record.Schema
	err := batches(func(b *record.Batch) error {
		schema = b.Schema
		return survey.Add(b, fit.AllTypes)
	})
	if err != nil {
		return nil, err
	}
	if !fit.Covers(schema, fit.AllTypes) {
		schema = survey.Schema()
	}
	target, err := f.Target(&opts, schema)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w, err := target.NewWriter(&out)
	if err != nil {
		return nil, err
	}
	encoder := target.NewEncoder()
	err = batches(func(b *record.Batch) error {
		if err := encoder.Encode(b); err != nil {
			return err
		}
		return w.Write(encoder)
	})
	if err == nil {
		err = w.Close()
	}
	return out.Bytes(), err
}

func expectTable(t *testing.T, f *Format, data []byte, step int64, want string) {
	t.Helper()
	got, err := tableAsJSON(f, data, ReadOptions{}, step)
	if err != nil || got != want {
		gotLines, wantLines := append(strings.Split(got, "\n"), "<end>"), append(strings.Split(want, "\n"), "<end>")
		i := 0
		for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
			i++
		}
		t.Fatalf("%s in ranges of %d: error %v; line %d is\n%.900s\nwant\n%.900s", f.Name, step, err, i+1, gotLines[i], wantLines[i])
	}
}

func TestTablesReadInAnyRanges(t *testing.T) {
	eachTableFixture(t, func(t *testing.T, f *Format, data []byte, want string) {
		for _, step := range []int64{math.MaxInt32, 100, 17, 1} {
			expectTable(t, f, data, step, want)
		}
		if !f.Marks(&Input{Head: data}, nil) {
			t.Error("the file's marks are not recognised")
		}
	})
}

func TestTablesSurviveRewriting(t *testing.T) {
	codecs := map[*Format][]string{parquetFiles: {"", "none", "gzip", "zstd", "lz4", "lzo"}, avroFiles: {"", "none", "deflate", "bzip2", "zstd"}}
	eachTableFixture(t, func(t *testing.T, from *Format, data []byte, want string) {
		for to, names := range codecs {
			for _, name := range names {
				written, err := writeTable(to, WriteOptions{Codec: name, Jobs: 2}, tableSource(from, data))
				switch {
				case to == parquetFiles && strings.Contains(want, `"inner":{}`):
					if !errors.Is(err, record.ErrLossy) {
						t.Errorf("a struct with no fields: got %v", err)
					}
				case err != nil:
					t.Errorf("%s %s: %v", to.Name, name, err)
				case to == parquetFiles && want == "\"a\"\n\"b\"\n":
					expectTable(t, to, written, 1000, `{"value":"a"}`+"\n"+`{"value":"b"}`+"\n")
				default:
					expectTable(t, to, written, 1000, want)
				}
			}
		}
	})
}

func isDataFault(err error) bool {
	return slices.ContainsFunc([]error{record.ErrCorrupt, record.ErrTruncated, record.ErrUnsupported, record.ErrLimit, record.ErrLossy},
		func(cause error) bool { return errors.Is(err, cause) })
}

func TestCutTablesAreErrors(t *testing.T) {
	eachTableFixture(t, func(t *testing.T, f *Format, data []byte, want string) {
		for size := range data {
			got, err := tableAsJSON(f, data[:size], ReadOptions{}, 150)
			endsAtBlock := f == avroFiles && bytes.HasSuffix(data[:size], data[len(data)-16:])
			if !strings.HasPrefix(want, got) || endsAtBlock != (err == nil) || err != nil && !errors.Is(err, record.ErrTruncated) {
				t.Fatalf("cut at %d: error %v, records %q", size, err, got)
			}
		}
	})
}

func TestDamagedTablesDoNotPanic(t *testing.T) {
	eachTableFixture(t, func(t *testing.T, f *Format, data []byte, _ string) {
		r := rand.New(rand.NewPCG(5, 6))
		for range 200 {
			damaged, at := bytes.Clone(data), r.IntN(len(data))
			damaged[at] ^= byte(1 + r.IntN(255))
			if err := readTable(f, damaged, ReadOptions{}, 1000, (*record.Batch).Decode); err != nil && !isDataFault(err) {
				t.Fatalf("byte %d as %#x: %v", at, damaged[at], err)
			}
		}
	})
}

func TestTableChecksumsCatchFlips(t *testing.T) {
	for _, f := range []*Format{parquetFiles, avroFiles} {
		data, err := writeTable(f, WriteOptions{}, jsonSource(`"zebra"`+"\n"))
		if err != nil {
			t.Fatal(err)
		}
		_, err = tableAsJSON(f, bytes.Replace(data, []byte("zebra"), []byte("cobra"), 1), ReadOptions{}, 1000)
		if located, ok := errors.AsType[*record.Error](err); !ok || located.Offset <= 0 || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("%s: got %v", f.Name, err)
		}
	}
}

func TestOnlyLeavesOtherColumnsNull(t *testing.T) {
	for _, f := range []*Format{parquetFiles, avroFiles} {
		data, err := writeTable(f, WriteOptions{}, jsonSource(strings.Repeat(`{"a":[{"x":1}],"b":"kept","c":2}`+"\n", 2)))
		if err != nil {
			t.Fatal(err)
		}
		for only, want := range map[string]string{"b": `{"a":null,"b":"kept","c":null}`, "": `{"a":null,"b":null,"c":null}`} {
			if got, err := tableAsJSON(f, data, ReadOptions{Only: []string{only}}, 1000); err != nil || got != want+"\n"+want+"\n" {
				t.Errorf("%s: error %v, records %s", f.Name, err, got)
			}
		}
	}
}

func TestLegacyCalendarNeedsAKnownZone(t *testing.T) {
	data := tableFixture(t, "refused-zone.parquet")
	if _, err := tableAsJSON(parquetFiles, data, ReadOptions{}, 1000); !errors.Is(err, record.ErrLossy) {
		t.Errorf("got %v", err)
	}
	if got, err := tableAsJSON(parquetFiles, data, ReadOptions{Lossy: true}, 1000); err != nil || !strings.HasPrefix(got, `{"day":"0001-01-01"`) {
		t.Errorf("lossy: error %v, records %s", err, got)
	}
}

func TestTablesRefuseWhatTheyWouldLose(t *testing.T) {
	for _, c := range []struct{ records, refusal, lossy string }{
		{"0.5\n9007199254740993\n", `record 2: field "value": the integer 9007199254740993 has no exact`, "9007199254740992"},
		{`{"a":[{"b":{"$text":"Yf8="}}]}`, `record 1: field "a.b": the string "a\xff" is not UTF-8`, "a\uFFFD"},
	} {
		for _, f := range []*Format{parquetFiles, avroFiles} {
			if _, err := writeTable(f, WriteOptions{}, jsonSource(c.records)); !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got %v, want %s", f.Name, err, c.refusal)
			}
			data, err := writeTable(f, WriteOptions{Lossy: true}, jsonSource(c.records))
			if got, _ := tableAsJSON(f, data, ReadOptions{}, 1000); err != nil || !strings.Contains(got, c.lossy) {
				t.Errorf("%s, lossy: error %v, records %s", f.Name, err, got)
			}
		}
	}
}

// randomRows returns records whose columns drift from few values to many, and from short to long.
func randomRows(count int) string {
	r := rand.New(rand.NewPCG(7, 8))
	maybe := func(text string) string { return []string{text, text, text, "null"}[r.IntN(4)] }
	list := func(n int, item func() string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = maybe(item())
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	var text strings.Builder
	for i := range count {
		number := func() string { return fmt.Sprint(r.IntN(1 + i*i/count)) }
		long := 0
		if i == count/2 {
			long = 100_000 // one row across several windows, and larger than a page
		}
		fmt.Fprintf(&text, `{"id":%d,"a b":%s,"a_b":%s,"1st":%s,"text":"%s","grid":%s,"point":%s}`+"\n",
			r.Int64(), maybe(number()), maybe(fmt.Sprint(i%3 == 0)), list(long, number), strings.Repeat(number(), 12+5*long),
			maybe(list(r.IntN(3), func() string { return list(r.IntN(3), number) })), maybe(`{"x":`+maybe(number()+".5")+`}`))
	}
	return text.String()
}

func TestLargeTablesRoundTrip(t *testing.T) {
	want := randomRows(30_000)
	for _, f := range []*Format{parquetFiles, avroFiles} {
		for _, blockSize := range []int{0, 100 << 10, 64 << 20} {
			opts := WriteOptions{BlockSize: blockSize, Sync: [16]byte{1, 2, 3}, Jobs: 1}
			one, err := writeTable(f, opts, jsonSource(want))
			if err != nil {
				t.Fatal(err)
			}
			expectTable(t, f, one, 300_000, want)
			opts.Jobs = 5
			if many, err := writeTable(f, opts, jsonSource(want)); err != nil || !bytes.Equal(one, many) {
				t.Errorf("%s: the file depends on the number of jobs; error %v", f.Name, err)
			}
		}
	}
}
