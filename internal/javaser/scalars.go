package javaser

import (
	"fmt"
	"math/big"
	"strconv"

	"github.com/hfmt/hfmt/internal/bigint"
	"github.com/hfmt/hfmt/record"
)

func readBoxed(o instance) (id, bool) {
	if len(o.slots) != 1 {
		return null, false
	}
	return o.slots[0].value, true
}

// readSome returns the value itself, which only remembers that it was wrapped.
func readSome(o instance) (id, bool) {
	v, ok := readBoxed(o)
	n := o.nodes[v]
	n.somes++
	return o.add(n), ok && n.somes > 0
}

func readNone(o instance) (id, bool) { return o.add(node{label: o.label(noneLabel)}), true }

func readBigInteger(o instance) (id, bool) {
	sign, ok := o.integer("signum")
	magnitude := o.bytesOf(o.field("magnitude"), record.Bytes)
	if err := bigint.CheckSize(len(magnitude), o.limits); err != nil {
		o.fail(err)
	}
	if !ok || !o.spendOnDigits(len(magnitude)) {
		return null, false
	}
	if len(magnitude) < 8 || len(magnitude) == 8 && magnitude[0] < 0x80 {
		return o.addNumber(record.Int, record.Plain, int64(bigEndian(magnitude))*min(max(sign, -1), 1)), true
	}
	n := new(big.Int).SetBytes(magnitude)
	if sign < 0 {
		n.Neg(n)
	}
	if n.IsInt64() {
		return o.addNumber(record.Int, record.Plain, n.Int64()), true
	}
	return o.addText(record.Decimal, record.BigInt, o.endMade(n.Append(o.made, 10))), true
}

// spendOnDigits keeps one large magnitude from being converted again and again.
func (g *graph) spendOnDigits(size int) bool { return g.spend(size * 4) }

func readBigDecimal(o instance) (id, bool) {
	scale, ok := o.integer("scale")
	unscaled := o.field("intVal")
	var room [48]byte
	text := room[:0]
	switch n := &o.nodes[unscaled]; {
	case n.kind == record.Int:
		text = strconv.AppendInt(text, n.moment.Seconds, 10)
	case n.tag == record.BigInt && o.spend(len(o.bytes(n.span))):
		text = append(text, o.bytes(n.span)...)
	default:
		return null, false
	}
	grown, isNumber := record.AppendScientific(o.made, strconv.AppendInt(append(text, 'e'), -scale, 10))
	return o.addText(record.Decimal, record.Plain, o.endMade(grown)), ok && isNumber
}

func readScalaNumber(o instance) (id, bool) {
	v := o.field("bigDecimal", "bigInteger", "_bigInteger")
	if v == null {
		v = o.field("_long")
	}
	return v, v != null
}

func readUUID(o instance) (id, bool) {
	high, hasHigh := o.integer("mostSigBits")
	low, hasLow := o.integer("leastSigBits")
	text := fmt.Appendf(o.made, "%08x-%04x-%04x-%04x-%012x", uint64(high)>>32, uint16(high>>16), uint16(high), uint64(low)>>48, low&(1<<48-1))
	return o.addText(record.String, record.Plain, o.endMade(text)), hasHigh && hasLow
}
