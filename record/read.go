package record

import (
	"io"
	"slices"

	"github.com/hfmt/hfmt/internal/scratch"
)

// AppendRead appends the next n bytes of r to buf. The buffer grows only as
// bytes arrive, so n may come from a length field; many bytes wait in a temporary
// file until all are there. If r ends first, AppendRead returns io.EOF, with what
// there was unless n is over 32 MiB.
func AppendRead(buf []byte, r io.Reader, n int) ([]byte, error) {
	const mostOnTrust = 32 << 20
	if n > mostOnTrust && n > cap(buf)-len(buf) {
		ahead := scratch.NewLookahead(r)
		defer ahead.Close() //nolint:errcheck // only temporary data is lost
		if _, err := ahead.Fill(int64(n)); err != nil {
			return buf, err
		}
		buf, r = slices.Grow(buf, n), ahead
	}
	for end := len(buf) + n; len(buf) < end; {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, min(end-len(buf), max(len(buf), BatchSize)))
		}
		got, err := r.Read(buf[len(buf):min(end, cap(buf))])
		buf = buf[:len(buf)+got]
		if err != nil && len(buf) < end {
			return buf, err
		}
	}
	return buf, nil
}
