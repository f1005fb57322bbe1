package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

var numberedText = &record.Schema{Key: &record.Type{Kind: record.Int, Tag: record.Int16}, Value: &record.Type{Kind: record.String}}

// batchOf numbers the texts. An empty one is a null.
func batchOf(texts ...string) *record.Batch {
	var b record.Batch
	for i, text := range texts {
		if key := b.Rows.AddInt(record.Int64, int64(i)); text == "" {
			b.Rows.AddRecord(key, b.Rows.AddNull())
		} else {
			b.Rows.AddRecord(key, b.Rows.AddString(record.Plain, text))
		}
	}
	return &b
}

func writeTexts(opts WriterOptions, batches ...[]string) ([]byte, error) {
	target, err := NewTarget(numberedText, opts)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w, e := target.NewWriter(&out), target.NewEncoder()
	for _, texts := range batches {
		if err := e.Encode(batchOf(texts...)); err != nil {
			return nil, err
		}
		if err := w.Write(e); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

func readTexts(t *testing.T, data []byte) (f *File, texts []string) {
	t.Helper()
	f, err := Open(bytes.NewReader(data), int64(len(data)), tabular.ReaderOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var b record.Batch
	for r := f.Read(0, int64(len(data))); ; {
		if err := r.ReadBatch(&b); errors.Is(err, io.EOF) {
			return f, texts
		} else if err = errors.Join(err, b.Decode()); err != nil {
			t.Fatal(err)
		}
		for i := range b.Rows.Len() {
			if v := b.Rows.At(i).Value; v.Kind() == record.Null {
				texts = append(texts, "")
			} else {
				texts = append(texts, string(v.Bytes()))
			}
		}
	}
}

// cycle returns count texts, which repeat after period.
func cycle(count, period int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf("a text that is long enough to fill pages: %d", i%period)
	}
	return texts
}

func TestPagesKeepTheirOrderWhoeverMakesThem(t *testing.T) {
	withNulls := cycle(9000, 9000)
	for i := 0; i < len(withNulls); i += 3 {
		withNulls[i] = ""
	}
	batches := [][]string{
		cycle(9000, 5), cycle(10, 10), cycle(9000, 9000), cycle(9000, 5), withNulls, {""},
		{"before", strings.Repeat("large", 4<<20), "after"}, cycle(3, 3),
	}
	for codec, c := range Compressions() {
		if c.Compress == nil {
			continue
		}
		one, err := writeTexts(WriterOptions{Codec: codec, Jobs: 1}, batches...)
		several, severalErr := writeTexts(WriterOptions{Codec: codec, Jobs: 3}, batches...)
		if err != nil || severalErr != nil || !bytes.Equal(one, several) {
			t.Fatalf("%s: the file depends on the cores, or failed: %v, %v", c.Name, err, severalErr)
		}
		if _, got := readTexts(t, one); !slices.Equal(got, slices.Concat(batches...)) {
			t.Errorf("%s: other texts came back", c.Name)
		}
	}
}

func TestDictionariesAreKeptWhereTheyPay(t *testing.T) {
	for period, want := range map[int]bool{1: true, 1000: true, 3000: true, 9000: false} {
		data, err := writeTexts(WriterOptions{}, cycle(9000, period))
		if err != nil {
			t.Fatal(err)
		}
		f, _ := readTexts(t, data)
		if got := slices.Contains(f.groups[0].Columns[1].MetaData.Encoding, format.RLEDictionary); got != want {
			t.Errorf("%d distinct values: has a dictionary: %v", period, got)
		}
	}
}

func TestBoundsOfStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		texts, shared := make([]string, 1+random.IntN(700)), strings.Repeat("s", 1+random.IntN(12))
		for i := range texts {
			for texts[i] = shared[random.IntN(400)/399:] + "\x00"; random.IntN(8) > 0; {
				texts[i] += []string{"\x00", "a", "é"}[random.IntN(3)]
			}
		}
		data, err := writeTexts(WriterOptions{}, texts)
		if err != nil {
			t.Fatal(err)
		}
		f, _ := readTexts(t, data)
		if got := f.groups[0].Columns[1].MetaData.Statistics; string(got.MinValue) != slices.Min(texts) || string(got.MaxValue) != slices.Max(texts) {
			t.Fatalf("got %q to %q, want %q to %q", got.MinValue, got.MaxValue, slices.Min(texts), slices.Max(texts))
		}
	}
}

func TestTheFirstFaultyRowIsNamed(t *testing.T) {
	const tooLargeKey = 1 << 15
	for _, test := range []struct {
		texts []string
		want  int64
	}{
		{[]string{"ok", "cut \xc3", strings.Repeat("x", 0xa9)}, 2}, // the next length would complete it
		{[]string{strings.Repeat("é", 100), "", "\xff"}, 3},
		{cycle(tooLargeKey+9, 1), tooLargeKey + 1},
		{append(cycle(tooLargeKey+9, 1), "\xff"), tooLargeKey + 1},
	} {
		_, err := writeTexts(WriterOptions{}, test.texts)
		if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != test.want || !errors.Is(err, record.ErrLossy) {
			t.Errorf("got %v, want a fault in record %d", err, test.want)
		}
	}
}
