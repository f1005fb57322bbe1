package parquet

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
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

	rowsToTake  int // of the batch
	levelsTaken int
	more        bool // it has levels yet to be taken

	windowBuffer []byte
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
	return c.values.setPage(plain, encoding)
}

// portion is some of a leaf's levels, valid until the next is taken, and the size of their values.
type portion struct {
	definitions, repetitions []byte
	size                     int
}

// cost returns the bytes that the portion takes in a batch.
func (p portion) cost() int { return p.size + len(p.definitions) + len(p.repetitions) }

// begin starts on the leaf's share of a batch.
func (c *columnReader) begin(rows int) error {
	if c.rowsToTake, c.levelsTaken, c.more = rows, 0, true; c.leaf.max.repetition > 0 && c.repetitions[0] != 0 {
		return tabular.Corrupt("it starts in the middle of a row")
	}
	return nil
}

// take passes the share's next levels and their values. Call it while c.more: the last row may go on in the next window or page.
func (c *columnReader) take() (p portion, err error) {
	if err := c.need(); err != nil {
		return p, err
	}
	n := c.levelsOfRows()
	p.definitions, c.definitions = c.definitions[:n], c.definitions[n:]
	if c.more = false; c.leaf.max.repetition > 0 {
		p.repetitions, c.repetitions = c.repetitions[:n], c.repetitions[n:]
		c.more = len(c.definitions) == 0 && c.inChunk > 0
	}
	if !c.more && c.rowsToTake > 0 {
		return p, errMissingValues
	}
	if c.levelsTaken += n; c.levelsTaken > max(window, c.file.limits.MaxRecordSize()/(2*cellWeight)) {
		return p, c.file.limits.RecordTooLarge()
	}
	p.size, err = c.values.take(bytes.Count(p.definitions, []byte{c.leaf.max.definition}))
	return p, err
}

// measureRest returns the cost of the rest of the share, or some cost above most. It works on a copy of the reader.
func (c columnReader) measureRest(most int) (cost int, err error) {
	c.buffer, c.plain, c.windowBuffer = nil, nil, nil
	c.values.detach()
	for c.more && cost <= most {
		p, err := c.take()
		if err != nil {
			return 0, c.locate(err)
		}
		cost += p.cost()
	}
	return cost, nil
}

// levelsOfRows returns how many of the levels at hand belong to the rows to take, and deducts those that start in them.
func (c *columnReader) levelsOfRows() int {
	started := min(c.rowsToTake, c.rowsAtHand)
	c.rowsToTake, c.rowsAtHand = c.rowsToTake-started, c.rowsAtHand-started
	if c.leaf.max.repetition == 0 {
		return started
	}
	if c.rowsAtHand == 0 {
		return len(c.repetitions)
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
