package record

import (
	"encoding/binary"
	"math"

	"github.com/hfmt/hfmt/internal/short"
)

// A packed value is a lead byte of its kind and these flags, its tag unless that
// is Plain, its content, and then its note. A packed record is its key, if it has
// one, and its value. The form is for temporary data, and may change in any release.
const (
	packedKind   = 0x0f
	packedTagged = 0x10
	packedNoted  = 0x20

	momentSize = 16
)

// AppendPacked appends v in a compact form that keeps every tag and note.
func AppendPacked(dst []byte, v Value) []byte {
	if v.tree == nil {
		return append(dst, byte(Null))
	}
	n := v.node()
	lead := byte(n.kind)
	if n.noted {
		lead |= packedNoted
	}
	if n.tag == Plain {
		dst = append(dst, lead)
	} else {
		dst = append(dst, lead|packedTagged, byte(n.tag))
	}
	switch n.kind {
	case Null:
	case Bool, Int, Date:
		dst = binary.AppendVarint(dst, int64(n.word))
	case Float:
		dst = binary.LittleEndian.AppendUint64(dst, n.word)
	case List, Map, Struct:
		dst = binary.AppendUvarint(dst, uint64(n.size))
		for left, child := childCount(n.kind, uint64(n.size)), v.First(); left > 0; left-- {
			dst, child = AppendPacked(dst, child), child.Next()
		}
	default:
		dst = appendCounted(dst, v.tree.bytes(n))
	}
	if n.noted {
		dst = appendCounted(dst, v.Note())
	}
	return dst
}

// AppendPackedRecord appends a record as [AppendPacked] does a value.
func AppendPackedRecord(dst []byte, rec Record) []byte {
	if rec.IsPair() {
		dst = AppendPacked(dst, rec.Key)
	}
	return AppendPacked(dst, rec.Value)
}

func childCount(kind Kind, size uint64) uint64 {
	if kind == List {
		return size
	}
	return 2 * size
}

func appendCounted(dst, b []byte) []byte {
	return short.Append(binary.AppendUvarint(dst, uint64(len(b))), b)
}

func cutCounted(data []byte) (b, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	return data[n : n+int(size)], data[n+int(size):], true
}

// AddPacked adds the packed value at the start of data, and returns what follows it.
func (t *Tree) AddPacked(data []byte) (ref Ref, rest []byte, err error) {
	ref = t.Next()
	rest, ok := t.unpack(data)
	if !ok {
		t.Rewind(ref)
		return ref, nil, Errorf(ErrCorrupt, "temporary data is damaged")
	}
	return ref, rest, nil
}

// AddPackedRecord appends the packed record that is the whole of data.
func (r *Rows) AddPackedRecord(data []byte) error {
	key := NoKey
	value, rest, err := r.AddPacked(data)
	if len(rest) > 0 {
		key = value
		value, _, err = r.AddPacked(rest)
	}
	if err == nil {
		r.AddRecord(key, value)
	}
	return err
}

func (t *Tree) unpack(data []byte) (rest []byte, ok bool) {
	if len(data) == 0 {
		return nil, false
	}
	ref, lead, tag := t.Next(), data[0], Plain
	if data = data[1:]; lead&packedTagged != 0 && len(data) > 0 {
		tag, data = Tag(data[0]), data[1:]
	}
	switch kind := Kind(lead & packedKind); kind {
	case Null:
		t.add(node{head: head{tag: tag}})
		ok = true
	case Bool, Int, Date:
		word, n := binary.Varint(data)
		t.add(node{head: head{kind: kind, tag: tag}, word: uint64(word)})
		data, ok = data[max(n, 0):], n > 0
	case Float:
		if ok = len(data) >= 8; ok {
			t.AddFloat(tag, math.Float64frombits(binary.LittleEndian.Uint64(data)))
			data = data[8:]
		}
	case Decimal, String, Bytes, Time, Timestamp:
		var b []byte
		b, data, ok = cutCounted(data)
		t.AddBytes(kind, tag, b)
		ok = ok && (kind < Time || len(b) == momentSize)
	case List, Map, Struct:
		data, ok = t.unpackContainer(kind, tag, data)
	}
	if ok && lead&packedNoted != 0 {
		var note []byte
		note, data, ok = cutCounted(data)
		t.Annotate(ref, note)
	}
	return data, ok
}

func (t *Tree) unpackContainer(kind Kind, tag Tag, data []byte) (rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)) {
		return nil, false
	}
	ref, data := t.Begin(kind, tag), data[n:]
	for range childCount(kind, size) {
		if data, ok = t.unpack(data); !ok {
			return nil, false
		}
	}
	t.End(ref, int(size))
	return data, true
}

// Adopt returns the place of v in this tree, copying it only if it belongs to another.
func (t *Tree) Adopt(v Value) Ref {
	if v.tree == t {
		return v.ref
	}
	return t.Add(v)
}
