package writable

import (
	"encoding/binary"
	"math"

	"github.com/hfmt/hfmt/record"
)

// hbaseCells are the cells of one row in an HBase export, up to the end of the bytes.
type hbaseCells struct {
	protobuf bool  // the form of HBase 0.96 and later
	names    shape // of a family or a qualifier
	data     shape // of a row key or a value
}

// hbaseResult returns the shape of HBase's Result, which has two forms under one name.
func hbaseResult(names, data shape) shape {
	form := func(name string, size *integer, protobuf bool) shape {
		cells := &sized{extent{length: size}, &hbaseCells{protobuf, names, data}}
		return new(fields).add("form", label(name)).add("cells", cells)
	}
	return &either{[]shape{form("protobuf", varintShape, true), form("0.94", intShape, false)}}
}

// cell holds views of one cell's parts.
type cell struct {
	row, family, qualifier, value, tags []byte
	timestamp, kind                     int64
}

var (
	cellFields = []string{"row", "family", "qualifier", "timestamp", "type", "value", "tags"}
	cellType   = &enum{ubyteShape, []string{"put", "delete", "delete_family_version", "delete_column", "delete_family"}, []int64{4, 8, 10, 12, 14}}
)

// The numbers of protobuf fields: of a Result, then of a Cell.
const (
	resultCell = 1

	cellRow       = 1
	cellFamily    = 2
	cellQualifier = 3
	cellTimestamp = 4
	cellKind      = 5
	cellValue     = 6
	cellTags      = 7
)

// Protobuf's wire types.
const (
	wireVarint = 0
	wireBytes  = 2
	wireBits   = 3
)

// timestampAndType is how many bytes end a 0.94 cell's key.
const timestampAndType = 9

func (s *hbaseCells) valueType() *record.Type {
	return record.ListOf(structType(cellFields, s.data, s.names, s.names, longShape, cellType, s.data, restShape))
}

func (s *hbaseCells) read(d *decoder) {
	ref, count := d.begin(record.List, record.Plain), 0
	for d.Len() > 0 {
		start := d.at
		var in Input
		var c cell
		if !s.protobuf {
			in.data = d.Bytes()
			c.readKeyValue(&in)
		} else if number, _, content := readProtobufField(&d.Input); number == resultCell {
			in.data = content
			c.readMessage(&in)
		} else {
			continue // a count or a flag
		}
		if in.expectEnd(); in.err != nil {
			d.failAt(start, "a cell is malformed: %v", in.fault())
		}
		s.add(d, &c)
		count++
	}
	d.end(ref, count)
}

func (c *cell) readKeyValue(in *Input) {
	keySize, valueSize := int64(in.Int32()), int64(in.Int32())
	keyEnd := int64(in.at) + keySize
	c.row = in.take(int64(in.Int16()))
	c.family = in.take(int64(in.Int8()))
	c.qualifier = in.take(keyEnd - timestampAndType - int64(in.at))
	c.timestamp, c.kind = in.Int64(), int64(in.unsigned(1))
	c.value = in.take(valueSize)
}

func readProtobufField(in *Input) (number uint64, n int64, content []byte) {
	start := in.at
	switch tag := in.uvarint(); tag & (1<<wireBits - 1) {
	case wireVarint:
		return tag >> wireBits, int64(in.uvarint()), nil
	case wireBytes:
		return tag >> wireBits, 0, in.take(int64(in.uvarint()))
	default:
		in.failAt(start, "HBase has no protobuf field with the tag %d", tag)
		return 0, 0, nil
	}
}

func (c *cell) readMessage(in *Input) {
	for in.Len() > 0 {
		switch number, n, content := readProtobufField(in); number {
		case cellRow:
			c.row = content
		case cellFamily:
			c.family = content
		case cellQualifier:
			c.qualifier = content
		case cellTimestamp:
			c.timestamp = n
		case cellKind:
			c.kind = n
		case cellValue:
			c.value = content
		case cellTags:
			c.tags = content
		}
	}
}

func (s *hbaseCells) add(d *decoder, c *cell) {
	part := func(name string, as shape, b []byte) {
		if d.name(name); as == restText {
			d.tree.AddBytes(record.String, record.Plain, b)
		} else {
			d.tree.AddBytes(record.Bytes, record.Plain, b)
		}
	}
	ref := d.begin(record.Struct, record.Plain)
	part("row", s.data, c.row)
	part("family", s.names, c.family)
	part("qualifier", s.names, c.qualifier)
	d.name("timestamp")
	d.tree.AddInt(record.Int64, c.timestamp)
	d.name("type")
	cellType.add(d, c.kind)
	if part("value", s.data, c.value); c.tags != nil {
		part("tags", restShape, c.tags)
	} else {
		d.name("tags")
		d.tree.AddNull()
	}
	d.end(ref, len(cellFields))
}

func (s *hbaseCells) write(e *encoder, v record.Value) {
	if e.length(v) == 0 {
		return
	}
	for item := range v.Elements() {
		source, start := e.fieldsOf(item, cellFields), len(e.buf)
		if s.protobuf {
			s.writeMessage(e, &source)
			endProtobufField(e, resultCell, start)
		} else {
			s.writeKeyValue(e, &source)
			extent{length: intShape}.measure(e, start)
		}
		source.finish(e)
	}
}

func (s *hbaseCells) writeKeyValue(e *encoder, source *fieldSource) {
	sizes := len(e.buf)
	e.Int64(0)
	key := len(e.buf)
	(&sized{extent{length: shortShape}, s.data}).write(e, source.next("row"))
	(&sized{extent{length: byteShape}, s.names}).write(e, source.next("family"))
	s.names.write(e, source.next("qualifier"))
	longShape.write(e, source.next("timestamp"))
	cellType.write(e, source.next("type"))
	value := len(e.buf)
	s.data.write(e, source.next("value"))
	if tags := source.next("tags"); tags.Kind() != record.Null && !e.lossy {
		e.refuse("a cell of HBase 0.94 has no tags")
	}
	binary.BigEndian.PutUint64(e.buf[sizes:], uint64(value-key)<<32|uint64(len(e.buf)-value)&math.MaxUint32)
}

func (s *hbaseCells) writeMessage(e *encoder, source *fieldSource) {
	part := func(number uint64, as shape, v record.Value) {
		start := len(e.buf)
		as.write(e, v)
		endProtobufField(e, number, start)
	}
	part(cellRow, s.data, source.next("row"))
	part(cellFamily, s.names, source.next("family"))
	part(cellQualifier, s.names, source.next("qualifier"))
	e.uvarint(cellTimestamp<<wireBits | wireVarint)
	varintShape.write(e, source.next("timestamp"))
	e.uvarint(cellKind<<wireBits | wireVarint)
	e.uvarint(uint64(cellType.numberOf(e, source.next("type"))))
	part(cellValue, s.data, source.next("value"))
	if tags := source.next("tags"); tags.Kind() != record.Null {
		part(cellTags, restShape, tags)
	}
}

// endProtobufField makes a field of the bytes written since start.
func endProtobufField(e *encoder, number uint64, start int) {
	end := len(e.buf)
	e.uvarint(number<<wireBits | wireBytes)
	e.uvarint(uint64(end - start))
	e.moveBack(end, start)
}
