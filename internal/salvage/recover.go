package salvage

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// recover trims a run that ended in a fault, notes what is lost, and returns
// where to go on. With joined, that is the header of another SequenceFile.
func (w *walker) recover(r *run) (next stretch, joined bool) {
	if _, err := w.headerAt(r.fault, w.limits); err == nil {
		next.Start = r.fault
		return next, true
	}
	mark := w.findMark(r.fault + 1)
	header, outside := w.findJoined(r, mark)
	if r.inLast > 0 && (header < r.fault || !w.trustsLast(r)) {
		r.dropLast()
	}
	if header == mark && w.canRestoreMark(r) {
		w.lose(r.End, r.fault+int64(len(w.mark)), r.cause)
		return stretch{Range{Start: r.fault}, true}, false
	}
	next.Start = w.resume(r, outside, header)
	w.lose(r.End, next.Start, r.cause)
	return next, next.Start == header && header < mark
}

// findMark returns the first mark from start on, or the size.
func (w *walker) findMark(start int64) int64 {
	if w.header.Version < 2 {
		return w.size
	}
	if start < w.nextMark.Start || start > w.nextMark.End {
		w.nextMark = Range{start, w.find(w.mark[:], start, w.size)}
	}
	return w.nextMark.End
}

// findJoined returns the header of a file that was joined to this one after a
// cut, or else mark. Files that are merely stored in values end by outside.
func (w *walker) findJoined(r *run, mark int64) (header, outside int64) {
	if w.plain.Start <= r.last && mark <= w.plain.End {
		return mark, 0
	}
	for at := r.last + 1; ; at++ {
		if at = w.findHeader(at, mark, w.limits); at == mark {
			if outside == 0 {
				w.plain = Range{r.last, mark}
			}
			return mark, outside
		}
		inner, err := w.headerAt(at, w.limits)
		if err != nil {
			return mark, outside
		}
		end, nested := w.nestedEnd(r, at, inner.Header())
		if !nested && (mark == w.size || inner.Header().Sync == w.header.Sync) {
			return at, outside
		}
		if outside = max(outside, at); nested {
			outside, at = max(outside, end), min(end, mark)-1
		}
	}
}

// nestedEnd reports whether the header at offset is the content of a BytesWritable, and where that ends.
func (w *walker) nestedEnd(r *run, offset int64, inner sequencefile.Header) (end int64, nested bool) {
	const largestLikely = 1 << 26
	before := w.peek(offset-4, 4)
	if len(before) < 4 {
		return 0, false
	}
	size := int64(binary.BigEndian.Uint32(before))
	if end = offset + size; size < inner.Size {
		return end, false
	}
	if w.header.Compression != sequencefile.NoCompression {
		// A codec may have stored the value as it is. Files that people join have one codec.
		return end, size < largestLikely && inner.Codec != w.header.Codec
	}
	holder := r.fault
	if offset < holder {
		holder = r.last
	}
	claimed, _ := w.recordEnd(holder)
	_, recordFollows := w.recordEnd(end)
	return end, end == claimed || end == w.size || recordFollows
}

// trustsLast reports whether the damage at a run's fault shows no sign of having
// begun in the record or block before it, which may then be altered and yet well formed.
func (w *walker) trustsLast(r *run) bool {
	const fillSize = 8
	around := w.peek(r.fault-1, 1+fillSize)
	switch {
	case r.cause == errChecksum || checksummed(w.header) || len(around) <= fillSize: //nolint:errorlint // never wrapped
		return true
	case bytes.Count(around[1:], around[1:2]) == fillSize:
		return around[0] != around[1]
	case w.header.Compression == sequencefile.BlockCompression:
		return true
	}
	_, believable := w.recordEnd(r.fault)
	return believable || w.resemblesMark(r.fault) || w.markWasDue(r)
}

// resemblesMark reports whether the bytes at offset start or end as a mark does.
func (w *walker) resemblesMark(offset int64) bool {
	got := w.peek(offset, int64(len(w.mark)))
	return len(got) > 0 && got[0] == w.mark[0] || w.endsAsMark(got)
}

func (w *walker) endsAsMark(got []byte) bool {
	return len(got) == len(w.mark) && bytes.HasSuffix(got, w.mark[len(w.mark)-2:])
}

// markWasDue reports whether Hadoop 2 or 3 would have put a mark at the fault.
func (w *walker) markWasDue(r *run) bool {
	previous := int64(0)
	if bytes.Equal(w.peek(r.Start, int64(len(w.mark))), w.mark[:]) || r.restored {
		previous = r.Start + int64(len(w.mark))
	}
	for _, interval := range []int64{2000, sequencefile.DefaultSyncInterval} {
		if due := previous + interval; r.last < due && due <= r.fault {
			return true
		}
	}
	return false
}

// canRestoreMark reports whether the fault is a damaged mark whose records are worth trying.
func (w *walker) canRestoreMark(r *run) bool {
	got := w.peek(r.fault, int64(len(w.mark)))
	if len(got) < len(w.mark) || bytes.Equal(got, w.mark[:]) || w.header.Version < 2 ||
		r.restored && r.fault == r.Start || !errors.Is(r.cause, record.ErrCorrupt) || r.clear > 0 {
		return false
	}
	return w.endsAsMark(got) || w.header.Compression == sequencefile.BlockCompression ||
		w.known && bytes.HasPrefix(got, w.mark[:4])
}
