package pickle

import (
	"errors"
	"slices"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/record"
)

// window is a record.Encoding that decodes a batch from one element on, for as
// long as shared references leave room, and then knows where it stopped.
type window struct {
	Encoding
	room                  int64
	span, pickle, element int
}

func (w *window) Decode(b *record.Batch) error {
	d := newDecoder(&b.Rows.Tree, w.Limits)
	defer d.release()
	d.transcode = w.Transcode
	for d.room = w.room; w.span < len(b.Values); w.span, w.pickle = w.span+1, 0 {
		value := b.Value(w.span)
		pickles, err := d.pickles.find(value, w.Limits)
		for ; w.pickle < len(pickles) && err == nil; w.pickle++ {
			if d.room < 0 {
				return nil
			}
			s := pickles[w.pickle]
			d.base = int(b.Values[w.span].Start + s.Start)
			if w.element, err = d.addBatch(&b.Rows, value[s.Start:s.End], w.element); w.element > 0 && err == nil {
				return nil
			}
		}
		if err != nil {
			return b.FailPacked(w.span, err)
		}
	}
	return nil
}

// Batches returns a reader that gives the batches of stored, a pickle file's
// SequenceFile, the encoding e. Where many elements share one large value, and
// so take far more memory than their pickles, they come decoded, a few at a time.
// The reader is an io.Closer, which closes stored if that is one.
func Batches(stored record.Reader, e Encoding) record.Reader {
	return &batchReader{stored: stored, window: window{Encoding: e}}
}

type batchReader struct {
	stored record.Reader
	window window
	held   record.Batch // has elements left, if it has Values
	err    error
}

func (r *batchReader) ReadBatch(b *record.Batch) error {
	if r.err != nil {
		return r.err
	}
	if len(r.held.Values) > 0 {
		return r.readHeld(b)
	}
	if err := r.stored.ReadBatch(b); err != nil {
		return err
	}
	b.Encoding, b.Packed = r.window.Encoding, true
	if mayGrowMuch(b) {
		r.decodeFirst(b)
	}
	return nil
}

// mayGrowMuch picks the batches to decode at once; the rest wait for another core.
// Growth goes with the square of a pickle's size, and a small batch costs little either way.
func mayGrowMuch(b *record.Batch) bool {
	const largeValue = 16 << 10
	return len(b.Data) < record.BatchSize/4 || slices.ContainsFunc(b.Values, func(s record.Span) bool { return s.End-s.Start > largeValue })
}

func (r *batchReader) decodeFirst(b *record.Batch) {
	// Sharing that grows a batch less than decoding always may is no reason to cut it.
	const leastRoom, ordinaryGrowth = 8 << 20, 20
	r.window = window{Encoding: r.window.Encoding, room: max(leastRoom, ordinaryGrowth*int64(len(b.Data)))}
	whole := *b
	b.Encoding = &r.window
	switch err := b.Decode(); {
	case err != nil: // leave it to whoever decodes, since a copy need not
		whole.Rows = b.Rows
		whole.Rows.Reset(nil)
		*b = whole
	case r.window.span == len(b.Values):
		b.Encoding = whole.Encoding
	default:
		b.Encoding = nil
		copyStored(&r.held, b)
	}
}

func (r *batchReader) readHeld(b *record.Batch) error {
	copyStored(b, &r.held)
	b.Encoding = &r.window
	r.err = b.Decode()
	if b.Encoding = nil; r.window.span == len(b.Values) {
		r.held.Reset()
	}
	if located, ok := errors.AsType[*record.Error](r.err); ok {
		located.Record = 1 // the next after those read
	}
	if b.Rows.Len() > 0 {
		return nil
	}
	return r.ReadBatch(b)
}

func copyStored(dst, b *record.Batch) {
	dst.Reset()
	dst.Data, dst.Values, dst.Positions = append(dst.Data, b.Data...), append(dst.Values, b.Values...), append(dst.Positions, b.Positions...)
	dst.Packed, dst.Path, dst.Offset, dst.Verbatim = true, b.Path, b.Offset, b.Verbatim
}

func (r *batchReader) Close() error { return batches.Close(r.stored) }
