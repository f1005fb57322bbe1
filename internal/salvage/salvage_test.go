package salvage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/sequencefile"
)

const hadoopIO = "org.apache.hadoop.io."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample is a sound file of (IntWritable, BytesWritable), or of the same bytes under unknown classes.
type sample struct {
	data    []byte
	records []string
	starts  []int // of each record, or of its block
	marks   []int
}

func newSample(opts sequencefile.WriterOptions, classPrefix string, first, count int, content func(int) []byte) (s sample) {
	var file bytes.Buffer
	opts.Sync = [16]byte(fmt.Appendf(nil, "sync of %08d", first))
	w := must(sequencefile.NewWriter(&file, classPrefix+"IntWritable", classPrefix+"BytesWritable", &opts))
	for i := first; i < first+count; i++ {
		value := content(i)
		_ = w.Write(binary.BigEndian.AppendUint32(nil, uint32(i)), append(binary.BigEndian.AppendUint32(nil, uint32(len(value))), value...))
	}
	_ = w.Close()
	s.data = file.Bytes()
	s.records, s.starts = readAll(s.data)
	mark := w.Header().Mark()
	for at := range s.data {
		if bytes.HasPrefix(s.data[at:], mark[:]) {
			s.marks = append(s.marks, at)
		}
	}
	return s
}

func line(i int) []byte { return fmt.Appendf(nil, "event %d %s.", i, strings.Repeat("x", i*i%40)) }

func readAll(data []byte) (records []string, starts []int) {
	for rec, err := range must(sequencefile.NewReader(bytes.NewReader(data), nil)).All() {
		must(0, err)
		records, starts = append(records, string(rec.Key)+string(rec.Value)), append(starts, int(rec.Offset))
	}
	return records, starts
}

// untouched returns the records of the sync runs that have no byte from start up to end.
func (s sample) untouched(start, end int) (records []string) {
	for i, at := range s.starts {
		next, _ := slices.BinarySearch(s.marks, at+1)
		if next < len(s.marks) && s.marks[next] <= start || next > 0 && s.marks[next-1] >= end {
			records = append(records, s.records[i])
		}
	}
	return records
}

var modes = map[string]sequencefile.WriterOptions{
	"none":           {SyncInterval: 2000},
	"record snappy":  {SyncInterval: 2000, Codec: codec.Snappy, Compression: sequencefile.RecordCompression},
	"record deflate": {SyncInterval: 2000, Codec: codec.Deflate, Compression: sequencefile.RecordCompression},
	"block lz4":      {BlockSize: 1500, Codec: codec.LZ4},
	"block gzip":     {BlockSize: 1500, Codec: codec.Gzip},
}

func eachMode(t *testing.T, test func(t *testing.T, opts sequencefile.WriterOptions, classPrefix string)) {
	for name, opts := range modes {
		for _, prefix := range []string{hadoopIO, "com.example."} {
			t.Run(name+" "+prefix, func(t *testing.T) { test(t, opts, prefix) })
		}
	}
}

// salvageFile returns the output, and the report on the one input.
func salvageFile(t *testing.T, path string) ([]byte, *Report) {
	t.Helper()
	var out bytes.Buffer
	reports, err := Run(t.Context(), storage.Options{Stdout: &out}, job.Spec{Inputs: []string{path}, Output: "-"})
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), reports[0]
}

// salvager returns a function that salvages a SequenceFile's bytes.
func salvager(t *testing.T) func(data []byte) ([]string, *Report) {
	path := filepath.Join(t.TempDir(), "damaged")
	return func(data []byte) ([]string, *Report) {
		t.Helper()
		must(0, os.WriteFile(path, data, 0o600))
		out, report := salvageFile(t, path)
		records, _ := readAll(out)
		if report.Records != int64(len(records)) {
			t.Fatalf("the report has %d records, and the output %d", report.Records, len(records))
		}
		return records, report
	}
}

// missing returns those of want that do not come, in order, in got.
func missing(want, got []string) (absent []string) {
	for _, w := range want {
		if i := slices.Index(got, w); i < 0 {
			absent = append(absent, w)
		} else {
			got = got[i+1:]
		}
	}
	return absent
}

func TestRandomDamageSparesUntouchedRuns(t *testing.T) {
	eachMode(t, func(t *testing.T, opts sequencefile.WriterOptions, prefix string) {
		random, salvage := rand.New(rand.NewPCG(1, 2)), salvager(t)
		s := newSample(opts, prefix, 1, 200, line)
		for trial := range trials {
			start := s.starts[0] + random.IntN(len(s.data)-s.starts[0])
			if trial%4 == 0 { // marks are where the rules are finest
				start = max(s.starts[0], s.marks[random.IntN(len(s.marks))]+random.IntN(26)-3)
			}
			end := min(len(s.data), start+1+random.IntN(1<<random.IntN(12)))
			data, kind := bytes.Clone(s.data), []string{"zeroed", "flipped", "scrambled"}[trial%3]
			for i := start; i < end; i++ {
				data[i] = map[string]byte{"flipped": ^data[i], "scrambled": byte(random.Uint32())}[kind]
			}
			got, report := salvage(data)
			if lost := missing(s.untouched(start, end), got); lost != nil {
				t.Fatalf("bytes %d to %d %s: lost %q; %+v", start, end, kind, lost, report)
			}
			// Damage that stays within one record's content shows only to a checksum.
			wrong := missing(got, s.records)
			if report.Proven && wrong != nil || opts.BlockSize == 0 && end-start > 100 && kind == "zeroed" && wrong != nil {
				t.Fatalf("bytes %d to %d %s: invented %q; %+v", start, end, kind, wrong, report)
			}
			if len(got) < len(s.records) && len(report.Lost) == 0 && prefix == hadoopIO {
				t.Fatalf("bytes %d to %d %s: no loss is reported", start, end, kind)
			}
		}
	})
}

const trials = 72

func TestCutFileGivesExactlyItsWholeRecords(t *testing.T) {
	eachMode(t, func(t *testing.T, opts sequencefile.WriterOptions, prefix string) {
		// Each value is a file of the same classes, whose records must not get out.
		inner := newSample(modes["none"], prefix, 1000, 3, line).data
		s, salvage := newSample(opts, prefix, 1, 12, func(int) []byte { return inner }), salvager(t)
		for cut := s.starts[0]; cut < len(s.data); cut += 1 + len(s.data)/trials {
			got, report := salvage(s.data[:cut])
			var want []string
			r := must(sequencefile.NewReader(bytes.NewReader(s.data[:cut]), nil))
			for _, err := range r.All() {
				if err == nil {
					want = s.records[:len(want)+1]
				}
			}
			if !slices.Equal(got, want) || (r.Err() != nil) != report.endsCut() {
				t.Fatalf("cut at %d: got %d records, want %d; %+v", cut, len(got), len(want), report)
			}
		}
	})
}

func TestJoinedFiles(t *testing.T) {
	eachMode(t, func(t *testing.T, opts sequencefile.WriterOptions, prefix string) {
		a, b := newSample(opts, prefix, 1, 100, line), newSample(modes["block gzip"], prefix, 101, 100, line)
		c, salvage := newSample(opts, prefix, 201, 100, line), salvager(t)
		got, report := salvage(slices.Concat(a.data, b.data, a.data, a.data))
		if !slices.Equal(got, slices.Concat(a.records, b.records, a.records, a.records)) || len(report.Lost) > 0 || report.Joined != 3 {
			t.Fatalf("got %d records; %+v", len(got), report)
		}
		for _, short := range []int{1, 5, 11} {
			cut := len(a.data) - short
			got, report = salvage(slices.Concat(a.data[:cut], c.data))
			whole, _ := slices.BinarySearch(a.starts, a.starts[len(a.starts)-1])
			if !slices.Equal(got, slices.Concat(a.records[:whole], c.records)) || len(report.Lost) != 1 || report.Lost[0].End != int64(cut) {
				t.Fatalf("%d bytes short: got %d records; %+v", short, len(got), report)
			}
		}
	})
}

func TestGoesOnWithinARun(t *testing.T) {
	s, salvage := newSample(sequencefile.WriterOptions{}, hadoopIO, 1, 100, line), salvager(t)
	for name, damage := range map[string]func([]byte){
		"zeroed":            func(record []byte) { clear(record[:20]) },
		"size past the end": func(record []byte) { record[1] = 1 },
		"size a little off": func(record []byte) { record[3]++ },
		"length of value":   func(record []byte) { record[15]++ },
	} {
		data := bytes.Clone(s.data)
		damage(data[s.starts[40]:])
		got, report := salvage(data)
		want := Range{int64(s.starts[40]), int64(s.starts[41])}
		if !slices.Equal(got, slices.Delete(slices.Clone(s.records), 40, 41)) || len(report.Lost) != 1 || report.Lost[0].Range != want {
			t.Errorf("%s: got %d records; %+v", name, len(got), report)
		}
	}
}

func TestDamagedMarkCostsNoRecord(t *testing.T) {
	eachMode(t, func(t *testing.T, opts sequencefile.WriterOptions, prefix string) {
		s, salvage := newSample(opts, prefix, 1, 200, line), salvager(t)
		for _, at := range []int{s.marks[1], s.marks[1] + 9, s.starts[0] - 9} { // the last is the header's own sync value
			data := bytes.Clone(s.data)
			data[at] ^= 0x10
			if got, report := salvage(data); !slices.Equal(got, s.records) || len(report.Lost) == 0 {
				t.Errorf("byte %d: got %d records; %+v", at, len(got), report)
			}
		}
	})
}

func TestLostHeaderIsModelledOnANeighboursOrTheOutputs(t *testing.T) {
	eachMode(t, func(t *testing.T, opts sequencefile.WriterOptions, prefix string) {
		a, b, dir := newSample(opts, prefix, -100, 200, line), newSample(opts, prefix, 1000, 20, line), t.TempDir()
		data := bytes.Clone(a.data)
		clear(data[:200])
		must(0, os.WriteFile(filepath.Join(dir, "part-00000"), data, 0o600))
		must(0, os.WriteFile(filepath.Join(dir, "part-00001"), b.data, 0o600))
		want := a.untouched(0, 200)
		out, report := salvageFile(t, dir)
		if got, _ := readAll(out); !slices.Equal(got, slices.Concat(want, b.records)) || len(report.Lost) != 1 {
			t.Errorf("beside another: got %d records; %+v", len(got), report)
		}
		var alone bytes.Buffer
		spec := job.Spec{Inputs: []string{filepath.Join(dir, "part-00000")}, Output: "-"}
		spec.Write.KeyClass, spec.Write.ValueClass = prefix+"IntWritable", prefix+"BytesWritable"
		spec.Write.Codec, spec.Write.Compression = opts.Codec.Name(), string(opts.Compression)
		must(Run(t.Context(), storage.Options{Stdout: &alone}, spec))
		if got, _ := readAll(alone.Bytes()); !slices.Equal(got, want) {
			t.Errorf("alone: got %d records, want %d", len(got), len(want))
		}
	})
}

func TestSidecarIsEvidence(t *testing.T) {
	const fixture = "../../testdata/sequencefile/"
	sound := must(os.ReadFile(fixture + "checked.seq"))
	records, starts := readAll(sound)
	path := filepath.Join(t.TempDir(), "checked.seq")
	must(0, os.WriteFile(filepath.Join(filepath.Dir(path), ".checked.seq.crc"), must(os.ReadFile(fixture+".checked.seq.crc")), 0o600))
	salvage := func(data []byte) ([]string, *Report) {
		must(0, os.WriteFile(path, data, 0o600))
		out, report := salvageFile(t, path)
		got, _ := readAll(out)
		return got, report
	}
	for _, damaged := range []int{3, 70, 199} {
		data, at := bytes.Clone(sound), starts[damaged]+14
		data[at] ^= 1
		var want []string
		for i, start := range starts {
			if chunk := at / 512 * 512; start >= chunk+512 || start+8+len(records[i]) <= chunk {
				want = append(want, records[i])
			}
		}
		if got, report := salvage(data); !slices.Equal(got, want) || !report.Proven || len(report.Lost) != 1 {
			t.Errorf("record %d: got %d records, want %d; %+v", damaged, len(got), len(want), report)
		}
	}
	if got, report := salvage(sound[:starts[100]]); !slices.Equal(got, records[:100]) || len(report.Lost) != 1 {
		t.Errorf("cut between records: got %d records; %+v", len(got), report)
	}
	if got, report := salvage(sound[:len(sound)-3]); !slices.Equal(got, records[:199]) {
		t.Errorf("cut in the last chunk: got %d records; %+v", len(got), report)
	}
	other := newSample(modes["none"], hadoopIO, 1, 80, line)
	if got, report := salvage(other.data); !slices.Equal(got, other.records) || !report.StaleSidecar || len(report.Lost) > 0 {
		t.Errorf("another file: got %d records; %+v", len(got), report)
	}
}

func TestCompressedTextKeepsOnlyTrueLines(t *testing.T) {
	var text []byte
	for i := range 30_000 {
		text = append(append(text, line(i)...), '\n')
	}
	for _, c := range []*codec.Codec{codec.Gzip, codec.Snappy, codec.Deflate, codec.Bzip2} {
		path := filepath.Join(t.TempDir(), "log"+c.Extension())
		first, second := c.Compress(nil, text[:500_000]), c.Compress(nil, text[500_000:])
		flipped := bytes.Clone(second)
		flipped[5] ^= 0x40
		if c != codec.Snappy {
			flipped[5], flipped[len(second)/2] = second[5], ^second[len(second)/2]
		}
		for name, rest := range map[string][]byte{"cut": second[:len(second)/2], "flipped": flipped} {
			must(0, os.WriteFile(path, slices.Concat(first, rest), 0o600))
			got, report := salvageFile(t, path)
			if !bytes.HasPrefix(text, got) || len(got) < 499_900 || len(report.Lost) != 1 || report.Records != int64(bytes.Count(got, []byte("\n"))) {
				t.Errorf("%s %s: got %d bytes; %+v", c, name, len(got), report)
			}
		}
	}
}

func TestBadLinesAreLeftOut(t *testing.T) {
	var text, want []byte
	for i := range 40_000 {
		switch sound := fmt.Appendf(nil, "%d\n", i); {
		case i%10_000/2 == 1:
			text = append(text, "{\n"...)
		case i == 20_500:
			text = append(text, `"`+zeroRun+"\"\n"...)
		default:
			text, want = append(text, sound...), append(want, sound...)
		}
	}
	for _, c := range []*codec.Codec{nil, codec.Gzip} {
		path := filepath.Join(t.TempDir(), "numbers.jsonl"+c.Extension())
		must(0, os.WriteFile(path, c.Compress(nil, text), 0o600))
		if got, report := salvageFile(t, path); !bytes.Equal(got, want) || len(report.Lost) != 5 || report.Lost[0].Range != (Range{4, 8}) {
			t.Errorf("%s: got %d bytes, want %d; %+v", c, len(got), len(want), report)
		}
	}
}

func TestDamageInsideAPickleCostsItsBatch(t *testing.T) {
	var file bytes.Buffer
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "lines.txt"), bytes.Repeat([]byte("a line of text\n"), 500), 0o600))
	spec := job.Spec{Inputs: []string{filepath.Join(dir, "lines.txt")}, Output: "-"}
	spec.Write.Format = "pickle"
	must(0, must(job.Open(t.Context(), storage.New(storage.Options{}), spec)).Convert(t.Context(), &file))
	batches, starts := readAll(file.Bytes())
	clear(file.Bytes()[starts[3]-20 : starts[3]])
	must(0, os.WriteFile(filepath.Join(dir, "pickles"), file.Bytes(), 0o600))
	out, report := salvageFile(t, filepath.Join(dir, "pickles"))
	if got, _ := readAll(out); !slices.Equal(got, slices.Delete(batches, 2, 3)) || report.Records != 400 || len(report.Lost) != 1 {
		t.Errorf("got %d batches; %+v", len(got), report)
	}
}
