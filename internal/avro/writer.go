package avro

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// DefaultBlockSize is how many bytes of records are compressed together.
const DefaultBlockSize = 128 << 10

// WriterOptions tunes the writing of files. It must have a Codec.
type WriterOptions struct {
	Codec     tabular.Compression // one of [Compressions]
	BlockSize int                 // 0: DefaultBlockSize
	Metadata  map[string]string
	Sync      [syncSize]byte // zero: random
	Lossy     bool
}

// Target writes any number of files that share a schema.
type Target struct {
	WriterOptions
	*layout
	schema       *record.Schema
	header       []byte
	blockRecords int
}

// NewTarget checks that Avro can hold the schema, which must not be Open. One that came from Avro is kept as it was.
func NewTarget(schema *record.Schema, opts WriterOptions) (_ *Target, err error) {
	opts.BlockSize = cmp.Or(opts.BlockSize, DefaultBlockSize)
	if opts.Sync == [syncSize]byte{} {
		_, _ = rand.Read(opts.Sync[:]) // it never fails
	}
	t, text := &Target{WriterOptions: opts, schema: schema}, schema.Avro
	if text == "" {
		if err := tabular.CheckColumns(schema.Columns()); err != nil {
			return nil, err
		}
		if text, err = describe(schema.Columns()); err != nil {
			return nil, err
		}
	}
	if t.layout, err = parseLayout(text, tabular.Calendar{}, record.Limits{}); err != nil {
		return nil, err
	}
	t.blockRecords = int(t.mostRecords()) * max(1, t.BlockSize/DefaultBlockSize)
	t.header, err = t.newHeader(text)
	return t, err
}

func (t *Target) newHeader(schema string) ([]byte, error) {
	entries := []string{schemaKey, schema, codecKey, storedName(t.Codec)}
	for _, key := range slices.Sorted(maps.Keys(t.Metadata)) {
		if strings.HasPrefix(key, "avro.") {
			return nil, record.Errorf(record.ErrUsage, "Avro reserves the metadata key %q", key)
		}
		entries = append(entries, key, t.Metadata[key])
	}
	header := binary.AppendVarint([]byte(Magic), int64(len(entries)/2))
	for _, text := range entries {
		header = append(binary.AppendVarint(header, int64(len(text))), text...)
	}
	return append(append(header, 0), t.Sync[:]...), nil
}

// fills reports whether the records, taken so many times, would fill a block.
func (t *Target) fills(records []byte, count, times int) bool {
	return times*len(records) >= t.BlockSize || times*count >= t.blockRecords
}

// appendBlock compresses the records past room for the two numbers before them, and then closes the gap.
func (t *Target) appendBlock(dst []byte, count int, records []byte) []byte {
	const room = 2 * binary.MaxVarintLen64
	start := len(dst)
	dst = t.Codec.Compress(append(dst, make([]byte, room)...), records)
	stored := dst[start+room:]
	dst = binary.AppendVarint(binary.AppendVarint(dst[:start], int64(count)), int64(len(stored)))
	return append(append(dst, stored...), t.Sync[:]...)
}

// Writer writes one file.
type Writer struct {
	*Target
	out   io.Writer
	plain []byte // the small rests of batches
	count int
}

// NewWriter starts a file. Closing the Writer does not close out.
func (t *Target) NewWriter(out io.Writer) (*Writer, error) {
	_, err := out.Write(t.header)
	return &Writer{Target: t, out: out}, err
}

// Write adds the encoder's records.
func (w *Writer) Write(e *Encoder) error {
	if len(e.blocks) > 0 {
		if err := w.flush(); err != nil {
			return err
		}
		if _, err := w.out.Write(e.blocks); err != nil {
			return err
		}
	}
	if w.plain, w.count = append(w.plain, e.plain...), w.count+e.count; !w.fills(w.plain, w.count, 1) {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if w.count == 0 {
		return nil
	}
	_, err := w.out.Write(w.appendBlock(nil, w.count, w.plain))
	w.plain, w.count = w.plain[:0], 0
	return err
}

// Close writes the last block.
func (w *Writer) Close() error { return w.flush() }
