package sequencefile

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"

	"github.com/hfmt/hfmt/record"
)

// SeekRecord moves to the Offset of a [Record], or to one from a MapFile's index.
// In a block-compressed file, that is the first record of a block. It clears an
// earlier error. A stream cannot seek.
func (r *Reader) SeekRecord(offset int64) error {
	if err := r.restart(); err != nil {
		return err
	}
	if offset < r.file.header.Size || offset > r.file.size {
		r.stop(record.Locate(r.file.opts.Path, offset, record.Errorf(record.ErrCorrupt,
			"no record can start here: they are in bytes %d to %d", r.file.header.Size, r.file.size)))
		return r.err
	}
	r.in.moveTo(offset)
	return nil
}

// Sync moves to the first record after the first mark that starts at or after
// offset. The end of the header counts as a mark. It clears an earlier error, so
// it can step over damage. A stream cannot seek.
func (r *Reader) Sync(offset int64) error {
	if err := r.restart(); err != nil {
		return err
	}
	r.startSplit(offset)
	return nil
}

func (r *Reader) restart() error {
	if is(r.err, fs.ErrClosed) {
		return r.err
	}
	if r.in.file == nil {
		return record.Errorf(record.ErrUnsupported, "cannot seek in a stream")
	}
	r.stop(nil)
	r.dropBatch()
	r.seeking = false
	return nil
}

func (r *Reader) startSplit(start int64) {
	h := &r.file.header
	r.seeking = start > h.Size
	r.in.moveTo(max(start, h.Size))
	if r.in.offset >= r.end || r.seeking && h.Version < versionSync {
		r.err = io.EOF
	}
}

// findMark moves to the next mark, or returns io.EOF if none starts within the split.
func (r *Reader) findMark() error {
	in := &r.in
	for in.offset < r.end {
		if err := in.fill(markSize); err != nil {
			return err
		}
		if i := bytes.Index(in.unread(), r.file.mark[:]); i >= 0 {
			in.skip(i)
			r.seeking = false
			return nil
		}
		in.skip(len(in.unread()) - markSize + 1)
	}
	return io.EOF
}

// atMark reports whether the unread bytes start as a mark does.
func (r *Reader) atMark() bool {
	next := r.in.unread()
	return len(next) >= 4 && binary.BigEndian.Uint32(next) == markEscape && r.file.header.Version >= versionSync
}

// checkMark checks the mark that the unread bytes start with, and returns io.EOF
// if it starts another split. A damaged mark is the fault of the split before
// it, because no other can find it.
func (r *Reader) checkMark() error {
	if err := r.in.fill(markSize); err != nil {
		return orCutShort(err, "a sync mark")
	}
	if !bytes.HasPrefix(r.in.unread(), r.file.mark[:]) {
		return record.Errorf(record.ErrCorrupt, "the sync mark is damaged: it differs from the header's")
	}
	if r.in.offset >= r.end {
		return io.EOF
	}
	return nil
}

// overrunMark looks past the split's end for a mark within the next n bytes, which
// are records or a block. If there is one, the next split has started at the wrong place.
func (r *Reader) overrunMark(n int) (offset int64, found bool) {
	within := max(r.end-r.in.offset, 0)
	if within >= int64(n) || r.file.header.Version < versionSync {
		return 0, false
	}
	i := bytes.Index(r.in.unread()[within:n], r.file.mark[:])
	return r.in.offset + within + int64(i), i >= 0
}

func errOverrun(mark int64) error {
	return record.Errorf(record.ErrCorrupt,
		"a record runs over the sync mark at byte %d: its size is damaged, or it holds a copy of the mark and the file must be read through a pipe", mark)
}

// joined returns the error for a second header at the reader's place, or nil if there is none.
func (r *Reader) joined() error {
	if !HasMagic(r.in.unread()) {
		return nil
	}
	at := r.in.offset
	if _, err := readHeader(&r.in, r.file.opts.Limits); err != nil {
		return nil // these are other bytes, which the caller explains
	}
	return record.Locate("", at, record.Errorf(record.ErrCorrupt,
		"another SequenceFile starts here: these files cannot be joined end to end"))
}

func orCutShort(err error, where string) error {
	if is(err, io.EOF) {
		return cutShort(where)
	}
	return err
}
