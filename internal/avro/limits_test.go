package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

func longs(numbers ...int64) (data []byte) {
	for _, n := range numbers {
		data = binary.AppendVarint(data, n)
	}
	return data
}

// readCrafted reads a file of one block, and returns the number of records.
func readCrafted(t *testing.T, schema string, codec, count int, block []byte, limits record.Limits) (int, error) {
	target := &Target{WriterOptions: WriterOptions{Codec: Compressions()[codec], Sync: [syncSize]byte{1}}}
	header, err := target.newHeader(schema)
	if err != nil {
		t.Fatal(err)
	}
	data := target.appendBlock(header, count, block)
	f, err := Open(bytes.NewReader(data), tabular.ReaderOptions{Limits: limits})
	if err != nil {
		return 0, err
	}
	var b record.Batch
	for r, total := f.ReadAll(bytes.NewReader(data)), 0; ; total += b.Len() {
		if err = r.ReadBatch(&b); errors.Is(err, io.EOF) {
			return total, nil
		} else if err == nil {
			err = b.Decode()
		}
		if err != nil {
			return total, err
		}
		if size := b.Rows.Size(); size > 8*record.BatchSize {
			t.Fatalf("a batch takes %d bytes", size)
		}
	}
}

// doubling returns a short schema whose one value has 2^levels nulls.
func doubling(levels int) string {
	schema := `{"type":"record","name":"r0","fields":[{"name":"a","type":"null"}]}`
	for i := 1; i <= levels; i++ {
		schema = fmt.Sprintf(`{"type":"record","name":"r%d","fields":[{"name":"a","type":%s},{"name":"b","type":"r%d"}]}`, i, schema, i-1)
	}
	return schema
}

func TestCraftedBlocks(t *testing.T) {
	const nulls, ints = `{"type":"array","items":"null"}`, `{"type":"array","items":"int"}`
	const chain = `{"type":"record","name":"r","fields":[{"name":"next","type":["null","r"]}]}`
	for name, c := range map[string]struct {
		schema string
		count  int
		block  []byte
		want   error
	}{
		"an array in sized blocks":      {ints, 1, longs(-2, 2, 7, 8, 1, 9, 0), nil},
		"a large block":                 {`"int"`, 2 << 20, make([]byte, 2<<20), nil},
		"records of no bytes":           {`"null"`, 1 << 20, nil, nil},
		"an invalid decimal":            {`{"type":"bytes","logicalType":"decimal","precision":1,"scale":2}`, 1, longs(0), nil},
		"endless records of no bytes":   {`"null"`, 1 << 60, nil, record.ErrLimit},
		"endless nulls":                 {nulls, 1, longs(1<<60, 0), record.ErrLimit},
		"a schema that doubles":         {doubling(60), 1, nil, record.ErrLimit},
		"a long chain":                  {chain, 1, []byte(strings.Repeat("\x02", 5000) + "\x00"), record.ErrLimit},
		"a record that is in itself":    {strings.Replace(chain, `["null","r"]`, `"r"`, 1), 1, longs(0), record.ErrLimit},
		"more items than bytes":         {ints, 1, longs(1<<60, 0), record.ErrCorrupt},
		"a string beyond the block":     {`"string"`, 1, longs(1 << 40), record.ErrCorrupt},
		"an int of 33 bits":             {`"int"`, 1, longs(1 << 32), record.ErrCorrupt},
		"an unknown branch":             {`["null","int"]`, 1, longs(2), record.ErrCorrupt},
		"fewer records than there are":  {`"int"`, 1, longs(1, 2), record.ErrCorrupt},
		"fewer than a large block has":  {`"int"`, 2 << 20, make([]byte, 2<<20+1), record.ErrCorrupt},
		"more records than there are":   {`"int"`, 2, longs(1 << 20), record.ErrCorrupt},
		"a time of day beyond midnight": {`{"type":"int","logicalType":"time-millis"}`, 1, longs(-1), record.ErrCorrupt},
	} {
		if got, err := readCrafted(t, c.schema, 0, c.count, c.block, record.Limits{}); !errors.Is(err, c.want) || err == nil && got != c.count {
			t.Errorf("%s: got %d records and %v, want %v", name, got, err, c.want)
		}
	}
}

func TestLimitsHoldForEveryCodec(t *testing.T) {
	block := append(longs(5000), make([]byte, 5000)...)
	for i, codec := range Compressions() {
		for _, limits := range []record.Limits{{BlockSize: 4999}, {RecordSize: 4999}} {
			if codec.Compress == nil {
				continue
			}
			if _, err := readCrafted(t, `"bytes"`, i, 1, block, limits); !errors.Is(err, record.ErrLimit) {
				t.Errorf("%s with %+v: got %v", codec.Name, limits, err)
			}
		}
	}
}
