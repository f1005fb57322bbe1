package writable

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/mutf"
	"github.com/hfmt/hfmt/record"
)

// text is a String after its length. Like a Text, it may hold any bytes.
type text struct{ extent }

var (
	textShape = &text{extent{length: vintShape}}
	restText  = &text{extent{length: toTheEnd{}}}
)

func (*text) valueType() *record.Type { return &record.Type{Kind: record.String} }

func (s *text) read(d *decoder) {
	n, present := s.open(d)
	if !present {
		return
	}
	b := d.take(n)
	if d.transcode == nil {
		d.tree.AddBytes(record.String, record.Plain, b)
		return
	}
	buf, start := d.tree.BeginBytes()
	buf, err := d.transcode(buf, b)
	if err != nil {
		d.Fail(err)
		return
	}
	d.transcoded = d.transcoded || !bytes.Equal(buf[start:], b)
	d.tree.EndBytes(record.String, record.Plain, buf, start)
}

func (s *text) write(e *encoder, v record.Value) {
	if !s.wroteNull(e, v.Kind() == record.Null) {
		b := e.textOf(v)
		s.put(e, int64(len(b)))
		e.Raw(b)
	}
}

// textOf lends v as text. A number or a date loses nothing by being spelled out.
func (e *encoder) textOf(v record.Value) []byte {
	switch kind := v.Kind(); {
	case kind == record.String, kind == record.Decimal, kind == record.Bytes && v.Tag() != record.MD5:
		return v.Bytes()
	case kind == record.Date, kind == record.Time, kind == record.Timestamp:
		e.text = record.AppendISO(e.text[:0], v)
	case e.blank(v):
		return nil
	case kind == record.Null, kind >= record.List && !e.lossy:
		e.refuse("%s is not text", v.Describe())
		return nil
	default:
		e.text = AppendString(e.text[:0], v)
	}
	return e.text
}

// utf is a String in Java's modified UTF-8.
type utf struct {
	tag      record.Tag
	plainNUL bool // as Hadoop's UTF8 class writes it
}

var (
	utfShape        = &utf{}
	javaStringShape = &utf{plainNUL: true}
)

func (s *utf) valueType() *record.Type { return &record.Type{Kind: record.String, Tag: s.tag} }

func (s *utf) read(d *decoder) {
	b := d.utf()
	if mutf.IsPlain(b) {
		d.tree.AddBytes(record.String, s.tag, b)
		return
	}
	buf, start := d.tree.BeginBytes()
	ref := d.tree.EndBytes(record.String, s.tag, mutf.Decode(buf, b), start)
	if s.tag == record.LegacyUTF8 { // which, like Text, may hold any bytes
		d.remark(ref, aboutOrder, "", b)
	} else if !mutf.Valid(d.tree.Value(ref).Bytes()) {
		d.failAt(d.at-len(b), "a string is not in Java's modified UTF-8")
	}
}

func (s *utf) write(e *encoder, v record.Value) {
	if v.Tag() == record.LegacyUTF8 && s.tag == record.LegacyUTF8 {
		if stored, ok := remarksOn(v).find(aboutOrder); ok {
			e.Int16(int16(len(stored)))
			e.Raw(stored)
			return
		}
	}
	b := e.textOf(v)
	if !mutf.Valid(b) {
		if !e.lossy {
			e.refuse("%s is not UTF-8, as a Java string must be", v.Describe())
		}
		b = AppendValidUTF8(nil, b)
	}
	e.utf(b, s.plainNUL)
}

// char is one UTF-16 unit, shown as a String.
type char struct{}

func (char) valueType() *record.Type { return &record.Type{Kind: record.String} }

func (char) read(d *decoder) {
	buf, start := d.tree.BeginBytes()
	d.tree.EndBytes(record.String, record.Plain, mutf.AppendUnit(buf, rune(d.unsigned(2))), start)
}

func (char) write(e *encoder, v record.Value) {
	b := e.textOf(v)
	unit, size := utf8.DecodeRune(b)
	if lone := mutf.UnitAt(b); utf16.IsSurrogate(lone) {
		unit, size = lone, 3
	}
	if size != len(b) || size == 0 || unit > 0xffff || unit == utf8.RuneError && size == 1 {
		e.refuse("%s is not one Java char", v.Describe())
	}
	e.Int16(int16(unit))
}
