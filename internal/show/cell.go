package show

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// appendValue appends v as Spark's cast for display spells it. It may stop once dst has enough bytes.
func appendValue(dst []byte, v record.Value, enough int) []byte {
	if len(dst) >= enough {
		return dst
	}
	switch v.Kind() {
	case record.Null:
		return append(dst, "NULL"...)
	case record.Bool, record.Int, record.Float:
		return javaser.AppendScalar(dst, v)
	case record.Decimal, record.String:
		return writable.AppendValidUTF8(dst, v.Bytes()[:min(v.Len(), enough)])
	case record.Bytes:
		return fmt.Appendf(dst, "[% X]", v.Bytes()[:min(v.Len(), enough)])
	case record.Date:
		return record.AppendISO(dst, v)
	case record.Time:
		return v.Moment().WallClock().AppendFormat(dst, "15:04:05.999999999")
	case record.Timestamp:
		m := v.Moment()
		return time.Unix(m.Seconds, int64(m.Nanos)).UTC().AppendFormat(dst, "2006-01-02 15:04:05.999999999")
	default:
		return appendContainer(dst, v, enough)
	}
}

func appendContainer(dst []byte, v record.Value, enough int) []byte {
	brackets := "{}"
	if v.Kind() == record.List && v.Tag() != record.Tuple {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for i, item := 0, v.First(); i < v.Len() && len(dst) < enough; i, item = i+1, item.Next() {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if v.Kind() == record.Map {
			dst = append(appendValue(dst, item, enough), " -> "...)
		}
		if v.Kind() != record.List {
			item = item.Next()
		}
		dst = appendValue(dst, item, enough)
	}
	return append(dst, brackets[1])
}

// appendEscaped spells out control characters: seven as Spark does, and the rest, which it lets through, in hex.
func appendEscaped(dst, text []byte) []byte {
	const controls, letters = "\n\r\t\f\b\v\a", "nrtfbva"
	for _, r := range string(text) {
		if !unicode.IsControl(r) {
			dst = utf8.AppendRune(dst, r)
		} else if i := strings.IndexRune(controls, r); i >= 0 {
			dst = append(dst, '\\', letters[i])
		} else {
			dst = fmt.Appendf(dst, `\x%02x`, r)
		}
	}
	return dst
}

// truncate cuts text, in place, if it has more than limit UTF-16 units.
func truncate(text []byte, limit int) []byte {
	const dots = "..."
	units, end, halved := 0, 0, false
	for at, r := range string(text) {
		if units <= limit-len(dots) {
			end, halved = at, units < limit-len(dots)
		}
		if units += utf16.RuneLen(r); units <= limit {
			continue
		}
		if text = text[:end]; halved {
			text = append(text, '?') // what Java prints for half a surrogate pair
		}
		return append(text, dots...)
	}
	return text
}

var fullWidth = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x1100, Hi: 0x115f, Stride: 1}, {Lo: 0x2e80, Hi: 0xa4cf, Stride: 1},
	{Lo: 0xac00, Hi: 0xd7a3, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	{Lo: 0xfe10, Hi: 0xfe19, Stride: 1}, {Lo: 0xfe30, Hi: 0xfe6f, Stride: 1},
	{Lo: 0xff00, Hi: 0xff60, Stride: 1}, {Lo: 0xffe0, Hi: 0xffe6, Stride: 1},
}}

// width is Spark's idea of how many columns text takes on a terminal.
func width(text []byte) int {
	n := 0
	for _, r := range string(text) {
		if n += utf16.RuneLen(r); r >= 0x1100 && unicode.Is(fullWidth, r) {
			n++
		}
	}
	return n
}
