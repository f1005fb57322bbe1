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
	largest  int    // record
	data     []byte // up to the end of the block; the tree has been lent it, unless skipping
	at       int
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
	for i, block := range b.Values {
		d.data, d.at = b.Data[:block.End], int(block.Start)+countSize
		var err error
		for count := binary.LittleEndian.Uint32(b.Value(i)); count > 0 && err == nil; count-- {
			err = d.row(f, &b.Rows)
		}
		if err == nil && d.left() > 0 {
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
	d.largest = f.limits.MaxRecordSize()
	for _, s := range f.structs {
		d.names = append(d.names, d.AddNames(s.Fields))
	}
	if f.root.wire == wireRecord {
		d.builder = record.NewRowBuilder(f.root.Fields)
		d.builder.Reset(rows)
	}
}

func (d *decoder) row(f *File, rows *record.Rows) (err error) {
	start, ref := d.at, d.Next()
	if d.builder == nil {
		if err := d.value(f.root); err != nil {
			return err
		}
	} else {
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
	}
	switch {
	case d.at-start > d.largest:
		return d.limits.RecordTooLarge()
	case d.builder == nil:
		rows.AddRecord(record.NoKey, ref)
	default:
		d.builder.End()
	}
	return nil
}

func (d *decoder) left() int { return len(d.data) - d.at }

func (d *decoder) skip(n *node) error {
	mark := d.Next()
	d.skipping = true
	err := d.value(n)
	d.skipping = false
	d.Rewind(mark)
	return err
}

func (d *decoder) long() (int64, error) {
	n, size := binary.Varint(d.data[d.at:])
	switch {
	case size == 0:
		return 0, errShort
	case size < 0:
		return 0, errNumber
	}
	d.at += size
	return n, nil
}

func (d *decoder) take(size int64) ([]byte, error) {
	if uint64(size) > uint64(d.left()) {
		return nil, errShort
	}
	d.at += int(size)
	return d.data[d.at-int(size) : d.at], nil
}

// index reads a number below count.
func (d *decoder) index(count int) (int, error) {
	i, err := d.long()
	if err == nil && uint64(i) >= uint64(count) {
		err = tabular.Corrupt("a union or an enum has no choice number %d", i)
	}
	return int(i), err
}

// value adds the next value. It sees to the commonest itself, without a call: plain
// integers, text and bytes, also as the usual branch of a union.
func (d *decoder) value(n *node) error {
	data, at := d.data, d.at
	if n.usual != nil && at < len(data) && data[at] == n.usualMark {
		n, at = n.usual, at+1
		d.at = at
	}
	if !n.plain || at >= len(data) {
		return d.anyValue(n)
	}
	zigzag := uint64(data[at])
	if at++; zigzag >= 0x80 {
		zigzag &= 0x7f
		for shift, more := uint(7), true; more; shift, at = shift+7, at+1 {
			if at >= len(data) || shift == 63 {
				return d.anyValue(n)
			}
			zigzag, more = zigzag|uint64(data[at]&0x7f)<<(shift&63), data[at] >= 0x80
		}
	}
	switch number := int64(zigzag>>1) ^ -int64(zigzag&1); {
	case n.wire == wireBytes && uint64(number) <= uint64(len(data)-at):
		d.at = at + int(number)
		d.AddLent(n.Kind, record.Plain, record.Span{Start: uint32(at), End: uint32(d.at)})
	case n.wire == wireLong, n.wire == wireInt && number == int64(int32(number)):
		d.at = at
		d.AddInt(n.Tag, number)
	default:
		return d.anyValue(n)
	}
	return nil
}

func (d *decoder) anyValue(n *node) error {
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
