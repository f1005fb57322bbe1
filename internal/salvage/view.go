package salvage

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// view looks at a file's bytes. The first read error is kept in err, and the bytes then seem to end.
type view struct {
	at   io.ReaderAt
	size int64
	err  *error
}

// from returns the view that starts at offset.
func (v view) from(offset int64) view {
	return view{io.NewSectionReader(v.at, offset, v.size-offset), v.size - offset, v.err}
}

// with returns the view as p alters it.
func (v view) with(p patch) view { return view{patched{v.at, p}, v.size, v.err} }

// peek returns the n bytes at offset, or as many as there are.
func (v view) peek(offset, n int64) []byte {
	if offset < 0 || offset >= v.size {
		return nil
	}
	return v.readInto(make([]byte, min(n, v.size-offset)), offset)
}

func (v view) readInto(buf []byte, offset int64) []byte {
	got, err := v.at.ReadAt(buf, offset)
	if got < len(buf) && *v.err == nil {
		*v.err = err
	}
	return buf[:got]
}

// find returns where pattern first starts from start up to end, or else end.
func (v view) find(pattern []byte, start, end int64) int64 {
	return v.findWhere(pattern, start, end, func(int64, []byte) bool { return true })
}

// findWhere is find for the places that accept approves. It is given some of the bytes from there on.
func (v view) findWhere(pattern []byte, start, end int64, accept func(offset int64, ahead []byte) bool) int64 {
	const step = 32 << 10
	end = min(end, v.size)
	buf := make([]byte, min(max(end-start, 0), step)+int64(len(pattern))-1)
	for at := start; at < end && *v.err == nil; at += step {
		chunk := v.readInto(buf[:min(int64(len(buf)), v.size-at)], at)
		for i := 0; ; i++ {
			n := bytes.Index(chunk[i:], pattern)
			if i += n; n < 0 || at+int64(i) >= end {
				break
			}
			if accept(at+int64(i), chunk[i:]) {
				return at + int64(i)
			}
		}
	}
	return end
}

func (v view) headerAt(offset int64, limits record.Limits) (*sequencefile.File, error) {
	rest := v.from(offset)
	return sequencefile.NewFile(rest.at, rest.size, &sequencefile.ReaderOptions{Limits: limits})
}

// findHeader returns where a SequenceFile's header first starts from start up to end, or else end.
func (v view) findHeader(start, end int64, limits record.Limits) int64 {
	return v.findWhere([]byte("SEQ"), start, end, func(offset int64, ahead []byte) bool {
		if len(ahead) > 3 && !sequencefile.HasMagic(ahead) {
			return false
		}
		f, err := v.headerAt(offset, limits)
		return err == nil && isClassName(f.Header().KeyClass) && isClassName(f.Header().ValueClass)
	})
}

func isClassName(name string) bool {
	return !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || c == utf8.RuneError })
}

const recordHeadSize = 8

// recordEnd returns where the record at offset says that it ends, if its two sizes are believable.
func (v view) recordEnd(offset int64) (end int64, ok bool) {
	size, ok := recordSize(v.peek(offset, recordHeadSize))
	return offset + size, ok
}

// recordSize returns the whole size of the record that b starts with. Random bytes pass once in 100,000 times.
func recordSize(b []byte) (size int64, believable bool) {
	if len(b) < recordHeadSize {
		return 0, false
	}
	content, key := binary.BigEndian.Uint32(b), binary.BigEndian.Uint32(b[4:])
	return recordHeadSize + int64(content), 0 < content && content <= math.MaxInt32 && key <= min(content, math.MaxUint16)
}

// patch is bytes that stand in for a file's own.
type patch struct {
	offset int64
	bytes  []byte
}

type patched struct {
	at io.ReaderAt
	patch
}

func (p patched) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := p.at.ReadAt(buf, offset)
	if into := p.offset - offset; into < int64(n) && -into < int64(len(p.bytes)) {
		copy(buf[max(into, 0):n], p.bytes[max(-into, 0):])
	}
	return n, err
}
