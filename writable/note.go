package writable

import (
	"bytes"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
)

// A value's note holds what its kind and tag do not say about the Writable that
// it came from. After noteMark come remarks, outermost first, each a byte for
// its subject and a Text. A Java object's own note comes before all that.
const noteMark = "\x00W"

type subject byte

const (
	aboutClass   subject = 'C' // the class of a value inside another, where its tag implies a different one
	aboutStored  subject = 'S' // the class's fingerprint, then the bytes that the value cannot reproduce
	aboutTable   subject = 'T' // a map's class table; its entries are in their stored order
	aboutOrder   subject = 'K' // the bytes that hashCode and the sort order go by
	aboutTyped   subject = 'B' // the content of a TypedBytesWritable, which it is written back and sorted by
	aboutObject  subject = 'O' // an ObjectWritable's declared class
	aboutGeneric subject = 'G' // the class inside a GenericWritable
	aboutArray   subject = 'A' // an ArrayWritable's element class
	aboutUnit    subject = 'U' // what a Hive interval counts
)

// remark puts a remark first in the note of the value just read, which is at ref.
func (d *decoder) remark(ref record.Ref, about subject, label string, data []byte) {
	if d.err != nil {
		return
	}
	// The note is built in the tree's own buffer, since data may be large, and takes the place of any earlier one.
	v := d.tree.Value(ref)
	earlier, inner := v.Note(), remarksOn(v)
	if earlier == nil {
		d.tree.Annotate(ref, nil)
	}
	d.tree.Rewind(d.tree.Next() - 1)
	note, start := d.tree.BeginBytes()
	note = append(note, earlier[:len(earlier)-len(javaser.AfterNote(earlier))]...)
	note = AppendVInt(append(append(note, noteMark...), byte(about)), int64(len(label)+len(data)))
	note = append(append(append(note, label...), data...), inner...)
	d.tree.EndBytes(record.Bytes, record.Plain, note, start)
}

type remarks []byte

// remarksOn returns nothing for a value whose note another format made.
func remarksOn(v record.Value) remarks {
	if note := javaser.AfterNote(v.Note()); bytes.HasPrefix(note, []byte(noteMark)) {
		return note[len(noteMark):]
	}
	return nil
}

func (r remarks) first() (about subject, text []byte, rest remarks) {
	in := Input{data: r}
	about = subject(in.Int8())
	text = in.take(in.VInt())
	return about, text, in.data[in.at:]
}

func (r remarks) find(wanted subject) (text []byte, found bool) {
	for len(r) > 0 {
		var about subject
		if about, text, r = r.first(); about == wanted {
			return text, true
		}
	}
	return nil, false
}

// order returns the bytes that a value hashes and sorts by, if they are not its own.
func (r remarks) order() (data []byte, found bool) {
	if data, found = r.find(aboutOrder); found {
		return data, true
	}
	return r.find(aboutTyped)
}

// stored returns the bytes that a value was read from, if that was under the given fingerprint.
func (r remarks) stored(fingerprint string) (data []byte, found bool) {
	for len(r) > 0 {
		about, text, rest := r.first()
		if r = rest; about == aboutStored && bytes.HasPrefix(text, []byte(fingerprint)) {
			return text[len(fingerprint):], true
		}
	}
	return nil, false
}
