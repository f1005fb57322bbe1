package javaser

import (
	"bytes"
	"encoding/binary"

	"github.com/hfmt/hfmt/record"
)

// note is what a value's toString shows beyond its contents.
type note struct {
	somes int
	label []byte // a collection's word, a time's zone, or one of the label constants
}

// noteMark starts a note. It is not UTF-8, so no other format's class name starts with it.
// After it come a byte for somes, and the label after its 16-bit length.
const noteMark = "\xffjv"

func (n note) attach(t *record.Tree, ref record.Ref) {
	var room [64]byte
	head := binary.BigEndian.AppendUint16(append(append(room[:0], noteMark...), byte(n.somes)), uint16(len(n.label)))
	t.Annotate(ref, append(head, n.label...))
}

func cutNote(whole []byte) (n note, rest []byte) {
	const labelAt = 3
	b, ok := bytes.CutPrefix(whole, []byte(noteMark))
	if !ok || len(b) < labelAt {
		return note{}, whole
	}
	end := min(labelAt+int(binary.BigEndian.Uint16(b[1:])), len(b))
	return note{int(b[0]), b[labelAt:end]}, b[end:]
}

// AfterNote returns what follows this package's part of a value's note, which is all of it if there is no such part.
func AfterNote(whole []byte) []byte {
	_, rest := cutNote(whole)
	return rest
}
