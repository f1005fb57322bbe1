package delimited

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/hfmt/hfmt/internal/plural"
	"github.com/hfmt/hfmt/record"
)

// hiveSeparators are the separators of Hive's LazySimpleSerDe, one for each level of nesting.
const hiveSeparators = "\x01\x02\x03\x04\x05\x06\x07\x08\x0b\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d\x1e\x1f"

// hiveRow reads text as Hive's LazySimpleSerDe writes it: no quotes, \N for null,
// and the next separator for each level of nesting.
type hiveRow struct {
	caster
	separators [len(hiveSeparators)]string
	escape     byte
	null       string
	unescaped  []byte
}

func newHiveRow(opts *Options) hiveRow {
	h := hiveRow{caster: caster{lossy: opts.Lossy}, escape: opts.Escape, null: cmp.Or(opts.Null, `\N`)}
	for level := range h.separators {
		h.separators[level] = hiveSeparators[level : level+1]
	}
	for level, named := range []string{opts.Separator, opts.ItemSeparator, opts.MapKeySeparator} {
		h.separators[level] = cmp.Or(named, h.separators[level])
	}
	return h
}

// cut returns the text before and after the first separator of a level.
func (h *hiveRow) cut(text []byte, level int) (item, rest []byte, more bool) {
	separator := h.separators[level]
	var at int
	if h.escape == 0 {
		at = index(text, separator)
	} else {
		at = h.indexUnescaped(text, separator)
	}
	if at < 0 {
		return text, nil, false
	}
	return text[:at], text[at+len(separator):], true
}

func (h *hiveRow) indexUnescaped(text []byte, separator string) int {
	for at := 0; at+len(separator) <= len(text); at++ {
		if text[at] == h.escape {
			at++
		} else if string(text[at:at+len(separator)]) == separator {
			return at
		}
	}
	return -1
}

func (h *hiveRow) count(text []byte, level int) int {
	n := 0
	for more := true; more; n++ {
		_, text, more = h.cut(text, level)
	}
	return n
}

// errRowWidth explains a row with too few or too many fields.
func (h *hiveRow) errRowWidth(row []byte, columns int) error {
	fields, wayOut := h.count(row, 0), padOrCut
	switch {
	case fields == 1:
		wayOut = suggestSeparator(row, columns)
	case fields > columns && bytes.IndexByte(row, '"') >= 0:
		wayOut = "if its quotes protect separators, use --from csv"
	case fields == columns+1 && bytes.HasSuffix(row, []byte(h.separators[0])):
		wayOut = "it ends in a separator: name one more column, or use --lossy to cut the row"
	}
	return errWidth(fields, columns, wayOut)
}

func suggestSeparator(row []byte, columns int) string {
	advice, most := "name the separator with --separator, or pass over a title with --skip-lines", 0
	for _, separator := range slices.Concat([]string{"\x01"}, usualSeparators, []string{" "}) {
		switch n := bytes.Count(row, []byte(separator)); {
		case n == columns-1:
			return "it seems to need " + flagFor(separator)
		case n > most && separator != " ":
			advice, most = "it seems to need "+flagFor(separator)+", and other columns", n
		}
	}
	return advice
}

// value adds text as type t. Its items, if it has any, are parted by the separator of the given level.
func (h *hiveRow) value(text []byte, t *record.Type, level int) error {
	switch {
	case string(text) == h.null:
		h.tree.AddNull()
		return nil
	case t.Kind < record.List:
		return h.scalar(text, t)
	case level+1 >= len(h.separators):
		return record.Errorf(record.ErrUsage, "Hive has no separators for a type nested so deeply")
	case t.Kind == record.Struct:
		return h.fields(text, t, level)
	default:
		return h.items(text, t, level)
	}
}

func (h *hiveRow) scalar(text []byte, t *record.Type) error {
	if h.escape != 0 {
		text = h.unescape(text)
	}
	if t.Kind != record.Bytes {
		return h.parse(text, t)
	}
	// Hive writes base64, and reads anything else as the bytes themselves.
	buf, start := h.tree.BeginBytes()
	buf, err := base64.StdEncoding.AppendDecode(buf, text)
	if err != nil {
		buf = append(buf[:start], text...)
	}
	h.tree.EndBytes(record.Bytes, record.Plain, buf, start)
	return nil
}

func (h *hiveRow) unescape(text []byte) []byte {
	out := h.unescaped[:0]
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == h.escape && i+1 < len(text) {
			i++
			switch c = text[i]; c {
			case 'n':
				c = '\n'
			case 'r':
				c = '\r'
			}
		}
		out = append(out, c)
	}
	h.unescaped = out
	return out
}

// items adds a List or a Map.
func (h *hiveRow) items(text []byte, t *record.Type, level int) error {
	container, count := h.tree.Begin(t.Kind, record.Plain), 0
	for more := len(text) > 0; more; count++ {
		var item []byte
		var err error
		if item, text, more = h.cut(text, level); t.Kind == record.Map {
			err = h.entry(item, t, level+1)
		} else {
			err = h.value(item, t.Elem, level+1)
		}
		if err != nil {
			return err
		}
	}
	h.tree.End(container, count)
	return nil
}

func (h *hiveRow) entry(text []byte, t *record.Type, level int) error {
	key, value, found := h.cut(text, level)
	if !found {
		return record.Errorf(record.ErrLossy, "the map entry %.40q has no %q after its key (see --map-key-separator)", text, h.separators[level])
	}
	if err := h.value(key, t.Key, level+1); err != nil {
		return err
	}
	return h.value(value, t.Elem, level+1)
}

func (h *hiveRow) fields(text []byte, t *record.Type, level int) error {
	if len(text) == 0 && len(t.Fields) != 1 {
		h.tree.AddNull()
		return nil
	}
	if count := h.count(text, level); count != len(t.Fields) && !h.lossy {
		return record.Errorf(record.ErrLossy, "%.40q has %s for a struct of %d (see --item-separator)", text, plural.Of(count, "field"), len(t.Fields))
	}
	row, more := h.tree.Begin(record.Struct, record.Row), true
	for _, field := range t.Fields {
		h.tree.AddString(record.Plain, field.Name)
		if !more {
			h.tree.AddNull()
			continue
		}
		var item []byte
		item, text, more = h.cut(text, level)
		if err := h.value(item, field.Type, level+1); err != nil {
			return record.InField(field.Name, err)
		}
	}
	h.tree.End(row, len(t.Fields))
	return nil
}
