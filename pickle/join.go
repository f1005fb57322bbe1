package pickle

import (
	"bytes"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// joiner builds one pickle out of encoded values. A shareable part, such as a
// class or a Row's names, is stored once and then fetched from the memo.
type joiner struct {
	memo []extent // in the buffer that is being appended to
}

// mostMemoized keeps the search for a part short, and its number within a byte.
const mostMemoized = 64

func (j *joiner) begin(dst []byte) []byte {
	j.memo = j.memo[:0]
	return append(dst, opProto, writtenProtocol)
}

// append appends code[start:end], whose shareable parts start the given ones, and returns the rest of those.
func (j *joiner) append(dst, code []byte, start, end int, shareable []extent) ([]byte, []extent) {
	for ; len(shareable) > 0 && shareable[0].start < end; shareable = shareable[1:] {
		dst = append(dst, code[start:shareable[0].start]...)
		part := code[shareable[0].start:shareable[0].end]
		start = shareable[0].end
		if i := slices.IndexFunc(j.memo, func(m extent) bool { return bytes.Equal(dst[m.start:m.end], part) }); i >= 0 {
			dst = append(dst, opBinGet, byte(i))
		} else if dst = append(dst, part...); len(j.memo) < mostMemoized {
			j.memo = append(j.memo, extent{len(dst) - len(part), len(dst)})
			dst = append(dst, opMemoize)
		}
	}
	return append(dst, code[start:end]...), shareable
}

// Append appends a pickle of v, in protocol 4. A value that Python could not
// load as what it is, such as text that is not UTF-8, is a record.ErrLossy.
func Append(dst []byte, v record.Value) ([]byte, error) {
	var e encoder
	if e.value(v); e.err != nil {
		return dst, e.err
	}
	var j joiner
	dst, _ = j.append(j.begin(dst), e.buf, 0, len(e.buf), e.shareable)
	return append(dst, opStop), nil
}
