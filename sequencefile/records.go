package sequencefile

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// recordHeadSize is the bytes before a record's key: its two sizes.
const recordHeadSize = 8

// readRecords fills b with records as they are stored.
func (r *Reader) readRecords(b *record.Batch) error {
	in := &r.in
	own := in.swap(b.Data)
	err := r.awaitRecord()
	if err == nil {
		b.Offset, b.Verbatim = in.offset-int64(in.head), true
		err = r.frameWindow(b)
	}
	b.Data = in.buf[:in.head]
	in.swap(own)
	return err
}

// awaitRecord steps over marks and reads until the unread bytes start with a
// whole record. It finds every fault, so that frame need only stop.
func (r *Reader) awaitRecord() error {
	in := &r.in
	for {
		if more, err := in.more(); !more {
			return orEOF(err)
		}
		err := in.fill(recordHeadSize)
		if !r.atMark() {
			if err != nil {
				return orCutShort(err, "the sizes of a record")
			}
			return r.awaitRecordBody()
		}
		if err := r.checkMark(); err != nil {
			return err
		}
		in.skip(markSize)
	}
}

func orEOF(err error) error {
	if err == nil {
		return io.EOF
	}
	return err
}

func (r *Reader) awaitRecordBody() error {
	if err := r.joined(); err != nil {
		return err
	}
	in, limits := &r.in, r.file.opts.Limits
	size, keySize := binary.BigEndian.Uint32(in.unread()), binary.BigEndian.Uint32(in.unread()[4:])
	switch {
	case size > maxSize || keySize > size:
		return record.Errorf(record.ErrCorrupt, "the sizes of a record are damaged: they read as %d bytes, with a key of %d", int32(size), int32(keySize))
	case uint64(size) < r.file.minSize:
		return record.Errorf(record.ErrCorrupt, "the file has zero bytes where a record should start")
	case int(size) > limits.MaxRecordSize() && !in.lacks(recordHeadSize+int(size)):
		return limits.RecordTooLarge()
	}
	if err := in.fill(recordHeadSize + int(size)); !is(err, io.EOF) {
		return err
	}
	return record.Errorf(record.ErrTruncated, "the file is truncated, or a size is damaged: it ends inside a record of %d bytes", size)
}

// frameWindow adds the whole records among the unread bytes to b, up to the end of the split.
func (r *Reader) frameWindow(b *record.Batch) error {
	in := &r.in
	for {
		n := frame(b, in.buf, in.head, r.file.minSize, uint64(r.file.opts.Limits.MaxRecordSize())) - in.head
		if mark, found := r.overrunMark(n); found {
			r.keepBefore(b, mark)
			return errOverrun(mark)
		}
		in.skip(n)
		if next := in.unread(); !r.atMark() || len(next) < markSize {
			return nil
		}
		if err := r.checkMark(); err != nil {
			return err
		}
		in.skip(markSize)
	}
}

// keepBefore drops the newly framed records that end after offset, and moves past the others.
func (r *Reader) keepBefore(b *record.Batch, offset int64) {
	n := len(b.Values)
	for n > 0 && b.Offset+int64(b.Values[n-1].End) > offset {
		n--
	}
	if b.Keys, b.Values = b.Keys[:n], b.Values[:n]; n > 0 {
		r.in.skip(max(int(b.Values[n-1].End)-r.in.head, 0))
	}
}

// frame adds the records in data from at on, and returns where something else
// starts: a mark, a part of a record, or damage.
func frame(b *record.Batch, data []byte, at int, minSize, limit uint64) int {
	for {
		n, room := len(b.Values), min(cap(b.Keys), cap(b.Values))
		var added int
		added, at = frameInto(b.Keys[n:room], b.Values[n:room], data, at, minSize, limit)
		if n += added; n < room {
			b.Keys, b.Values = b.Keys[:n], b.Values[:n]
			return at
		}
		const fewest = 64
		likely := n * (len(data) - at) / max(at, 1) // if the records go on as they began
		more := fewest + min(likely, record.BatchSize/recordHeadSize)
		b.Keys, b.Values = slices.Grow(b.Keys[:n], more), slices.Grow(b.Values[:n], more)
	}
}

// frameInto is frame for as many records as there are spans. It calls nothing, so all stays in registers.
func frameInto(keys, values []record.Span, data []byte, at int, minSize, limit uint64) (n, next int) {
	values = values[:len(keys)]
	for ; n < len(keys) && len(data)-at >= recordHeadSize; n++ {
		head := data[at : at+recordHeadSize]
		size, keySize := uint64(binary.BigEndian.Uint32(head)), uint64(binary.BigEndian.Uint32(head[4:]))
		start := uint64(at) + recordHeadSize
		end := start + size
		if end > uint64(len(data)) || keySize > size || size < minSize || size > limit {
			break
		}
		keys[n] = record.Span{Start: uint32(start), End: uint32(start + keySize)}
		values[n] = record.Span{Start: uint32(start + keySize), End: uint32(end)}
		at = int(end)
	}
	return n, at
}

// compressedRecords is a batch as it is stored, whose last few values are still to be decompressed.
type compressedRecords struct {
	record.Batch
	left int
	err  error // what follows them
}

func (r *Reader) readCompressedRecords(b *record.Batch) error {
	stored := &r.compressed
	if stored.left == 0 {
		stored.Reset()
		stored.err = r.readRecords(&stored.Batch)
		stored.left = len(stored.Values)
	}
	b.Offset = stored.Offset
	for ; stored.left > 0 && len(b.Data) < record.BatchSize; stored.left-- {
		i := len(stored.Values) - stored.left
		position := stored.Keys[i].Start - recordHeadSize
		if err := r.addCompressed(b, stored.Key(i), stored.Value(i)); err != nil {
			return record.Locate("", b.Offset+int64(position), err)
		}
		b.Positions = append(b.Positions, position)
	}
	if stored.left > 0 {
		return nil
	}
	return stored.err
}

func (r *Reader) addCompressed(b *record.Batch, key, value []byte) error {
	limits := r.file.opts.Limits
	start := uint32(len(b.Data))
	middle := start + uint32(len(key))
	data, err := r.file.decompress(append(b.Data, key...), value, limits.MaxRecordSize()-len(key), limits.RecordTooLarge)
	if err != nil {
		return err
	}
	b.Data = data
	b.Keys = append(b.Keys, record.Span{Start: start, End: middle})
	b.Values = append(b.Values, record.Span{Start: middle, End: uint32(len(data))})
	return nil
}
