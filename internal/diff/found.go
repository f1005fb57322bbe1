package diff

import (
	"bytes"
	"errors"
	"strings"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
	"github.com/hfmt/hfmt/writable"
)

// Found is a record of one side.
type Found struct {
	Path   string
	Number int64 // in its side, from 1
	// Text is the record as JSON. Of a long one, it is the part where it first differs from the other side's.
	Text string
}

// describe sets the sides from their records, each a batch of one or nil, which have the given number.
func (d *Difference) describe(number int64, records [2]*record.Batch) {
	var texts [2][]byte
	for side, one := range abridged(records) {
		if one != nil {
			texts[side] = jsonOf(one)
		}
	}
	at := 0
	for at < min(len(texts[0]), len(texts[1])) && texts[0][at] == texts[1][at] {
		at++
	}
	d.LooksSame = bytes.Equal(texts[0], texts[1])
	for side, one := range records {
		if one == nil {
			continue
		}
		d.Sides[side] = &Found{Number: number, Text: excerpt(texts[side], at)}
		if located, ok := errors.AsType[*record.Error](one.Fail(0, nil)); ok {
			d.Sides[side].Path = located.Path
		}
	}
}

func jsonOf(one *record.Batch) []byte {
	text, err := textformat.AppendJSONLines(nil, one)
	if err != nil {
		rec := one.Rows.At(0)
		return writable.AppendString(append(writable.AppendString(nil, rec.Key), '\t'), rec.Value)
	}
	return text[:len(text)-1]
}

// excerpt cuts a long text down to the part around at.
func excerpt(text []byte, at int) string {
	const longest = 600
	if len(text) <= longest {
		return string(text)
	}
	start := max(0, at-longest/4)
	part := strings.ToValidUTF8(string(text[start:min(len(text), start+longest)]), "")
	if start > 0 {
		part = "..." + part
	}
	if start+longest < len(text) {
		part += "..."
	}
	return part
}
