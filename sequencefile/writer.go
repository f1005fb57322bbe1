package sequencefile

import (
	"cmp"
	"crypto/rand"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/ordered"
	"github.com/hfmt/hfmt/record"
)

// Hadoop's defaults, which are also those of [WriterOptions].
const (
	DefaultBlockSize    = 1_000_000
	DefaultSyncInterval = 102_400
)

// hugeValue is the size from which a value is compressed where it lies, in a job of its own that uses every core.
const hugeValue = 4 << 20

// WriterOptions tune a Writer. A nil pointer or the zero value writes an uncompressed file.
type WriterOptions struct {
	// Codec is nil for none, or for zlib if Compression asks for one. Lzop
	// becomes LZO, since Hadoop cannot read lzop's container inside a SequenceFile.
	Codec       *codec.Codec
	Compression Compression // empty: blocks if there is a Codec
	Metadata    map[string]string

	BlockSize    int      // bytes of keys and values gathered for a block; 0: DefaultBlockSize
	SyncInterval int      // bytes between marks, where there are no blocks; 0: DefaultSyncInterval
	Sync         [16]byte // zero: random; set it for repeatable output
	// Concurrency is how many goroutines may compress at once; below 2, only the
	// caller's does. The bytes written do not depend on it.
	Concurrency int
}

// Writer writes records that are serialized already. It buffers, so Close it. Errors stick.
type Writer struct {
	header Header
	out    output
	closer io.Closer

	codec   *codec.Codec
	jobs    *ordered.Queue[job] // nil without compression
	jobSize int
	huge    *codec.Writer // for one value at a time that is worth every core
}

// NewWriter starts a SequenceFile whose keys and values are of the named Java classes.
func NewWriter(w io.Writer, keyClass, valueClass string, opts *WriterOptions) (*Writer, error) {
	settled, err := opts.settle()
	if err != nil {
		return nil, err
	}
	for _, class := range []string{keyClass, valueClass} {
		if class == "" || len(class) > math.MaxUint16 {
			return nil, record.Errorf(record.ErrUsage, "a SequenceFile needs the names of its key class and value class")
		}
	}
	if settled.Codec.Name() == codec.Lzop.Name() {
		settled.Codec = codec.LZO
	}
	h := Header{
		Version: latestVersion, KeyClass: keyClass, ValueClass: valueClass,
		Compression: settled.Compression, Codec: settled.Codec.Class(),
		Metadata: maps.Clone(settled.Metadata), Sync: settled.Sync,
	}
	if h.Sync == [16]byte{} {
		_, _ = rand.Read(h.Sync[:]) // it never fails
	}
	head := h.appendTo(nil)
	h.Size = int64(len(head))
	writer := newWriter(w, h, settled)
	writer.out.buf = head
	return writer, nil
}

// Check returns the error that a constructor would give for these options.
func (o *WriterOptions) Check() error {
	_, err := o.settle()
	return err
}

// settle checks the options, and returns a copy with the defaults filled in.
func (o *WriterOptions) settle() (s WriterOptions, err error) {
	if o != nil {
		s = *o
	}
	if s.BlockSize < 0 || s.BlockSize > record.DefaultMaxBlockSize/2 || s.SyncInterval < 0 {
		return s, record.Errorf(record.ErrUsage, "a block size must be from 1 byte to 512 MiB, and a sync interval positive")
	}
	s.BlockSize, s.SyncInterval = cmp.Or(s.BlockSize, DefaultBlockSize), cmp.Or(s.SyncInterval, DefaultSyncInterval)
	switch s.Compression {
	case "":
		if s.Compression = BlockCompression; s.Codec == nil {
			s.Compression = NoCompression
		}
	case NoCompression:
		if s.Codec != nil {
			err = record.Errorf(record.ErrUsage, "the codec %s contradicts the compression none", s.Codec.Name())
		}
	case RecordCompression, BlockCompression:
		s.Codec = cmp.Or(s.Codec, codec.Deflate)
	default:
		err = record.Errorf(record.ErrUsage, "unknown compression %q; there are: none, record, block", s.Compression)
	}
	return s, err
}

func newWriter(dst io.Writer, h Header, opts WriterOptions) *Writer {
	interval := int64(opts.SyncInterval)
	w := &Writer{header: h, codec: opts.Codec, out: output{w: dst, mark: h.Mark(), interval: interval, markDue: interval}}
	w.huge = opts.Codec.NewWriter(nil, codec.WriterOptions{Concurrency: opts.Concurrency})
	switch h.Compression {
	case RecordCompression:
		w.jobs, w.jobSize = ordered.New(opts.Concurrency, w.compressRecords, w.putRecords), record.BatchSize
	case BlockCompression:
		w.jobs, w.jobSize = ordered.New(opts.Concurrency, w.compressBlock, w.putBlock), opts.BlockSize
	}
	return w
}

// Header returns the file's header. Do not change its Metadata.
func (w *Writer) Header() Header { return w.header }

// Write adds a record, and keeps none of its memory. The key and the value must
// be serialized as their classes require: a Text, for one, starts with its length.
func (w *Writer) Write(key, value []byte) error {
	switch {
	case w.out.err != nil:
	case w.jobs == nil:
		w.out.putRecord(slices.Clip(key), slices.Clip(value)) // what lies beyond them may be another goroutine's
	case len(key)+len(value) >= hugeValue:
		w.writeHuge(key, value)
	default:
		j := w.jobs.Job()
		if j.add(key, value); j.full(w.jobSize) {
			w.submit()
		}
	}
	return w.out.err
}

// WriteBatch adds the stored bytes of a batch's records, as Write does. A batch without Keys has empty ones.
func (w *Writer) WriteBatch(b *record.Batch) error {
	if len(b.Keys) == 0 || len(b.Data) >= hugeValue {
		return writeEach(b, w.Write)
	}
	for at := 0; at < len(b.Values) && w.out.err == nil; {
		if w.jobs == nil {
			w.out.putRecord(b.Key(at), b.Value(at))
			at++
			continue
		}
		j := w.jobs.Job()
		if at += j.addRun(b.Data, b.Keys[at:], b.Values[at:], w.jobSize); j.full(w.jobSize) {
			w.submit()
		}
	}
	return w.out.err
}

func writeEach(b *record.Batch, write func(key, value []byte) error) error {
	var key []byte
	for i := range b.Values {
		if len(b.Keys) > 0 {
			key = b.Key(i)
		}
		if err := write(key, b.Value(i)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writeHuge(key, value []byte) {
	if size := len(key) + len(value); size > maxSize {
		w.out.fail(errTooLarge(size))
		return
	}
	w.submit()
	j := w.jobs.Job()
	j.addSizes(key, value)
	j.sections[values] = value
	w.submit()
	w.jobs.Wait() // the result is written while the next value is compressed
	j.sections[values] = nil
}

// submit ends the block or the run of records that is being gathered.
func (w *Writer) submit() {
	if w.jobs.Job().count > 0 {
		w.out.fail(w.jobs.Submit())
	}
}

// drain waits until every record is in the output's buffer or beyond.
func (w *Writer) drain() {
	if w.jobs != nil {
		w.submit()
		w.out.fail(w.jobs.Flush())
	}
}

// Sync makes sure that a mark comes before the next record, so that a split can
// start there. Under block compression, it ends the block.
func (w *Writer) Sync() error {
	if w.drain(); w.header.Compression != BlockCompression {
		w.out.putMark()
	}
	return w.out.err
}

// Flush passes every record so far to the underlying writer, which then has a
// whole file. Under block compression, it ends the block.
func (w *Writer) Flush() error {
	w.drain()
	w.out.flush()
	return w.out.err
}

// Close flushes. It closes the underlying writer only if this package opened it.
func (w *Writer) Close() error {
	if is(w.out.err, fs.ErrClosed) {
		return nil
	}
	err := w.Flush()
	if closer := w.closer; closer != nil {
		w.closer = nil
		err = cmp.Or(err, closer.Close())
	}
	w.out.err = cmp.Or(err, fs.ErrClosed)
	return err
}
