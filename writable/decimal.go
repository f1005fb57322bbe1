package writable

import (
	"math"

	"github.com/hfmt/hfmt/internal/bigint"
	"github.com/hfmt/hfmt/internal/plural"
	"github.com/hfmt/hfmt/record"
)

// sqoopDecimal is a BigDecimal as Sqoop writes it: the scale, then the unscaled value as a long or as digits.
type sqoopDecimal struct {
	precision, scale int // precision 0: any
}

func (s *sqoopDecimal) valueType() *record.Type {
	return &record.Type{Kind: record.Decimal, Precision: s.precision, Scale: s.scale, Open: s.precision == 0}
}

func (s *sqoopDecimal) read(d *decoder) {
	const mostDigits = 10_000
	scale := d.Int32()
	if d.flag() {
		d.big.SetInt64(d.Int64())
	} else {
		start := d.at
		digits := d.take(d.VInt())
		if len(digits) > mostDigits {
			digits = nil
		}
		if _, ok := d.big.SetString(string(digits), 10); !ok {
			d.failAt(start, "a decimal is not up to %d digits", mostDigits)
			return
		}
	}
	d.addDecimal(int(scale))
}

// addDecimal adds the number whose unscaled value is in d.big.
func (d *decoder) addDecimal(scale int) record.Ref {
	buf, start := d.tree.BeginBytes()
	return d.tree.EndBytes(record.Decimal, record.Plain, record.AppendDecimal(buf, &d.big, scale), start)
}

func (s *sqoopDecimal) write(e *encoder, v record.Value) {
	scale := s.scale
	if s.precision == 0 {
		scale, _ = v.DecimalScale() // unscale reports the same error
	}
	e.unscale(v, s.precision, scale)
	intShape.put(e, int64(scale))
	if n := e.big.Int64(); e.big.IsInt64() && n > math.MinInt64 && n < math.MaxInt64 {
		e.Bool(true)
		e.Int64(n)
	} else {
		e.Bool(false)
		e.Text(e.big.String())
	}
}

// unscale puts v times 10^scale in e.big.
func (e *encoder) unscale(v record.Value, precision, scale int) {
	if e.big.SetInt64(0); !e.blank(v) {
		e.Fail(v.ToUnscaled(&e.big, precision, scale))
	}
}

// hiveDecimal is a HiveDecimalWritable: the scale, then the unscaled value in two's complement.
type hiveDecimal struct{}

func (hiveDecimal) valueType() *record.Type { return &record.Type{Kind: record.Decimal, Open: true} }

func (hiveDecimal) read(d *decoder) {
	const mostBytes = 64 // Hive's 38 digits take 16
	start := d.at
	scale := vintShape.get(d)
	b := d.take(d.VInt())
	if len(b) == 0 || len(b) > mostBytes {
		d.failAt(start, "a decimal has %s", plural.Of(len(b), "byte"))
		return
	}
	bigint.Set(&d.big, b)
	d.addDecimal(int(scale))
}

func (hiveDecimal) write(e *encoder, v record.Value) {
	const precision = 38
	scale, _ := v.LeastScale() // unscale reports the same error
	scale = min(scale, precision)
	e.unscale(v, precision, scale)
	var room [precision]byte
	b := bigint.Append(room[:0], &e.big, 0)
	e.VInt(int64(scale))
	e.VInt(int64(len(b)))
	e.Raw(b)
}
