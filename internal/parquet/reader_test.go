package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

func TestDeltasOfAnotherEncoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		want := make([]int64, random.IntN(600))
		for i := range want {
			want[i] = int64(random.Uint64() >> (64 - width))
		}
		stored, _ := new(delta.BinaryPackedEncoding).EncodeInt64(nil, want)
		d, rest, ok := cutDeltas(append(stored, "next"...))
		var got []int64
		for ok && d.left > 0 {
			got = append(got, d.read(nil, random.IntN(100))...)
		}
		if string(rest) != "next" || !slices.Equal(got, want) {
			t.Errorf("%d bits: got %v before %q, want %v", width, got, rest, want)
		}
		if _, _, ok := cutDeltas(stored[:len(stored)-1]); ok {
			t.Errorf("%d bits: a cut list passed", width)
		}
	}
}

// run spells count of a value in the hybrid encoding.
func run(count int, value byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(count)<<1), value)
}

// steadyDeltas spells count integers: first, and then next again and again.
func steadyDeltas(count int, first, next int64) []byte {
	const blockSize = 1 << 16
	list := binary.AppendVarint(binary.AppendUvarint(append(binary.AppendUvarint(nil, blockSize), 1), uint64(count)), first)
	step := next - first
	if step == 0 {
		return append(list, make([]byte, 2*(count/blockSize+1))[:2*((count+blockSize-2)/blockSize)]...)
	}
	// In 32 bits each, the first block has the one step.
	least, block := min(step, 0), make([]byte, 0, 4*blockSize)
	for ; len(block) < cap(block); step = 0 {
		block = binary.LittleEndian.AppendUint32(block, uint32(step-least))
	}
	return slices.Concat(binary.AppendVarint(list, least), []byte{32}, block, make([]byte, 2*((count-2)/blockSize)))
}

func storedPage(header format.PageHeader, body []byte) []byte {
	header.CompressedPageSize, header.UncompressedPageSize = int32(len(body)), max(header.UncompressedPageSize, int32(len(body)))
	stored, _ := marshal(&header)
	return append(stored, body...)
}

// oneRow returns a file whose only row has, in each column, a list of count entries with the given values.
func oneRow(columns, count int, encoding format.Encoding, values, dictionaryEntry []byte, claimedSize int32) []byte {
	var chunk []byte
	if dictionaryEntry != nil {
		header := format.PageHeader{Type: format.DictionaryPage}
		header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: 1})
		chunk = storedPage(header, appendArray(nil, dictionaryEntry))
	}
	header := format.PageHeader{UncompressedPageSize: claimedSize}
	header.DataPageHeader.Set(format.DataPageHeader{NumValues: int32(count), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE})
	levels := appendArray(appendArray(nil, append(run(1, 0), run(count-1, 1)...)), run(count, 1))
	chunk = append(chunk, storedPage(header, append(levels, values...))...)

	footer := format.FileMetaData{Schema: outline("repeated a"), RowGroups: []format.RowGroup{{NumRows: 1}}}
	footer.Schema[0].NumChildren.Set(int32(columns))
	footer.Schema[1].Type.Set(format.ByteArray)
	footer.Schema = append(footer.Schema, slices.Repeat(footer.Schema[1:], columns-1)...)
	described := format.ColumnMetaData{Type: format.ByteArray, NumValues: int64(count), DataPageOffset: int64(len(Magic))}
	footer.RowGroups[0].Columns = slices.Repeat([]format.ColumnChunk{{MetaData: described}}, columns)
	end, _ := marshal(&footer)
	return slices.Concat([]byte(Magic), chunk, binary.LittleEndian.AppendUint32(end, uint32(len(end))), []byte(Magic))
}

func sharedEntry(columns, count, size int) []byte {
	return oneRow(columns, count, format.RLEDictionary, append([]byte{1}, run(count, 0)...), make([]byte, size), 0)
}

func sharedPrefix(count, size int) []byte {
	values := slices.Concat(steadyDeltas(count, 0, int64(size)), steadyDeltas(count, int64(size), 0), make([]byte, size))
	return oneRow(1, count, format.DeltaByteArray, values, nil, 0)
}

func firstBatch(data []byte) (*record.Batch, error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)), tabular.ReaderOptions{})
	if err != nil {
		return nil, err
	}
	b := new(record.Batch)
	return b, f.Read(0, int64(len(data))).ReadBatch(b)
}

func TestRowsPastTheLimitAreRefusedInLittleMemory(t *testing.T) {
	for name, data := range map[string][]byte{
		"a page":                oneRow(1, 2, format.Plain, nil, nil, math.MaxInt32),
		"empty entries":         sharedEntry(1, math.MaxInt32, 0),
		"short entries":         sharedEntry(1, 20_000_000, 100),
		"long entries":          sharedEntry(1, 2000, 1<<20),
		"entries of 20 columns": sharedEntry(20, 100_000, 1000),
		"shared prefixes":       sharedPrefix(100_000_000, 100),
	} {
		var err error
		if cost := testkit.Allocated(func() { _, err = firstBatch(data) }); !errors.Is(err, record.ErrLimit) || cost > 64<<20 {
			t.Errorf("%s: %v, at a cost of %d bytes", name, err, cost)
		}
	}
}

func TestALargeRowIsWholeAfterItIsMeasured(t *testing.T) {
	const count, size = 200_000, 100
	for _, data := range [][]byte{sharedEntry(2, count, size), sharedPrefix(count, size)} {
		b, err := firstBatch(data)
		if err != nil || b.Decode() != nil {
			t.Fatal(err)
		}
		for _, list := range b.Rows.At(0).Value.Entries() {
			if list.Len() != count {
				t.Errorf("a list has %d entries", list.Len())
			}
			for entry := range list.Elements() {
				if !bytes.Equal(entry.Bytes(), make([]byte, size)) {
					t.Fatalf("an entry is %q", entry.Bytes())
				}
			}
		}
	}
}
