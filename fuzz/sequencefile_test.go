package fuzz

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/salvage"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

var sequenceLimits = record.Limits{RecordSize: 1 << 20, BlockSize: 1 << 20}

func addSequenceFiles(f *testing.F, add func(data []byte)) {
	paths, _ := filepath.Glob("../testdata/sequencefile/*.seq")
	for _, path := range append(paths, "../testdata/fruit.seq") {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		add(data)
	}
}

// appendStored appends the keys and values that r has before any fault.
func appendStored(stored []string, r *sequencefile.Reader) ([]string, error) {
	for rec, err := range r.All() {
		if err != nil {
			return stored, err
		}
		stored = append(stored, string(rec.Key), string(rec.Value))
	}
	return stored, nil
}

func readSequenceStream(data []byte) ([]string, error) {
	r, err := sequencefile.NewReader(bytes.NewReader(data), &sequencefile.ReaderOptions{Limits: sequenceLimits})
	if err != nil {
		return nil, err
	}
	return appendStored(nil, r)
}

// FuzzSequenceFile checks that splits accept only what a stream does, with the same records, and that those can be written back.
func FuzzSequenceFile(f *testing.F) {
	addSequenceFiles(f, func(data []byte) { f.Add(data, uint8(100)) })
	f.Fuzz(func(t *testing.T, data []byte, split uint8) {
		whole, wholeErr := readSequenceStream(data)
		size, step := int64(len(data)), int64(split)+1+int64(len(data))/100
		file, err := sequencefile.NewFile(bytes.NewReader(data), size, &sequencefile.ReaderOptions{Limits: sequenceLimits})
		var parts []string
		for start := int64(0); start < size && err == nil; start += step {
			parts, err = appendStored(parts, file.Split(start, start+step))
		}
		if err != nil {
			return
		}
		if wholeErr != nil || !slices.Equal(whole, parts) {
			t.Fatalf("splits gave %q, but a stream %q and %v", parts, whole, wholeErr)
		}
		var copied bytes.Buffer
		w, _ := sequencefile.NewWriter(&copied, "org.apache.hadoop.io.NullWritable", "a.Value", &sequencefile.WriterOptions{Codec: codec.Snappy, BlockSize: int(step)})
		for pair := range slices.Chunk(whole, 2) {
			_ = w.Write([]byte(pair[0]), []byte(pair[1])) // Close has the error
		}
		closeErr := w.Close()
		if again, err := readSequenceStream(copied.Bytes()); closeErr != nil || err != nil || !slices.Equal(again, whole) {
			t.Fatalf("a copy gave %q, %v, %v; want %q", again, closeErr, err, whole)
		}
	})
}

// FuzzSalvage checks that any bytes salvage to a sound file, with as many records as the report says.
func FuzzSalvage(f *testing.F) {
	addSequenceFiles(f, func(data []byte) { f.Add(slices.Concat(data[:len(data)-3], data)) })
	path := filepath.Join(f.TempDir(), "damaged.seq")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		spec := job.Spec{Inputs: []string{path}, Output: storage.Stdio}
		spec.Read.Format, spec.Write.Codec, spec.Running.Limits = format.SequenceFile.Name, "none", sequenceLimits
		var out bytes.Buffer
		reports, err := salvage.Run(t.Context(), storage.Options{Stdout: &out}, spec)
		if err != nil {
			t.Fatal(err)
		}
		if stored, err := readSequenceStream(out.Bytes()); err != nil || int64(len(stored)/2) != reports[0].Records {
			t.Fatalf("the output has %d records and %v; the report is %+v", len(stored)/2, err, reports[0])
		}
	})
}
