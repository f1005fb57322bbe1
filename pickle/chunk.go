package pickle

import (
	"cmp"

	"github.com/hfmt/hfmt/record"
)

// Chunk is a batch of records made ready for a [Writer]. Encoding is most of the
// work of writing, and many chunks may be encoded at once. A Chunk can be reused.
type Chunk struct {
	stored  *record.Batch // whole records of a pickle file, in place of elements
	code    encoder
	ends    []int // of each element in code.buf
	pickles pickleFinder
}

// Encode replaces the chunk's content with b's records. b must stay valid until the chunk has been written.
func (c *Chunk) Encode(b *record.Batch, opts *WriterOptions) error {
	opts = cmp.Or(opts, &WriterOptions{})
	c.reset(opts)
	if e, ok := b.Encoding.(Encoding); ok && b.Packed && e.Transcode == nil && opts.BatchSize == 0 {
		return c.keep(b, e.Limits)
	}
	if err := b.Decode(); err != nil {
		return err
	}
	for i := range b.Rows.Len() {
		if err := c.add(b.Rows.At(i)); err != nil {
			return b.Fail(i, err)
		}
	}
	return nil
}

func (c *Chunk) reset(opts *WriterOptions) {
	c.stored, c.ends = nil, c.ends[:0]
	c.code.reset(opts.Lossy, opts.Limits)
}

func (c *Chunk) add(rec record.Record) error {
	c.code.record(rec)
	c.ends = append(c.ends, len(c.code.buf))
	return c.code.err
}

// keep takes a pickle file's records as they are, once it has seen that they hold whole pickles.
func (c *Chunk) keep(b *record.Batch, limits record.Limits) error {
	for i := range b.Values {
		pickles, err := c.pickles.find(b.Value(i), limits)
		for _, s := range pickles {
			if s.End == s.Start || b.Value(i)[s.End-1] != opStop {
				err = truncated()
			}
		}
		if err != nil {
			return cmp.Or(b.Decode(), b.FailPacked(i, err)) // decoding finds the record's number
		}
	}
	c.stored = b
	return nil
}
