package sql

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// notANumber is the text that stands for NaN, which SQLite would turn into null.
// As text it equals itself and sorts after every number, as NaN does in Spark.
const notANumber = "NaN"

// cell is a value as SQLite has it. Its bytes are borrowed.
type cell struct {
	kind  record.Kind // Null, Int, Float, String or Bytes
	word  int64       // an Int, or a Float's bits
	bytes []byte
}

func intCell(n int64) cell     { return cell{kind: record.Int, word: n} }
func textCell(b []byte) cell   { return cell{kind: record.String, bytes: b} }
func (c cell) float() float64  { return math.Float64frombits(uint64(c.word)) }
func (c cell) isNumber() bool  { return c.kind == record.Int || c.kind == record.Float }
func floatCell(f float64) cell { return cell{kind: record.Float, word: int64(math.Float64bits(f))} }

// numberCell is floatCell for what may be NaN.
func numberCell(f float64) cell {
	if math.IsNaN(f) {
		return textCell([]byte(notANumber))
	}
	return floatCell(f)
}

// asFloat returns an integer, a float or NaN as a float.
func (c cell) asFloat() float64 {
	switch c.kind {
	case record.Int:
		return float64(c.word)
	case record.Float:
		return c.float()
	default:
		return math.NaN()
	}
}

// literal spells a number or text in SQL.
func (c cell) literal() string {
	switch c.kind {
	case record.Int:
		return strconv.FormatInt(c.word, 10)
	case record.Float:
		return strings.Replace(strconv.FormatFloat(c.float(), 'e', -1, 64), "Inf", "9e999", 1)
	default:
		return "'" + strings.ReplaceAll(string(c.bytes), "'", "''") + "'"
	}
}

// cellOf borrows a value of SQLite's.
func cellOf(v sqlite3.Value) cell {
	switch v.Type() {
	case sqlite3.INTEGER:
		return intCell(v.Int64())
	case sqlite3.FLOAT:
		return floatCell(v.Float())
	case sqlite3.TEXT:
		return textCell(v.RawText())
	case sqlite3.BLOB:
		return cell{kind: record.Bytes, bytes: v.RawBlob()}
	default:
		return cell{}
	}
}

// storedCell returns the cell that addTo added.
func storedCell(v record.Value) cell {
	switch kind := v.Kind(); kind {
	case record.Null:
		return cell{}
	case record.Int, record.Float:
		return cell{kind: kind, word: v.Int()}
	default:
		return cell{kind: kind, bytes: v.Bytes()}
	}
}

func (c cell) addTo(tree *record.Tree) record.Ref {
	switch c.kind {
	case record.Null:
		return tree.AddNull()
	case record.Int:
		return tree.AddInt(record.Plain, c.word)
	case record.Float:
		return tree.AddFloat(record.Plain, c.float())
	default:
		return tree.AddBytes(c.kind, record.Plain, c.bytes)
	}
}

// giveTo makes c the result of a call from SQLite, which starts as null.
func (c cell) giveTo(call sqlite3.Context) {
	switch {
	case c.kind == record.Int:
		call.ResultInt64(c.word)
	case c.kind == record.Float:
		call.ResultFloat(c.float())
	case c.kind == record.String && len(c.bytes) == 0:
		call.ResultText("")
	case c.kind == record.String:
		call.ResultRawText(c.bytes)
	case c.kind == record.Bytes && len(c.bytes) == 0:
		call.ResultZeroBlob(0)
	case c.kind == record.Bytes:
		call.ResultBlob(c.bytes)
	}
}

// unsignedZero turns -0.0 into 0.0, which SQLite takes for the same and record.AppendKey does not.
func (c cell) unsignedZero() cell {
	if c.kind == record.Float && c.float() == 0 {
		c.word = 0
	}
	return c
}

// withNaN makes NaN a float again, for what is computed outside SQLite.
func (c cell) withNaN() cell {
	if c.kind == record.String {
		return floatCell(math.NaN())
	}
	return c
}

// compare orders numbers and text as SQLite does, when it converts neither.
func (c cell) compare(other cell) int {
	switch {
	case c.kind == record.Int && other.kind == record.Int:
		return cmp.Compare(c.word, other.word)
	case c.kind == record.Float && other.kind == record.Float:
		return cmp.Compare(c.float(), other.float())
	case c.kind == record.Int && other.kind == record.Float:
		return compareIntToFloat(c.word, other.float())
	case c.kind == record.Float && other.kind == record.Int:
		return -compareIntToFloat(other.word, c.float())
	case c.kind == other.kind:
		return bytes.Compare(c.bytes, other.bytes)
	default:
		return cmp.Compare(c.kind, other.kind)
	}
}

func compareIntToFloat(n int64, f float64) int {
	if f >= -math.MinInt64 {
		return -1
	}
	return cmp.Or(cmp.Compare(float64(n), f), cmp.Compare(n, int64(f)))
}

// asNumber returns the number of SQLite's that stands for a decimal, or null if none does.
// A float stands for its shortest digits, so floats keep the order of their decimals.
func asNumber(v record.Value) cell {
	scale, err := v.LeastScale()
	if err == nil && scale <= 0 {
		if n, err := v.ToInt(64); err == nil {
			return intCell(n)
		}
	} else if f, err := v.ToFloat(64); err == nil && !math.IsNaN(f) {
		return floatCell(f)
	}
	return cell{}
}

// cellMaker turns the values of columns into cells, each valid until the next.
type cellMaker struct{ buf []byte }

func (m *cellMaker) of(column *origin, v record.Value) (c cell, err error) {
	kind, want := v.Kind(), column.typ.Kind
	switch {
	case kind == record.Null:
		return cell{}, nil
	case kind == want && (kind == record.String || kind == record.Bytes):
		return cell{kind: kind, bytes: v.Bytes()}, nil
	case kind == want && kind <= record.Int:
		return intCell(v.Int()), nil
	case want == record.Float && isNumber(kind):
		return floatOf(v)
	case want == record.Decimal && isNumber(kind):
		return m.decimal(column, v)
	case kind == record.Date && want == record.Date:
		m.buf = record.AppendISO(m.buf[:0], v)
	case kind == want && kind < record.List, kind == record.Date && want == record.Timestamp:
		err = m.moment(v, want)
	case kind >= record.List && want >= record.List:
		m.buf, err = textformat.AppendJSON(m.buf[:0], v)
	default:
		err = record.Errorf(record.ErrLossy, "%s is here, but %.200s elsewhere; give the column one type with --columns", v.Describe(), column.typ)
	}
	return textCell(m.buf), err
}

func isNumber(kind record.Kind) bool { return kind >= record.Int && kind <= record.Decimal }

func floatOf(v record.Value) (_ cell, err error) {
	f := v.Float()
	if v.Kind() != record.Float {
		f, err = v.ToFloat(64)
	}
	return numberCell(f), err
}

func (m *cellMaker) decimal(column *origin, v record.Value) (_ cell, err error) {
	if column.asDigits {
		m.buf, err = v.ToDecimal(m.buf[:0], column.typ.Precision, column.typ.Scale)
		return textCell(m.buf), err
	}
	if c := asNumber(v); c.kind != record.Null {
		return c, nil
	}
	return cell{}, errTooManyDigits(v)
}

func errTooManyDigits(v record.Value) error {
	return record.Errorf(record.ErrLossy, "%s has more digits than SQLite's numbers, which this query mixes it with; CAST(x AS REAL) rounds it", v.Describe())
}

// moment spells a time as SQLite's functions and Spark's literals do. In UTC, the text sorts as the times do.
func (m *cellMaker) moment(v record.Value, kind record.Kind) error {
	layout := "15:04:05.999999999"
	if kind == record.Timestamp {
		layout = "2006-01-02 15:04:05.999999999"
	}
	moment, _, err := v.ToMoment(kind)
	moment.Offset = 0
	m.buf = moment.WallClock().AppendFormat(m.buf[:0], layout)
	return err
}

// appendDigits appends a number as a decimal, or text as it is.
func (c cell) appendDigits(dst []byte) []byte {
	switch c.kind {
	case record.Int:
		return strconv.AppendInt(dst, c.word, 10)
	case record.Float:
		return strconv.AppendFloat(dst, c.float(), 'f', -1, 64)
	default:
		return append(dst, c.bytes...)
	}
}

// addDecimal adds c as a Decimal, whether or not it spells one.
func (c cell) addDecimal(tree *record.Tree) record.Value {
	buf, start := tree.BeginBytes()
	return tree.Value(tree.EndBytes(record.Decimal, record.Plain, c.appendDigits(buf), start))
}
