package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/record"
)

const (
	headerRoom  = 128
	largePage   = 4 << 20               // not worth copying, nor its buffer keeping
	largestPage = math.MaxInt32 / 4 * 3 // leaves room for a codec to make it grow
)

// page is one that is ready to be written, and the memory that made it.
type page struct {
	header    format.PageHeader
	stored    []byte // the header and the compressed page; nil: there is none
	plainSize int    // of the same, before compression
	bounds    bounds

	levels, runs, buffer []byte
}

// setRows makes a data page, and leaves rows spoiled. Any indexes stand for their values.
func (p *page) setRows(l *leaf, rows *column, indexes []int32, compress func(dst, src []byte) []byte) error {
	header := format.DataPageHeader{NumValues: int32(len(rows.definitions)), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	header.Statistics.NullCount = int64(len(rows.definitions) - bytes.Count(rows.definitions, []byte{l.max.definition}))
	p.levels, p.bounds = p.levels[:0], bounds{}
	if l.max.repetition > 0 {
		p.appendLevels(rows.repetitions, l.max.repetition)
	}
	p.appendLevels(rows.definitions, l.max.definition)
	if len(indexes) > 0 {
		header.Encoding = format.RLEDictionary
		p.runs, _ = new(rle.DictionaryEncoding).EncodeInt32(p.runs[:0], indexes) // it picks a width that fits
		rows.body = append(rows.body[:levelRoom], p.runs...)
	} else if p.bounds = boundsOf(l, rows.values(), rows.late); l.physical == format.Boolean {
		rows.body = rows.body[:levelRoom+packBooleans(rows.values())]
	}
	p.header = format.PageHeader{}
	p.header.DataPageHeader.Set(header)
	start := max(0, levelRoom-len(p.levels))
	rows.body = slices.Replace(rows.body, start, levelRoom, p.levels...)
	if compress == nil && start >= headerRoom { // the rows' memory becomes the page's
		p.buffer, rows.body = rows.body, p.buffer
		return p.addHeader(l, start, len(p.buffer)-start)
	}
	return p.store(l, rows.body[start:], compress)
}

func (p *page) setDictionary(d *dictionary, compress func(dst, src []byte) []byte) error {
	p.header, p.bounds = format.PageHeader{Type: format.DictionaryPage}, boundsOf(d.leaf, d.data, 0)
	p.header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(d.len())})
	return p.store(d.leaf, d.data, compress)
}

// takeFrom leaves behind the room that compressing needed, which is several times the result.
func (p *page) takeFrom(made *page) {
	p.header, p.plainSize, p.bounds = made.header, made.plainSize, made.bounds
	if len(made.stored) > largePage {
		p.stored, made.stored, made.buffer = made.stored, nil, nil
	} else {
		p.buffer = append(grow.Untouched(p.buffer[:0], len(made.stored)), made.stored...)
		p.stored = p.buffer
	}
}

func (p *page) appendLevels(levels []byte, most uint8) {
	encoding := rle.Encoding{BitWidth: bits.Len8(most)}
	p.runs, _ = encoding.EncodeLevels(p.runs[:0], levels) // it fails only for widths beyond 8
	p.levels = append(binary.LittleEndian.AppendUint32(p.levels, uint32(len(p.runs))), p.runs...)
}

// packBooleans turns bytes into bits, in place, and returns how many bytes those take.
func packBooleans(values []byte) int {
	for i, value := range values {
		if i%8 == 0 {
			values[i/8] = 0
		}
		values[i/8] |= value << (i % 8)
	}
	return (len(values) + 7) / 8
}

// store compresses a page, or with no compress copies it.
func (p *page) store(l *leaf, plain []byte, compress func(dst, src []byte) []byte) error {
	worstCase := headerRoom + len(plain) + len(plain)/6 + 128 // Snappy's, which is the worst
	if p.buffer = grow.Untouched(p.buffer[:0], worstCase)[:headerRoom]; compress == nil {
		p.buffer = append(p.buffer, plain...)
	} else if len(plain) <= largestPage {
		p.buffer = compress(p.buffer, plain)
	}
	return p.addHeader(l, headerRoom, len(plain))
}

// addHeader puts the header before the page's body, which is the buffer from start on.
func (p *page) addHeader(l *leaf, start, plainSize int) error {
	if plainSize > largestPage {
		return record.InField(l.name(), record.Errorf(record.ErrLimit, "a value is too large for a Parquet page; write a sequencefile or avro"))
	}
	body := p.buffer[start:]
	p.header.UncompressedPageSize, p.header.CompressedPageSize = int32(plainSize), int32(len(body))
	p.header.CRC = int32(crc32.ChecksumIEEE(body))
	header, err := marshal(&p.header)
	p.stored, p.plainSize = p.buffer[start-len(header):], len(header)+plainSize
	copy(p.stored, header)
	return err
}
