package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// decoder reads records into a tree.
type decoder struct {
	tabular.Decoder
	limits   record.Limits
	rest     []byte
	names    []record.Ref // of each struct's fields
	builder  *record.RowBuilder
	depth    int
	spare    int  // how many more values that take no bytes are believed
	skipping bool // values are checked but not kept
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

var (
	errShort  = tabular.Corrupt("a value runs past the end of its block")
	errNumber = tabular.Corrupt("a number is invalid")
	errLong   = tabular.Corrupt("a block has bytes after its last record")
)

// Decode implements [record.Encoding] for the batches of the file's Readers.
func (f *File) Decode(b *record.Batch) error {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.start(f, &b.Rows)
	for i := range b.Values {
		block := b.Value(i)
		d.rest = block[countSize:]
		var err error
		for count := binary.LittleEndian.Uint32(block); count > 0 && err == nil; count-- {
			err = d.row(f, &b.Rows)
		}
		if err == nil && len(d.rest) > 0 {
			err = errLong
		}
		if err != nil {
			err = b.Fail(b.Rows.Len(), err)
			if located, ok := errors.AsType[*record.Error](err); ok {
				located.Offset += int64(b.Positions[i])
			}
			return err
		}
	}
	return nil
}

func (d *decoder) start(f *File, rows *record.Rows) {
	const sparePerExpansion = 4 << 10
	d.Tree, d.limits, d.names, d.builder = &rows.Tree, f.limits, d.names[:0], nil
	d.depth, d.spare, d.skipping = 0, sparePerExpansion*f.limits.MaxExpansion(), false
	for _, s := range f.structs {
		d.names = append(d.names, d.AddNames(s.Fields))
	}
	if f.root.wire == wireRecord {
		d.builder = record.NewRowBuilder(f.root.Fields)
		d.builder.Reset(rows)
	}
}

func (d *decoder) row(f *File, rows *record.Rows) (err error) {
	before := len(d.rest)
	if d.builder == nil {
		ref := d.Next()
		if err = d.value(f.root); err == nil {
			err = d.checkSize(before)
		}
		if err == nil {
			rows.AddRecord(record.NoKey, ref)
		}
		return err
	}
	d.builder.Begin()
	for i, column := range f.root.children {
		if d.builder.Cell(i); f.wanted[i] {
			err = d.value(column)
		} else {
			err = d.skip(column)
			d.AddNull()
		}
		if err != nil {
			return record.InField(f.root.Fields[i].Name, err)
		}
	}
	if err = d.checkSize(before); err == nil {
		d.builder.End()
	}
	return err
}

func (d *decoder) checkSize(before int) error {
	if before-len(d.rest) > d.limits.MaxRecordSize() {
		return d.limits.RecordTooLarge()
	}
	return nil
}

func (d *decoder) skip(n *node) error {
	mark := d.Next()
	d.skipping = true
	err := d.value(n)
	d.skipping = false
	d.Rewind(mark)
	return err
}

func (d *decoder) long() (int64, error) {
	if len(d.rest) > 0 && d.rest[0] < 0x80 {
		b := int64(d.rest[0])
		d.rest = d.rest[1:]
		return b>>1 ^ -(b & 1), nil
	}
	n, size := binary.Varint(d.rest)
	switch {
	case size == 0:
		return 0, errShort
	case size < 0:
		return 0, errNumber
	}
	d.rest = d.rest[size:]
	return n, nil
}

func (d *decoder) take(size int64) (b []byte, err error) {
	if uint64(size) > uint64(len(d.rest)) {
		return nil, errShort
	}
	b, d.rest = d.rest[:size], d.rest[size:]
	return b, nil
}

// index reads a number below count.
func (d *decoder) index(count int) (int, error) {
	i, err := d.long()
	if err == nil && uint64(i) >= uint64(count) {
		err = tabular.Corrupt("a union or an enum has no choice number %d", i)
	}
	return int(i), err
}

func (d *decoder) value(n *node) error {
	switch n.wire {
	case wireNull:
		d.AddNull()
		return nil
	case wireInt, wireLong:
		return d.integer(n)
	case wireBytes:
		size, err := d.long()
		if err != nil {
			return err
		}
		return d.bytes(n, size)
	case wireFixed:
		return d.bytes(n, int64(n.Size))
	case wireEnum:
		i, err := d.index(len(n.symbols))
		if err == nil && !d.skipping {
			d.AddString(record.Plain, n.symbols[i])
		}
		return err
	case wireUnion:
		return d.union(n)
	case wireRecord, wireArray:
		return d.container(n)
	default:
		return d.fixedWidth(n)
	}
}

func (d *decoder) integer(n *node) error {
	number, err := d.long()
	switch {
	case err == nil && n.wire == wireInt && number != int64(int32(number)):
		return errNumber
	case err != nil || d.skipping:
		return err
	default:
		return d.Int(&n.Scalar, number)
	}
}

func (d *decoder) bytes(n *node, size int64) error {
	b, err := d.take(size)
	if err != nil || d.skipping {
		return err
	}
	return d.Bytes(&n.Scalar, b)
}

func (d *decoder) fixedWidth(n *node) error {
	b, err := d.take([...]int64{wireBool: 1, wireFloat: 4, wireDouble: 8}[n.wire])
	switch {
	case err != nil:
		return err
	case n.wire == wireDouble:
		d.AddFloat(record.Plain, math.Float64frombits(binary.LittleEndian.Uint64(b)))
	case n.wire == wireFloat:
		d.AddFloat(record.Float32, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))))
	case b[0] > 1:
		return tabular.Corrupt("a boolean is neither 0 nor 1")
	default:
		d.AddBool(b[0] == 1)
	}
	return nil
}
