package javaser

import (
	"bytes"
	"strconv"

	"github.com/hfmt/hfmt/internal/digits"
	"github.com/hfmt/hfmt/internal/floattext"
	"github.com/hfmt/hfmt/record"
)

// AppendString appends what toString gives in Scala. A value from another format
// is shown as the nearest Scala type, and an array by its contents.
func AppendString(dst []byte, v record.Value) []byte {
	switch kind := v.Kind(); {
	case v.Note() != nil:
	case kind == record.String || kind == record.Int:
		return AppendScalar(dst, v)
	default:
		return appendLabeled(dst, v, nil)
	}
	n, _ := cutNote(v.Note())
	for range n.somes {
		dst = append(dst, "Some("...)
	}
	dst = appendLabeled(dst, v, n.label)
	for range n.somes {
		dst = append(dst, ')')
	}
	return dst
}

func appendLabeled(dst []byte, v record.Value, label []byte) []byte {
	switch v.Kind() {
	case record.Null:
		if len(label) > 0 {
			return append(dst, label...)
		}
		return append(dst, "null"...)
	case record.Decimal:
		if text, ok := record.AppendScientific(dst, v.Bytes()); ok {
			return text
		}
	case record.Time, record.Timestamp:
		return appendMoment(dst, v, label)
	case record.List:
		return appendList(dst, v, label)
	case record.Map:
		return appendMap(dst, v, label)
	case record.Struct:
		return appendStruct(dst, v)
	}
	return AppendScalar(dst, v)
}

// AppendScalar appends a value that is no Null, List, Map or Struct as Java's and Hadoop's classes both print it.
func AppendScalar(dst []byte, v record.Value) []byte {
	switch v.Kind() {
	case record.String, record.Decimal:
		return append(dst, v.Bytes()...)
	case record.Int:
		return digits.Append(dst, v.Int())
	case record.Float:
		return floattext.AppendJava(dst, v.Float(), v.Tag().Bits())
	case record.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case record.Bytes:
		return appendHex(dst, v.Bytes())
	default:
		return record.AppendISO(dst, v)
	}
}

// appendHex prints bytes as a BytesWritable does: "01 ab".
func appendHex(dst, b []byte) []byte {
	const digits = "0123456789abcdef"
	if len(b) == 0 {
		return dst
	}
	for _, c := range b {
		dst = append(dst, digits[c>>4], digits[c&0xf], ' ')
	}
	return dst[:len(dst)-1]
}

func appendList(dst []byte, v record.Value, label []byte) []byte {
	open, comma, end := "(", ", ", ")"
	switch {
	case v.Tag() == record.Tuple:
		comma = ","
	case string(label) == javaLabel:
		open, end = "[", "]"
	case string(label) == rowLabel:
		open, comma, end = "[", ",", "]"
	case len(label) > 0:
		dst = append(dst, label...)
	case v.Tag() == record.Set || v.Tag() == record.FrozenSet:
		open = "Set("
	default:
		open = "List("
	}
	dst = append(dst, open...)
	before := ""
	for element := range v.Elements() {
		dst, before = AppendString(append(dst, before...), element), comma
	}
	return append(dst, end...)
}

func appendMap(dst []byte, v record.Value, label []byte) []byte {
	arrow, end := " -> ", ")"
	switch string(label) {
	case javaLabel:
		dst, arrow, end = append(dst, '{'), "=", "}"
	case "":
		dst = append(dst, "Map("...)
	default:
		dst = append(append(dst, label...), '(')
	}
	before := ""
	for key, value := range v.Entries() {
		dst, before = AppendString(append(AppendString(append(dst, before...), key), arrow...), value), ", "
	}
	return append(dst, end...)
}

// appendStruct prints an object as a case class does, and any other Struct as a Row.
func appendStruct(dst []byte, v record.Value) []byte {
	open, end, before := "[", "]", ""
	skip := v.Tag() == record.Object && v.Len() > 0 && v.First().Next().Kind() == record.String
	if skip {
		class := v.First().Next().Bytes()
		class, isModule := bytes.CutSuffix(class, []byte("$"))
		if dst = append(dst, class[bytes.LastIndexAny(class, ".$")+1:]...); isModule {
			return dst
		}
		open, end = "(", ")"
	}
	dst = append(dst, open...)
	for _, value := range v.Entries() {
		if !skip {
			dst, before = AppendString(append(dst, before...), value), ","
		}
		skip = false
	}
	return append(dst, end...)
}

func appendMoment(dst []byte, v record.Value, label []byte) []byte {
	m := v.Moment()
	clock := m.WallClock()
	if string(label) == sqlLabel {
		if dst = clock.AppendFormat(dst, "2006-01-02 15:04:05.999999999"); m.Nanos == 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	if v.Kind() == record.Timestamp {
		dst = clock.AppendFormat(dst, "2006-01-02T")
	}
	layout := "15:04:05.000000000"
	switch {
	case m.Nanos == 0 && clock.Second() == 0 && v.Tag() != record.Instant:
		layout = "15:04"
	case m.Nanos == 0:
		layout = "15:04:05"
	case m.Nanos%1e6 == 0:
		layout = "15:04:05.000"
	case m.Nanos%1e3 == 0:
		layout = "15:04:05.000000"
	}
	dst = clock.AppendFormat(dst, layout)
	if v.Tag() != record.Plain && m.Offset == 0 {
		dst = append(dst, 'Z')
	} else if v.Tag() != record.Plain {
		var room [48]byte
		iso := record.AppendISO(room[:0], v)
		dst = append(dst, iso[bytes.LastIndexAny(iso, "+-"):]...)
	}
	if len(label) > 0 {
		dst = append(append(append(dst, '['), label...), ']')
	}
	return dst
}
