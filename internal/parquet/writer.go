package parquet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/ordered"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// DefaultRowGroupSize bounds the compressed bytes of a row group, all of which wait in memory.
const DefaultRowGroupSize = 8 << 20

// createdBy has the form that parquet-java must parse before it trusts a string column's statistics.
const createdBy = "hfmt version 1 (build hfmt)"

// WriterOptions tunes the writing of files. The zero value writes them uncompressed.
type WriterOptions struct {
	Codec        int // an index into [Compressions]
	RowGroupSize int // 0: DefaultRowGroupSize
	Metadata     map[string]string
	Lossy        bool
	Jobs         int // pages encoded at once. The output does not depend on it.
}

// Target writes any number of files that share a schema.
type Target struct {
	WriterOptions
	*layout
	schema    *record.Schema
	flat      []format.SchemaElement
	compress  func(dst, src []byte) []byte // nil: pages are stored plain
	pageSize  int
	spare     chan *Writer // closed ones, whose buffers the next files reuse
	shredders sync.Pool
}

// NewTarget checks that Parquet can hold the schema, which must not be Open.
func NewTarget(schema *record.Schema, opts WriterOptions) (_ *Target, err error) {
	const forAllColumns, least, most = 4 << 20, 16 << 10, 256 << 10
	opts.RowGroupSize = cmp.Or(opts.RowGroupSize, DefaultRowGroupSize)
	t := &Target{WriterOptions: opts, schema: schema, spare: make(chan *Writer, opts.Jobs+1)}
	if opts.Codec != int(format.Uncompressed) {
		t.compress = Compressions()[opts.Codec].Compress
	}
	if err := tabular.CheckColumns(schema.Columns()); err != nil {
		return nil, err
	}
	if t.flat, err = describeGroup(nil, format.SchemaElement{Name: "schema"}, schema.Columns()); err != nil {
		return nil, err
	}
	if t.layout, err = parseLayout(t.flat, nil, false); err != nil {
		return nil, err
	}
	t.pageSize = min(max(forAllColumns/len(t.leaves), least), most)
	t.shredders.New = func() any { return newShredder(t) }
	return t, nil
}

// Writer writes one file.
type Writer struct {
	*Target
	out    *bufio.Writer
	offset int64
	footer format.FileMetaData
	queue  *ordered.Queue[pageJob]

	// The row group that is being gathered.
	chunks      []chunk
	arena       arena
	rows        int64
	raw, stored int // bytes taken, and bytes of finished pages
	checkAt     int // the raw size at which it may be full
}

// NewWriter starts a file. Closing the Writer does not close w.
func (t *Target) NewWriter(out io.Writer) *Writer {
	var w *Writer
	select {
	case w = <-t.spare:
	default:
		w = &Writer{Target: t, out: bufio.NewWriterSize(nil, 64<<10), chunks: make([]chunk, len(t.leaves))}
		w.queue = ordered.New(t.Jobs, w.encodePage, w.finishPage)
	}
	w.out.Reset(out)
	w.offset, w.footer = 0, format.FileMetaData{Version: 1, Schema: t.flat, CreatedBy: createdBy, RowGroups: []format.RowGroup{}}
	w.startGroup()
	w.put([]byte(Magic))
	return w
}

// put leaves an error for Flush to return.
func (w *Writer) put(pieces ...[]byte) {
	for _, piece := range pieces {
		_, _ = w.out.Write(piece)
		w.offset += int64(len(piece))
	}
}

func (w *Writer) startGroup() {
	w.arena.reset()
	w.rows, w.raw, w.stored, w.checkAt = 0, 0, 0, w.RowGroupSize
	for i := range w.chunks {
		w.chunks[i].reset(w.leaves[i])
	}
}

// Write adds the encoder's rows, which it uses up.
func (w *Writer) Write(e *Encoder) error {
	w.rows += int64(e.rows)
	for i := range w.chunks {
		var err error
		if p := &e.pages[i]; p.stored != nil {
			err = w.addPage(&w.chunks[i], p)
		} else {
			err = w.addRows(&w.chunks[i], &e.columns[i])
		}
		if err != nil {
			return err
		}
	}
	if w.raw < w.checkAt {
		return nil
	}
	// Waiting for the pages at work keeps the row groups the same on any number of cores.
	const largestRatio = 16
	if err := w.queue.Flush(); err != nil {
		return err
	}
	if room := w.RowGroupSize - w.stored; room > w.RowGroupSize/4 && w.raw/largestRatio < w.RowGroupSize {
		w.checkAt = w.raw + room
		return nil
	}
	return w.endGroup()
}

func (w *Writer) endGroup() error {
	for i := range w.chunks {
		if err := w.submitPending(&w.chunks[i]); err != nil {
			return err
		}
		if err := w.submit(&w.chunks[i]); err != nil { // its dictionary
			return err
		}
	}
	if err := w.queue.Flush(); err != nil {
		return err
	}
	group := format.RowGroup{NumRows: w.rows, FileOffset: w.offset}
	group.Ordinal = int16(min(len(w.footer.RowGroups), math.MaxInt16)) // only encryption needs it, but the library always writes one
	for i := range w.chunks {
		described := w.putChunk(&w.chunks[i])
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: described})
		group.TotalByteSize += described.TotalUncompressedSize
	}
	group.TotalCompressedSize = w.offset - group.FileOffset
	w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, group), w.footer.NumRows+w.rows
	w.startGroup()
	return w.out.Flush()
}

func (w *Writer) putChunk(c *chunk) format.ColumnMetaData {
	described := format.ColumnMetaData{
		Type: c.leaf.physical, PathInSchema: c.leaf.path, Codec: format.CompressionCodec(w.Codec),
		Encoding:  []format.Encoding{format.Plain, format.RLE},
		NumValues: c.levels, TotalUncompressedSize: c.plainSize, Statistics: c.bounds.statistics(c.leaf, c.nulls),
	}
	start := w.offset
	if c.dictionaryPage != nil {
		described.DictionaryPageOffset, described.Encoding = start, append(described.Encoding, format.RLEDictionary)
		w.put(c.dictionaryPage...)
	}
	described.DataPageOffset = w.offset
	w.put(c.pages...)
	described.TotalCompressedSize = w.offset - start
	return described
}

// Close writes the last row group and the footer. The Writer must not be used again.
func (w *Writer) Close() error {
	if w.rows > 0 {
		if err := w.endGroup(); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(w.Metadata)) {
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, format.KeyValue{Key: key, Value: w.Metadata[key]})
	}
	w.footer.ColumnOrders = slices.Repeat([]format.ColumnOrder{{Value: &format.TypeDefinedOrder{}}}, len(w.leaves))
	footer, err := marshal(&w.footer)
	if err != nil {
		return err
	}
	w.put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), Magic...))
	if err := w.out.Flush(); err != nil {
		return err
	}
	select {
	case w.spare <- w:
	default:
	}
	return nil
}
