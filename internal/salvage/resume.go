package salvage

import (
	"encoding/binary"
	"errors"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

const (
	// chainReach is how far before a mark records are looked for.
	chainReach = 4 << 20
	maxTries   = 100
)

// chains knows from which offsets the sizes of records lead exactly to End.
type chains struct {
	Range
	bytes []byte
	leads []bool
}

func (c *chains) compute(v view, start, end int64) {
	if start = max(start, end-chainReach); end == c.End && start >= c.Start {
		return
	}
	c.Range, c.bytes = Range{start, end}, v.peek(start, end-start)
	c.leads = make([]bool, end-start+1)
	c.leads[end-start] = true
	for at := int64(len(c.bytes)) - 1; at >= 0; at-- {
		size, believable := recordSize(c.bytes[at:])
		c.leads[at] = believable && at+size <= end-start && c.leads[at+size]
	}
}

func (c *chains) leadsFrom(offset int64) bool {
	return c.Start <= offset && offset <= c.End && c.leads[offset-c.Start]
}

func (c *chains) after(offset int64) int64 {
	size, _ := recordSize(c.bytes[offset-c.Start:])
	return offset + size
}

// resume returns the first record after r's fault, and from outside on, that
// can be trusted, or else end. The sizes from it must lead exactly to end, which
// is a mark, a header or the end of the file, and it must be well formed.
func (w *walker) resume(r *run, outside, end int64) int64 {
	from := max(r.fault+1, r.clear, outside)
	if from >= end || w.header.Compression == sequencefile.BlockCompression {
		return end
	}
	w.chains.compute(w.view, r.fault, end)
	at := r.fault
	if w.findMark(at) == at {
		at += int64(len(w.mark))
	}
	if w.chains.leadsFrom(at) { // only the content is damaged
		for at < from {
			at = w.chains.after(at)
		}
		return at
	}
	if !w.known && w.header.Compression == sequencefile.NoCompression {
		return end // nothing would tell a record from bytes that look like one
	}
	_, believable := w.recordEnd(r.fault)
	cut := believable && errors.Is(r.cause, record.ErrTruncated) && w.findMark(r.fault+1) == w.size
	for at, tries := max(from, w.chains.Start), 0; at < end && tries < maxTries; at++ {
		if !w.chains.leadsFrom(at) {
			continue
		}
		// What seems a cut is one, unless the record is whole once its size is put right.
		if tries++; w.isRecord(at, w.chains.after(at)) && (!cut || w.isRecord(r.fault, at)) {
			return at
		}
	}
	return end
}

// isRecord reports whether the bytes from start up to end are a well-formed record, whatever size they state.
func (w *walker) isRecord(start, end int64) bool {
	var r run
	r.Start, r.last = start, start
	w.read(&r, patch{start, binary.BigEndian.AppendUint32(nil, uint32(end-start-recordHeadSize))}, end)
	return r.cause == nil && r.records == 1
}
