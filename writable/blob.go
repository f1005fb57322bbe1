package writable

import (
	"bytes"
	"encoding/hex"

	"github.com/hfmt/hfmt/record"
)

// blob is Bytes after their length.
type blob struct {
	extent
	tag record.Tag
}

var (
	bytesShape  = &blob{extent: extent{length: intShape}}
	restShape   = &blob{extent: extent{length: toTheEnd{}}}
	opaqueShape = &blob{extent{length: toTheEnd{}}, record.Opaque}
	md5Shape    = &blob{extent{length: fixedLength(16)}, record.MD5}
)

func (s *blob) valueType() *record.Type { return &record.Type{Kind: record.Bytes, Tag: s.tag} }

func (s *blob) read(d *decoder) {
	if n, present := s.open(d); present {
		d.tree.AddBytes(record.Bytes, s.tag, d.take(n))
	}
}

func (s *blob) write(e *encoder, v record.Value) {
	var err error
	start := len(e.buf)
	switch kind := v.Kind(); {
	case s.wroteNull(e, kind == record.Null):
		return
	case kind == record.Bytes:
		s.put(e, int64(len(v.Bytes())))
		e.Raw(v.Bytes())
		return
	case s.tag == record.Opaque && !isJSONString(v):
		e.refuse("the class is unknown, so it takes only its stored bytes, not %s", v.Describe())
	case s.tag == record.MD5 && kind == record.String:
		if e.buf, err = hex.AppendDecode(e.buf, bytes.TrimSpace(v.Bytes())); err != nil {
			e.refuse("%s is not hexadecimal", v.Describe())
		}
	case e.blank(v):
		size, _ := s.length.(fixedLength)
		e.buf = append(e.buf, make([]byte, size)...)
	default:
		e.buf, err = v.ToBytes(e.buf)
		e.Fail(err)
	}
	s.measure(e, start)
}

func isJSONString(v record.Value) bool { return v.Kind() == record.String && v.Tag() == record.JSON }
