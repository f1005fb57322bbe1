package sql

import (
	"fmt"
	"strconv"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"github.com/hfmt/hfmt/internal/floattext"
	"github.com/hfmt/hfmt/record"
)

// The names of the functions that spell a value as Spark does.
const (
	booleanText = "boolean text"
	floatText   = "float text"   // also takes the float's bits
	decimalText = "decimal text" // also takes the scale
	integerHex  = "integer hex"
)

func (d *definitions) defineText() {
	d.unary(booleanText, func(c cell) (cell, error) { return d.made(strconv.AppendBool(d.buf[:0], c.word != 0), nil) })
	d.unary(integerHex, func(c cell) (cell, error) { return d.made(fmt.Appendf(d.buf[:0], "%X", uint64(c.word)), nil) })
	d.binary(floatText, func(c, bits cell) (cell, error) {
		return d.made(floattext.AppendJava(d.buf[:0], c.asFloat(), int(bits.word)), nil)
	})
	d.binary(decimalText, func(c, scale cell) (cell, error) {
		return d.made(d.value(c).ToDecimal(d.buf[:0], record.MaxPrecision, int(scale.word)))
	})
	d.scalar("concat", anyArity, func(args []cell) (cell, error) {
		text := d.buf[:0]
		for _, c := range args {
			text = c.appendDigits(text)
		}
		return d.made(text, nil)
	})
	d.unary("upper", d.changeCase(cases.Upper(language.Und)))
	d.unary("lower", d.changeCase(cases.Lower(language.Und)))
}

// made returns text that was appended to the converter's buffer.
func (v *converter) made(text []byte, err error) (cell, error) {
	v.buf = text
	return textCell(text), err
}

func (v *converter) changeCase(caser cases.Caser) unaryFunc {
	var mapping transform.Transformer = caser
	return func(c cell) (cell, error) {
		if c.isNumber() {
			return v.spelling(c)
		}
		text, _, err := transform.Append(mapping, v.buf[:0], c.bytes)
		return v.made(text, err)
	}
}
