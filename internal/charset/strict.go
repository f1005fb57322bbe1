package charset

import (
	"bytes"
	"errors"
	"slices"

	"golang.org/x/text/transform"

	"github.com/hfmt/hfmt/record"
)

const replacement = "\ufffd"

// strictDecoder fails where its decoder would put U+FFFD for bad bytes. To tell
// that from a U+FFFD in the text, it gives the decoder each real one apart.
type strictDecoder struct {
	transform.Transformer
	name string
	real [][]byte // how the character set spells U+FFFD, if it can
}

func newStrictDecoder(c *Charset) *strictDecoder {
	d := &strictDecoder{Transformer: c.read.NewDecoder(), name: c.name}
	if spelled, err := c.write.NewEncoder().Bytes([]byte(replacement)); err == nil {
		d.real = append(d.real, spelled)
		if c.marked {
			otherOrder := slices.Clone(spelled)
			slices.Reverse(otherOrder)
			d.real = append(d.real, otherOrder)
		}
	}
	return d
}

func (d *strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for from := 0; ; {
		at, size := d.nextReal(src, from)
		end, isReal := at, at == nSrc
		if isReal {
			end += size
		}
		wrote, read, err := d.Transformer.Transform(dst[nDst:], src[nSrc:end], atEOF && end == len(src))
		if bad := bytes.Index(dst[nDst:nDst+wrote], []byte(replacement)); bad >= 0 && !isReal {
			return nDst + bad, nSrc, record.Errorf(record.ErrCorrupt, "the text is not valid %s; check --encoding, or use --lossy to read bad bytes as U+FFFD", d.name)
		}
		nDst, nSrc = nDst+wrote, nSrc+read
		if end == len(src) || err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return nDst, nSrc, err
		}
		if from = end; nSrc < end {
			from = at + 1 // those bytes are parts of other characters
		}
	}
}

// nextReal returns where the bytes of U+FFFD next stand, or the end of src.
func (d *strictDecoder) nextReal(src []byte, from int) (at, size int) {
	at = len(src)
	for _, spelled := range d.real {
		if i := bytes.Index(src[from:min(at+len(spelled), len(src))], spelled); i >= 0 && from+i < at {
			at, size = from+i, len(spelled)
		}
	}
	return at, size
}
