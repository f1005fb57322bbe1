package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// window is how many of a page's levels are decoded at a time, since a few bytes can spell any number of them.
const window = 32 << 10

var (
	errMissingValues = tabular.Corrupt("it has fewer values than it should")
	errExtraValues   = tabular.Corrupt("it has more values than its row group has rows")
)

// columnReader hands out a column chunk's levels and values, a number of rows at a time.
type columnReader struct {
	pageReader
	inChunk, inPage int64 // levels that are not yet decoded

	repetitionRuns, definitionRuns runs
	values                         valueReader

	repetitions, definitions []byte // decoded, and not yet handed out
	rowsAtHand               int    // that start in them
	rowWeight                int    // about how many bytes each takes

	windowBuffer     []byte
	taken, takenReps []byte
}

func (c *columnReader) start(f *File, l *leaf, chunk *format.ColumnMetaData) error {
	c.inChunk, c.inPage, c.definitions, c.repetitions = chunk.NumValues, 0, nil, nil
	c.values.start(l, f.limits)
	return c.pageReader.start(f, l, chunk)
}

func (c *columnReader) finished() bool { return c.inChunk == 0 && len(c.definitions) == 0 }

// need makes sure that some levels are at hand.
func (c *columnReader) need() error {
	if len(c.definitions) > 0 {
		return nil
	}
	if c.inChunk == 0 {
		return errMissingValues
	}
	for c.inPage == 0 {
		if err := c.nextPage(); err != nil {
			return err
		}
	}
	n := int(min(c.inPage, window))
	c.windowBuffer = slices.Grow(c.windowBuffer[:0], 2*n)[:2*n]
	c.definitions, c.repetitions = c.windowBuffer[:n], c.windowBuffer[n:]
	if !readRuns(&c.definitionRuns, c.definitions) || !readRuns(&c.repetitionRuns, c.repetitions) {
		return tabular.Corrupt("a page's levels are corrupt")
	}
	c.rowsAtHand = bytes.Count(c.repetitions, []byte{0})
	c.rowWeight = (cellWeight + c.values.weight(c.inPage)) * n / max(1, c.rowsAtHand)
	c.inPage, c.inChunk = c.inPage-int64(n), c.inChunk-int64(n)
	return nil
}

func (c *columnReader) nextPage() error {
	var header format.PageHeader
	stored, err := c.next(&header)
	size := int(header.UncompressedPageSize)
	switch {
	case err != nil:
		return err
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return c.startPage(&header.DataPageHeader.V, stored, size)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return c.startPageV2(&header.DataPageHeaderV2.V, stored, size)
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		plain, err := c.expand(stored, size)
		if err != nil {
			return err
		}
		return c.values.setDictionary(plain, int(header.DictionaryPageHeader.V.NumValues))
	case header.Type == format.IndexPage && header.IndexPageHeader.Valid:
		return nil
	default:
		return tabular.Corrupt("a page's type is invalid")
	}
}

func (c *columnReader) startPage(header *format.DataPageHeader, stored []byte, size int) error {
	plain, err := c.expand(stored, size)
	if err == nil {
		c.repetitionRuns, plain, err = cutLevels(plain, c.leaf.max.repetition, header.RepetitionLevelEncoding, header.NumValues)
	}
	if err == nil {
		c.definitionRuns, plain, err = cutLevels(plain, c.leaf.max.definition, header.DefinitionLevelEncoding, header.NumValues)
	}
	if err != nil {
		return err
	}
	return c.startValues(plain, header.Encoding, header.NumValues)
}

func cutLevels(page []byte, most uint8, encoding format.Encoding, count int32) (levels runs, rest []byte, err error) {
	width := bits.Len8(most)
	if most == 0 {
		return levelRuns(nil, 0), page, nil
	}
	if size := (int64(count)*int64(width) + 7) / 8; encoding == format.BitPacked && count >= 0 && size <= int64(len(page)) {
		return oldPackedRuns(page[:size], width), page[size:], nil
	}
	size := sizeWithLength(page)
	if encoding != format.RLE || size < 0 {
		return runs{}, nil, tabular.Corrupt("a page's levels are corrupt")
	}
	return levelRuns(page[lengthSize:size], most), page[size:], nil
}

func (c *columnReader) startPageV2(header *format.DataPageHeaderV2, stored []byte, size int) (err error) {
	split, end := int(header.RepetitionLevelsByteLength), int(header.RepetitionLevelsByteLength)+int(header.DefinitionLevelsByteLength)
	if split < 0 || end < split || end > min(len(stored), size) {
		return tabular.Corrupt("a page's levels are corrupt")
	}
	c.repetitionRuns, c.definitionRuns = levelRuns(stored[:split], c.leaf.max.repetition), levelRuns(stored[split:end], c.leaf.max.definition)
	plain := stored[end:]
	if header.IsCompressed.V || !header.IsCompressed.Valid {
		if plain, err = c.expand(plain, size-end); err != nil {
			return err
		}
	}
	return c.startValues(plain, header.Encoding, header.NumValues)
}

func (c *columnReader) startValues(plain []byte, encoding format.Encoding, count int32) error {
	if c.inPage = int64(count); count < 0 || c.inPage > c.inChunk {
		return tabular.Corrupt("a page has more values than its column")
	}
	return c.values.setPage(plain, encoding, int(count))
}

// appendRows appends the leaf's share of a batch; see [Reader].
func (c *columnReader) appendRows(dst []byte, rows int) (_ []byte, err error) {
	if c.leaf.max.repetition > 0 && c.repetitions[0] != 0 {
		return dst, tabular.Corrupt("it starts in the middle of a row")
	}
	head := len(dst)
	dst = append(dst, make([]byte, 2*lengthSize)...)
	c.taken, c.takenReps = c.taken[:0], c.takenReps[:0]
	// The last row may go on in the next window or page.
	for more := true; more; {
		n := c.levelsOf(&rows)
		present := bytes.Count(c.definitions[:n], []byte{c.leaf.max.definition})
		if dst, err = c.values.appendNext(dst, present); err != nil {
			return dst, err
		}
		c.taken, c.definitions = append(c.taken, c.definitions[:n]...), c.definitions[n:]
		if more = false; c.leaf.max.repetition > 0 {
			c.takenReps, c.repetitions = append(c.takenReps, c.repetitions[:n]...), c.repetitions[n:]
			more = len(c.definitions) == 0 && c.inChunk > 0
		}
		if more {
			err = c.need()
		}
		if err == nil && len(c.taken) > window && len(c.taken) > c.file.limits.MaxRecordSize()/(2*cellWeight) {
			err = c.file.limits.RecordTooLarge()
		}
		if err != nil {
			return dst, err
		}
	}
	if rows > 0 {
		return dst, errMissingValues
	}
	binary.LittleEndian.PutUint32(dst[head:], uint32(len(dst)-head-2*lengthSize))
	binary.LittleEndian.PutUint32(dst[head+lengthSize:], uint32(len(c.taken)))
	if dst = append(append(dst, c.taken...), c.takenReps...); len(dst) > math.MaxInt32 {
		return dst, record.Errorf(record.ErrLimit, "a row is larger than 2 GB")
	}
	return dst, nil
}

// levelsOf returns how many of the levels at hand belong to the next rows, and deducts those that start in them.
func (c *columnReader) levelsOf(rows *int) int {
	started := min(*rows, c.rowsAtHand)
	*rows, c.rowsAtHand = *rows-started, c.rowsAtHand-started
	if c.leaf.max.repetition == 0 {
		return started
	}
	for i, level := range c.repetitions {
		if level == 0 {
			if started--; started < 0 {
				return i
			}
		}
	}
	return len(c.repetitions)
}
