package sequencefile

import (
	"encoding/binary"
	"io"

	"github.com/hfmt/hfmt/internal/short"
	"github.com/hfmt/hfmt/record"
)

// output buffers a file's stored bytes, and places the marks among its records.
type output struct {
	w       io.Writer
	buf     []byte
	written int64 // the offset of buf
	err     error

	mark     [markSize]byte
	interval int64
	markEnd  int64 // where the last mark ends; as in Hadoop, 0 before the first
	markDue  int64 // a record at or after this offset gets a mark before it

	// placed, if set, hears of each record and the offset from which a reader finds it.
	placed func(key []byte, offset int64) error
}

func (o *output) offset() int64 { return o.written + int64(len(o.buf)) }

// put writes large slices without copying them.
func (o *output) put(p []byte) {
	const large = record.BatchSize / 4
	if len(p) >= large {
		o.flush()
		o.send(p)
	} else if o.buf = append(o.buf, p...); len(o.buf) >= record.BatchSize {
		o.flush()
	}
}

func (o *output) flush() {
	o.send(o.buf)
	o.buf = o.buf[:0]
}

func (o *output) send(p []byte) {
	if o.err == nil && len(p) > 0 {
		_, o.err = o.w.Write(p)
	}
	o.written += int64(len(p))
}

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// putMark never writes two marks in a row: Hadoop would take the second for the end of the file.
func (o *output) putMark() {
	if o.offset() != o.markEnd {
		o.buf = append(o.buf, o.mark[:]...)
		o.afterMark()
	}
}

func (o *output) afterMark() {
	o.markEnd = o.offset()
	o.markDue = o.markEnd + o.interval
}

func (o *output) putRecord(key, value []byte) {
	size := len(key) + len(value)
	if size > maxSize {
		o.fail(errTooLarge(size))
		return
	}
	if o.placed != nil {
		o.fail(o.placed(key, o.offset()))
	}
	if o.offset() >= o.markDue {
		o.putMark()
	}
	o.buf = binary.BigEndian.AppendUint64(o.buf, uint64(size)<<32|uint64(len(key)))
	if len(o.buf)+size < record.BatchSize {
		o.buf = short.Append(short.Append(o.buf, key), value)
		return
	}
	o.put(key)
	o.put(value)
}

func errTooLarge(size int) error {
	return record.Errorf(record.ErrLimit, "a SequenceFile cannot hold a record or block of %d bytes: the most is 2 GiB", size)
}
