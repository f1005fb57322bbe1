package pickle

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

const (
	// DefaultBatchSize is the batchSize of saveAsPickleFile.
	DefaultBatchSize = 10
	picklesPerRecord = 10
	// largeRecord ends a record before its tenth pickle, so that large values are not gathered in memory.
	largeRecord = 64 << 20
)

// WriterOptions tune a Writer. A nil pointer or the zero value writes as saveAsPickleFile does.
type WriterOptions struct {
	// BatchSize is the number of elements in a pickle. With 0 it is DefaultBatchSize,
	// and batches that come from a pickle file are copied as they are.
	BatchSize int
	// Lossy writes the nearest value that Python can load, where the exact one is refused.
	Lossy  bool
	Limits record.Limits
	// File sets compression and metadata. Spark reads compressed pickle files, though it writes none.
	File sequencefile.WriterOptions
}

// Check returns a record.ErrUsage for options that [NewWriter] would refuse.
func (o *WriterOptions) Check() error {
	if o.BatchSize < 0 {
		return record.Errorf(record.ErrUsage, "the batch size must be positive, not %d", o.BatchSize)
	}
	return o.File.Check()
}

// Writer writes a pickle file. It buffers, so Close it.
type Writer struct {
	file *sequencefile.Writer
	opts WriterOptions
	err  error

	value    []byte // the record that is being built
	pickles  int    // finished in it
	start    int    // of its open pickle
	elements int    // in that
	joiner   joiner

	tree  record.Tree // for Write
	chunk Chunk
	owned io.Closer
}

// NewWriter starts a pickle file. Closing the Writer does not close w.
func NewWriter(w io.Writer, opts *WriterOptions) (*Writer, error) {
	opts = cmp.Or(opts, &WriterOptions{})
	if err := opts.Check(); err != nil {
		return nil, err
	}
	file, err := sequencefile.NewWriter(w, keyClass, valueClass, &opts.File)
	if err != nil {
		return nil, err
	}
	return &Writer{file: file, opts: *opts}, nil
}

// Create starts a pickle file at path, replacing any that is there.
func Create(path string, opts *WriterOptions) (*Writer, error) {
	opts = cmp.Or(opts, &WriterOptions{})
	if err := opts.Check(); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	w, err := NewWriter(file, opts)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w.owned = file
	return w, nil
}

// Write adds one element, which may be anything that [Marshal] takes. A value that is refused leaves the Writer usable.
func (w *Writer) Write(element any) error {
	w.tree.Reset(nil)
	ref, err := addAny(&w.tree, element)
	if err != nil {
		return err
	}
	w.chunk.reset(&w.opts)
	if err := w.chunk.add(record.Record{Value: w.tree.Value(ref)}); err != nil {
		return err
	}
	return w.WriteChunk(&w.chunk)
}

// WritePair adds the tuple of a key and its value.
func (w *Writer) WritePair(key, value any) error { return w.Write(types.Tuple{key, value}) }

// WriteChunk adds a chunk's records. Pickles are filled across chunks.
func (w *Writer) WriteChunk(c *Chunk) error {
	if c.stored != nil {
		w.flush()
		if w.err == nil {
			w.err = w.file.WriteBatch(c.stored)
		}
		return w.err
	}
	batchSize := cmp.Or(w.opts.BatchSize, DefaultBatchSize)
	start, shareable := 0, c.code.shareable
	for ends := c.ends; len(ends) > 0 && w.err == nil; {
		if w.elements == 0 {
			w.beginPickle()
		}
		count := min(len(ends), batchSize-w.elements)
		w.value, shareable = w.joiner.append(w.value, c.code.buf, start, ends[count-1], shareable)
		start, ends = ends[count-1], ends[count:]
		if w.elements += count; w.elements == batchSize || len(w.value) > w.opts.Limits.MaxRecordSize()/4 {
			w.endPickle()
		}
		if w.pickles == picklesPerRecord || w.elements == 0 && len(w.value) > largeRecord {
			w.flush()
		}
	}
	return w.err
}

func (w *Writer) beginPickle() {
	const length = "\x00\x00\x00\x00" // set when it is known
	if w.pickles == 0 {
		w.value = append(w.value[:0], length+arrayStart+length+firstStart+length...)
	} else {
		w.value = append(w.value, laterStart+length...)
	}
	w.start = len(w.value)
	w.value = append(w.joiner.begin(w.value), opEmptyList, opMark)
}

func (w *Writer) endPickle() {
	w.value = append(w.value, opAppends, opStop)
	binary.BigEndian.PutUint32(w.value[w.start-lengthSize:], uint32(len(w.value)-w.start))
	w.pickles, w.elements = w.pickles+1, 0
}

// flush writes the record that is being built, if there is one.
func (w *Writer) flush() {
	if w.elements > 0 {
		w.endPickle()
	}
	if w.pickles == 0 || w.err != nil {
		return
	}
	if len(w.value) > math.MaxInt32 {
		w.err = record.Errorf(record.ErrLimit, "a record of %d bytes is more than Java can read; lower the batch size", len(w.value))
		return
	}
	binary.BigEndian.PutUint32(w.value, uint32(len(w.value)-lengthSize))
	binary.BigEndian.PutUint32(w.value[lengthSize+len(arrayStart):], uint32(w.pickles))
	w.pickles, w.err = 0, w.file.Write(nil, w.value)
}

// Close writes what is buffered. It closes the file if [Create] opened it.
func (w *Writer) Close() error {
	w.flush()
	err := cmp.Or(w.err, w.file.Close())
	if w.owned != nil {
		err, w.owned = cmp.Or(err, w.owned.Close()), nil
	}
	w.err = cmp.Or(w.err, err, fs.ErrClosed)
	return err
}
