package diff

import (
	"encoding/base64"
	"fmt"
	"hash/maphash"
	"io"

	"github.com/hfmt/hfmt/record"
)

// longestKept is the most text or bytes that are compared as they are. That takes a copy, so more go by their digest.
const longestKept = 1 << 20

// digester replaces long values by 128 bits of hash, whose seeds are random so that no data can spell one.
type digester struct {
	seeds [2]maphash.Seed
	// inBase64 says that bytes are compared as the text that stands for them.
	inBase64 bool
}

func (d digester) isLong(v record.Value) bool {
	switch v.Kind() {
	case record.Bytes:
		if d.inBase64 {
			return base64.StdEncoding.EncodedLen(v.Len()) > longestKept
		}
		return v.Len() > longestKept
	case record.String:
		return v.Len() > longestKept
	default:
		return false
	}
}

// appendDigest appends the digest of what write writes, which cannot fail.
func (d digester) appendDigest(dst []byte, write func(io.Writer)) []byte {
	var halves [2]maphash.Hash
	halves[0].SetSeed(d.seeds[0])
	halves[1].SetSeed(d.seeds[1])
	write(io.MultiWriter(&halves[0], &halves[1]))
	return fmt.Appendf(dst, "%016x%016x", halves[0].Sum64(), halves[1].Sum64())
}

// addDigest adds what stands for a value that is long.
func (d digester) addDigest(tree *record.Tree, v record.Value) record.Ref {
	kind, write := v.Kind(), writing(v.Bytes())
	if kind == record.Bytes && d.inBase64 {
		kind, write = record.String, func(w io.Writer) {
			encoder := base64.NewEncoder(base64.StdEncoding, w)
			_, _ = encoder.Write(v.Bytes())
			_ = encoder.Close()
		}
	}
	return tree.AddBytes(kind, record.Plain, d.appendDigest(nil, write))
}

func writing(parts ...[]byte) func(io.Writer) {
	return func(w io.Writer) {
		for _, part := range parts {
			_, _ = w.Write(part)
		}
	}
}

// shorten returns v with digests for the long values in it. A map's keys stay, since JSON may respell them.
func (d digester) shorten(tree *record.Tree, v record.Value) record.Value {
	if !d.holdsLong(v) {
		return v
	}
	return tree.Value(rebuild(tree, v, func(scalar record.Value) record.Ref {
		if d.isLong(scalar) {
			return d.addDigest(tree, scalar)
		}
		return tree.Add(scalar)
	}))
}

func (d digester) holdsLong(v record.Value) bool {
	if v.Kind() < record.List {
		return d.isLong(v)
	}
	for left, child := v.Len(), v.First(); left > 0; left, child = left-1, child.Next() {
		if v.Kind() != record.List {
			child = child.Next()
		}
		if d.holdsLong(child) {
			return true
		}
	}
	return false
}

// rebuild copies v, and leaves to addScalar each scalar but a map's keys.
func rebuild(tree *record.Tree, v record.Value, addScalar func(record.Value) record.Ref) record.Ref {
	if v.Kind() < record.List {
		return addScalar(v)
	}
	container := tree.Begin(v.Kind(), v.Tag())
	for left, child := v.Len(), v.First(); left > 0; left, child = left-1, child.Next() {
		if v.Kind() != record.List {
			tree.Add(child)
			child = child.Next()
		}
		rebuild(tree, child, addScalar)
	}
	return tree.End(container, v.Len())
}
