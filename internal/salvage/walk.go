package salvage

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

var errZeroed = record.Errorf(record.ErrCorrupt, "the file has zero bytes where a record should start")

// walker goes through one SequenceFile, a sync run at a time, and sorts its bytes into kept and lost.
// Its offsets count from that file's header, which in joined files is not at 0.
type walker struct {
	view
	file     *sequencefile.File
	header   sequencefile.Header
	mark     [20]byte
	limits   record.Limits
	encoding record.Encoding // shows whether a record is well formed
	known    bool            // it does so for both the key and the value
	bad      []Range         // by the sidecar, in order

	kept    []stretch
	records int64
	lose    func(start, end int64, cause error)

	batch    record.Batch
	nextMark Range // no mark starts from Start up to End, where one does or the file ends
	plain    Range // holds no header
	chains   chains
}

// stretch is a range of whole, trusted records, perhaps with a mark restored at its start.
type stretch struct {
	Range
	restored bool
}

// run is the outcome of reading from some place to the next mark.
type run struct {
	stretch
	records int64
	// The last record or block that was read, and how many records it has.
	last, inLast int64

	fault int64
	cause error // nil: the run is whole
	clear int64 // nothing before this can be trusted again
}

// checksummed reports whether a codec's streams prove their own content.
func checksummed(h sequencefile.Header) bool {
	c, _ := codec.Lookup(h.Codec)
	return slices.Contains([]string{"deflate", "gzip", "bzip2"}, c.Name())
}

// walk returns where another SequenceFile starts, or the size.
func (w *walker) walk(ctx context.Context) (int64, error) {
	next := stretch{Range: Range{Start: w.header.Size}}
	for next.Start < w.size {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		r := w.readRun(next)
		if r.cause != nil && !isDamage(r.cause) {
			return 0, r.cause
		}
		joined := false
		if r.cause == nil {
			next = stretch{Range: Range{Start: r.End}}
		} else {
			next, joined = w.recover(&r)
		}
		w.keep(r)
		if joined || *w.err != nil {
			return next.Start, *w.err
		}
	}
	return w.size, nil
}

func (w *walker) keep(r run) {
	if r.records == 0 {
		return
	}
	w.records += r.records
	if last := len(w.kept) - 1; last >= 0 && w.kept[last].End == r.Start && !r.restored {
		w.kept[last].End = r.End
	} else {
		w.kept = append(w.kept, r.stretch)
	}
}

// readRun reads from s.Start up to a mark, a fault, or bytes that the sidecar condemns.
func (w *walker) readRun(s stretch) run {
	r := run{stretch: s, last: s.Start, fault: s.Start}
	for len(w.bad) > 0 && w.bad[0].End <= s.Start {
		w.bad = w.bad[1:]
	}
	bad := Range{w.size, w.size}
	if len(w.bad) > 0 {
		bad = w.bad[0]
	}
	if bad.Start <= s.Start {
		r.End, r.cause, r.clear = s.Start, errChecksum, bad.End
		return r
	}
	w.read(&r, w.patchFor(s), bad.Start)
	if bad.Start < w.size && errors.Is(r.cause, record.ErrTruncated) {
		r.cause, r.clear = errChecksum, bad.End
	}
	return r
}

func (w *walker) patchFor(s stretch) patch {
	if s.restored {
		return patch{s.Start, w.mark[:]}
	}
	return patch{}
}

// read fills in r from the first size bytes of the file, as p alters them.
func (w *walker) read(r *run, p patch, size int64) {
	file, err := w.file, error(nil)
	if p.bytes != nil || size < w.size {
		file, err = sequencefile.NewFile(patched{w.at, p}, size, &sequencefile.ReaderOptions{Limits: w.limits})
	}
	if err == nil {
		reader := file.Split(0, r.Start+1)
		defer reader.Close() //nolint:errcheck // it owns no file
		for err = reader.SeekRecord(r.Start); err == nil; {
			if err = reader.ReadBatch(&w.batch); err == nil {
				err = w.count(r)
			}
		}
		r.fault = reader.Position()
	}
	if located, ok := errors.AsType[*record.Error](err); ok {
		r.fault, err = max(located.Offset, r.Start), located.Err
	}
	if r.End = r.fault; err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		r.cause = err
	}
}

// count adds the batch's records to r, up to the first record or block that is not well formed.
func (w *walker) count(r *run) error {
	b, n := &w.batch, len(w.batch.Values)
	err := w.decode(b)
	if err != nil {
		n = b.Rows.Len()
	}
	if empty := w.firstEmpty(b, n); empty < n {
		n, err = empty, errZeroed
	}
	_, packed := w.encoding.(*eachPacked)
	for i := range n {
		if offset := sequencefile.Offset(b, i); offset != r.last {
			r.last, r.inLast = offset, 0
		}
		held := int64(1)
		if packed {
			held = b.Rows.At(i).Value.Int()
		}
		r.inLast, r.records = r.inLast+held, r.records+held
	}
	if err == nil {
		return nil
	}
	fault := sequencefile.Offset(b, n)
	if fault == r.last {
		r.dropLast()
	}
	return &record.Error{Offset: fault, Err: err}
}

// firstEmpty finds zeroed bytes that the reader took for records of an unknown class, or returns n.
func (w *walker) firstEmpty(b *record.Batch, n int) int {
	for i := 0; i < n && b.Verbatim && !w.known; i++ {
		if b.Keys[i].Start == b.Values[i].End {
			return i
		}
	}
	return n
}

// decode returns why a record is not well formed, if one is not.
func (w *walker) decode(b *record.Batch) error {
	b.Encoding = w.encoding
	located, failed := errors.AsType[*record.Error](b.Decode())
	if !failed {
		return nil
	}
	return located.Err
}

func (r *run) dropLast() {
	r.records -= r.inLast
	r.End, r.inLast = r.last, 0
}
