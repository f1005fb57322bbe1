package diff

import (
	"bytes"
	"encoding/base64"
	"slices"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// A long value is cut down to a few pages of its JSON, which would be a larger copy than the value itself.
const (
	pageSize  = 4096
	keptPages = 3
)

// abridged returns the records, each a batch of one or nil. If either is long, the large
// values of both are cut down to where they first differ from their counterparts.
func abridged(records [2]*record.Batch) (short [2]*record.Batch) {
	if !slices.ContainsFunc(records[:], func(one *record.Batch) bool {
		return one != nil && (digester{}.holdsLong(one.Rows.At(0).Key) || digester{}.holdsLong(one.Rows.At(0).Value))
	}) {
		return records
	}
	var large [2][]record.Value
	for side, one := range records {
		withLarge(one, func(v record.Value) []byte {
			large[side] = append(large[side], v)
			return nil
		})
	}
	for side, one := range records {
		others := large[1-side]
		short[side] = withLarge(one, func(v record.Value) []byte {
			first := 0
			if len(others) > 0 {
				first, others = max(equalPages(v, others[0])-1, 0), others[1:]
			}
			return wholeCharacters(v.Kind(), pages(v, first, keptPages))
		})
	}
	return short
}

// withLarge returns a copy of a record, with what replace gives for each value of more than the pages that are kept.
func withLarge(one *record.Batch, replace func(record.Value) []byte) *record.Batch {
	if one == nil {
		return nil
	}
	out, rec, key := new(record.Batch), one.Rows.At(0), record.NoKey
	addScalar := func(v record.Value) record.Ref {
		if (v.Kind() == record.String || v.Kind() == record.Bytes) && len(pages(v, keptPages, 1)) > 0 {
			return out.Rows.AddBytes(v.Kind(), record.Plain, replace(v))
		}
		return out.Rows.Add(v)
	}
	if rec.IsPair() {
		key = rebuild(&out.Rows.Tree, rec.Key, addScalar)
	}
	out.Rows.AddRecord(key, rebuild(&out.Rows.Tree, rec.Value, addScalar))
	return out
}

// pages returns the part of text or bytes that takes so many pages, in base64 if it is bytes.
func pages(v record.Value, first, count int) []byte {
	size := pageSize
	if v.Kind() == record.Bytes {
		size = base64.StdEncoding.DecodedLen(pageSize)
	}
	return v.Bytes()[min(first*size, v.Len()):min((first+count)*size, v.Len())]
}

// equalPages returns how many pages are the same in JSON before one that is not, or 0 if all are.
func equalPages(a, b record.Value) int {
	var texts [2][]byte
	for page := 0; ; page++ {
		for i, v := range [2]record.Value{a, b} {
			if v.Kind() == record.Bytes {
				texts[i] = base64.StdEncoding.AppendEncode(texts[i][:0], pages(v, page, 1))
			} else {
				texts[i] = append(texts[i][:0], pages(v, page, 1)...)
			}
		}
		if !bytes.Equal(texts[0], texts[1]) {
			return page
		} else if len(texts[0]) == 0 {
			return 0
		}
	}
}

// wholeCharacters drops what a cut has left of a character at either end of text.
func wholeCharacters(kind record.Kind, part []byte) []byte {
	if kind == record.Bytes {
		return part
	}
	return bytes.TrimFunc(part, func(r rune) bool { return r == utf8.RuneError })
}
