package format

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
)

// lineSizes reads a text file, and returns the size of each line and of the largest buffer.
func lineSizes(path string, stored []byte, opts ReadOptions) (sizes []int, held int, err error) {
	in := &Input{Path: path, Size: int64(len(stored)), At: bytes.NewReader(stored), Stream: func() io.Reader { return bytes.NewReader(stored) }}
	file, err := Text.Open(in, &opts)
	if err != nil {
		return nil, 0, err
	}
	r, err := file.Read(0, in.Size)
	for b := new(record.Batch); err == nil; held = max(held, cap(b.Data)) {
		err = r.ReadBatch(b)
		for i := range b.Values {
			sizes = append(sizes, len(b.Value(i)))
		}
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		err = nil
	}
	return sizes, held, err
}

func TestLongCompressedLinesAreMeasuredFirst(t *testing.T) {
	want := []int{1, 40 << 20, 70 << 20, 2}
	var text []byte
	for _, size := range want {
		text = append(append(text, make([]byte, size)...), "<>"...)
	}
	stored := codec.LZ4.Compress(nil, text)
	got, held, err := lineSizes("a.lz4", stored, ReadOptions{Delimiter: "<>"})
	if err != nil || !slices.Equal(got, want) || held > 72<<20 {
		t.Errorf("lines of %v in %d bytes, %v", got, held, err)
	}
	_, held, err = lineSizes("a.lz4", stored, ReadOptions{Limits: record.Limits{RecordSize: 100 << 20}})
	if !errors.Is(err, record.ErrLimit) || held > 40<<20 {
		t.Errorf("held %d bytes, %v", held, err)
	}
}

func TestCutCompressedTextGivesNoPartOfALine(t *testing.T) {
	text := []byte(strings.Repeat("a line\n", 40))
	for _, c := range codec.All() {
		stored := c.Compress(nil, text)
		for cut := 1; cut < len(stored); cut++ {
			sizes, _, err := lineSizes("a"+c.Extension(), stored[:cut], ReadOptions{})
			if err == nil && len(sizes) != 40 || slices.ContainsFunc(sizes, func(size int) bool { return size != len("a line") }) {
				t.Errorf("%s cut at %d gave lines of %v, %v", c, cut, sizes, err)
			}
		}
	}
}
