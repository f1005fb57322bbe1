package pickle_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// write returns a pickle file of the batches.
func write(opts *pickle.WriterOptions, batches ...*record.Batch) ([]byte, error) {
	var file bytes.Buffer
	w, err := pickle.NewWriter(&file, opts)
	var chunk pickle.Chunk
	for i := 0; i < len(batches) && err == nil; i++ {
		if err = chunk.Encode(batches[i], opts); err == nil {
			err = w.WriteChunk(&chunk)
		}
	}
	if err != nil {
		return nil, err
	}
	err = w.Close()
	return file.Bytes(), err
}

func reprs(file []byte) (list []string, err error) {
	r, err := pickle.NewReader(bytes.NewReader(file), nil)
	for err == nil {
		var v record.Value
		if v, err = r.Next(); err == nil {
			list = append(list, repr(v))
		}
	}
	return list, err
}

// pickleSizes returns the number of elements in each pickle of each record.
func pickleSizes(t *testing.T, file []byte) (records [][]int) {
	b := storedBatch(t, file)
	for i := range b.Values {
		spans, err := new(javaser.Parser).ByteArrays(b.Value(i), record.Limits{})
		if err != nil || !pickle.HasMagic(b.Value(i)) {
			t.Fatalf("record %d is not a pickle file's: %v", i, err)
		}
		var sizes []int
		for _, s := range spans {
			sizes = append(sizes, decode(t, b.Value(i)[s.Start:s.End]).Len())
		}
		records = append(records, sizes)
	}
	return records
}

func TestPicklesAreFilledAcrossBatchesAsSparkFillsThem(t *testing.T) {
	spark := fixture(t, "numbers")
	whole := storedBatch(t, spark)
	if err := whole.Decode(); err != nil {
		t.Fatal(err)
	}
	var batches []*record.Batch
	for start := 0; start < whole.Len(); start += 7 {
		batches = append(batches, whole.Slice(start, min(start+7, whole.Len())))
	}
	for batchSize, want := range map[int][][]int{0: pickleSizes(t, spark), 12: {slices.Repeat([]int{12}, 10), {5}}, 1000: {{125}}} {
		file, err := write(&pickle.WriterOptions{BatchSize: batchSize}, batches...)
		if got := pickleSizes(t, file); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("batch size %d: %v, %v; want %v", batchSize, got, err, want)
		}
	}
}

func TestRebatchingKeepsValuesAndStoresEachClassOnce(t *testing.T) {
	for _, name := range []string{"points", "people", "rows"} {
		spark := fixture(t, name)
		file, err := write(&pickle.WriterOptions{BatchSize: 1000}, storedBatch(t, spark))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := reprs(file)
		if want, _ := reprs(spark); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
		if classes := bytes.Count(file, []byte("namedtuple")) + bytes.Count(file, []byte("_create_row")); classes != 1 {
			t.Errorf("%s: the class is stored %d times", name, classes)
		}
	}
}

func TestWhatIsPickledByValueIsCopiedOrRefusedByName(t *testing.T) {
	spark := fixture(t, "by-value")
	b := storedBatch(t, spark)
	file, err := write(nil, b)
	if err != nil || !bytes.Equal(storedBatch(t, file).Value(0), b.Value(0)) {
		t.Fatalf("the copy differs: %v", err)
	}
	if err := b.Decode(); err != nil {
		t.Fatal(err)
	}
	for i, name := range []string{"__main__.Reading", "Polar", "__main__.<lambda>"} {
		if _, err := write(nil, b.Slice(i, i+1)); !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), name+" was pickled by value") {
			t.Errorf("%s: %v", name, err)
		}
	}
	file, _ = write(&pickle.WriterOptions{Lossy: true, BatchSize: 10}, b)
	want := []string{"{'$class': '__main__.Reading', 'args': (), 'state': {'level': 0.5}}", "Polar(x=3, y=4)", "{'a': 1}"}
	if got, _ := reprs(file); !slices.Equal(got, want) {
		t.Errorf("lossy: %q", got)
	}
}

func TestClassesInJSONStayData(t *testing.T) {
	var tree record.Tree
	ref, err := textformat.ParseJSON(&tree, []byte(`{"$class":"shop.Order","args":["x"],"state":null}`), record.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := pickle.Append(nil, tree.Value(ref))
	if got, want := repr(decode(t, data)), "{'$class': 'shop.Order', 'args': ['x'], 'state': None}"; err != nil || got != want {
		t.Errorf("%s, %v; want %s", got, err, want)
	}
}

func TestACutFileIsAnErrorOrATruePrefix(t *testing.T) {
	file := fixture(t, "numbers")
	whole, _ := reprs(file)
	if len(whole) != 125 {
		t.Fatalf("%d elements", len(whole))
	}
	cleanEnds := 0
	for i := range file {
		got, err := reprs(file[:i])
		if !slices.Equal(got, whole[:len(got)]) {
			t.Fatalf("cut at %d: %q", i, got)
		}
		if _, located := errors.AsType[*record.Error](err); !located {
			cleanEnds++
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		_, _ = reprs(flipped)
	}
	if cleanEnds != 2 {
		t.Errorf("%d cuts pass for an end; only those after the header and after the first record should", cleanEnds)
	}
}
