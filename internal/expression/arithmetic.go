package expression

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"time"

	"github.com/hfmt/hfmt/internal/checked"
	"github.com/hfmt/hfmt/record"
)

// arithmetic is one of the operators + - * / %.
type arithmetic byte

func (op arithmetic) apply(e *Evaluator, a, b record.Value) (record.Value, error) {
	switch {
	case isTime(a) || isTime(b):
		return op.onTimes(e, a, b)
	case op == '+' && isText(a) && a.Kind() == b.Kind():
		buf, start := e.tree.BeginBytes()
		return e.tree.Value(e.tree.EndBytes(a.Kind(), record.Plain, append(append(buf, a.Bytes()...), b.Bytes()...), start)), nil
	case !isNumber(a) || !isNumber(b):
		return e.null, errOperands(string(op), a, b)
	case op == '/' || a.Kind() == record.Float || b.Kind() == record.Float:
		return op.onFloats(e, a, b)
	case a.Kind() == record.Int && b.Kind() == record.Int:
		return op.onInts(e, a, b)
	default:
		return op.onDecimals(e, a, b)
	}
}

func errByZero() error { return errors.New("% cannot divide by zero") }

func errOverflow(format string, operands ...any) error {
	return record.Errorf(record.ErrLossy, format+" overflows 64 bits; decimal() makes a number that cannot", operands...)
}

func (op arithmetic) onInts(e *Evaluator, a, b record.Value) (record.Value, error) {
	x, y := a.Int(), b.Int()
	var n int64
	fits := true
	switch op {
	case '+':
		n, fits = checked.Add(x, y)
	case '-':
		n, fits = checked.Subtract(x, y)
	case '*':
		n, fits = checked.Multiply(x, y)
	default:
		if y == 0 {
			return e.null, errByZero()
		}
		n = x % y
	}
	switch {
	case !fits:
		return e.null, errOverflow("%d %c %d", x, op, y)
	case isDuration(a) || isDuration(b):
		return e.fromGo(time.Duration(n))
	default:
		return e.integer(n), nil
	}
}

func (op arithmetic) onFloats(e *Evaluator, a, b record.Value) (record.Value, error) {
	x, _ := a.CastFloat(64)
	y, _ := b.CastFloat(64)
	switch op {
	case '+':
		return e.float(x + y), nil
	case '-':
		return e.float(x - y), nil
	case '*':
		return e.float(x * y), nil
	case '/':
		return e.float(x / y), nil
	default:
		return e.float(math.Mod(x, y)), nil
	}
}

func (op arithmetic) onDecimals(e *Evaluator, a, b record.Value) (record.Value, error) {
	x, y := &e.x, &e.y
	scale, errA := a.ToScaled(x, 0)
	other, errB := b.ToScaled(y, 0)
	if err := cmp.Or(errA, errB); err != nil {
		return e.null, err
	}
	if op == '*' {
		return e.exact(x.Mul(x, y), scale+other), nil
	}
	if scale != other {
		scale, errA = a.ToScaled(x, other)
		_, errB = b.ToScaled(y, scale)
	}
	switch {
	case op == '+':
		x.Add(x, y)
	case op == '-':
		x.Sub(x, y)
	case y.Sign() == 0:
		return e.null, errByZero()
	default:
		x.Rem(x, y)
	}
	return e.exact(x, scale), cmp.Or(errA, errB)
}

// exact keeps even a small integer a Decimal, so that what is computed from it cannot overflow either.
func (e *Evaluator) exact(unscaled *big.Int, scale int) record.Value {
	buf, start := e.tree.BeginBytes()
	buf = record.AppendDecimal(buf, unscaled, scale)
	return e.tree.Value(e.tree.EndBytes(record.Decimal, decimalTag(buf[start:]), buf, start))
}

func (op arithmetic) onTimes(e *Evaluator, a, b record.Value) (record.Value, error) {
	switch {
	case op == '-' && isTime(a) && isTime(b):
		from, to := e.toTime(b), e.toTime(a)
		if span := to.Sub(from); from.Add(span).Equal(to) {
			return e.fromGo(span)
		}
		return e.null, record.Errorf(record.ErrLossy, "%w: a duration holds at most 292 years", errOperands("-", a, b))
	case op == '-' && isDuration(b):
		return e.fromGo(e.toTime(a).Add(-time.Duration(b.Int())))
	case op == '+' && isDuration(b):
		return e.fromGo(e.toTime(a).Add(time.Duration(b.Int())))
	case op == '+' && isDuration(a):
		return op.onTimes(e, b, a)
	default:
		return e.null, errOperands(string(op), a, b)
	}
}

func negate(e *Evaluator, arguments []record.Value) (record.Value, error) {
	switch v := arguments[0]; {
	case v.Kind() == record.Float:
		return e.tree.Value(e.tree.AddFloat(v.Tag(), -v.Float())), nil
	case v.Kind() == record.Int && v.Int() == math.MinInt64:
		return e.null, errOverflow("-(%d)", v.Int())
	case isNumber(v):
		return arithmetic('-').apply(e, e.integer(0), v)
	default:
		return e.null, errOperands("-", v)
	}
}

func positive(e *Evaluator, arguments []record.Value) (record.Value, error) {
	if !isNumber(arguments[0]) {
		return e.null, errOperands("+", arguments...)
	}
	return arguments[0], nil
}

func absolute(e *Evaluator, arguments []record.Value) (record.Value, error) {
	if !isNumber(arguments[0]) {
		return e.null, errOperands("abs", arguments...)
	}
	if f, _ := arguments[0].CastFloat(64); math.Signbit(f) {
		return negate(e, arguments)
	}
	return arguments[0], nil
}

func sum(e *Evaluator, arguments []record.Value) (total record.Value, err error) {
	list := arguments[0]
	if list.Kind() != record.List {
		return e.null, errOperands("sum", list)
	}
	total = e.integer(0)
	for i, item := 0, list.First(); i < list.Len() && err == nil; i, item = i+1, item.Next() {
		total, err = arithmetic('+').apply(e, total, item)
	}
	return total, err
}

// toInt drops a number's fraction. Text must spell an integer.
func toInt(e *Evaluator, arguments []record.Value) (record.Value, error) {
	v := arguments[0]
	if v.Kind() == record.Float {
		v = e.float(math.Trunc(v.Float()))
	} else if v.Kind() == record.Decimal {
		scale, err := v.ToScaled(&e.x, 0)
		if err != nil {
			return e.null, err
		}
		return e.tree.Value(e.tree.AddBigInt(e.x.Quo(&e.x, e.y.Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)))), nil
	}
	n, err := v.ToInt(64)
	return e.integer(n), err
}

func toFloat(e *Evaluator, arguments []record.Value) (record.Value, error) {
	f, err := arguments[0].CastFloat(64)
	return e.float(f), err
}

func toDecimal(e *Evaluator, arguments []record.Value) (record.Value, error) {
	scale, err := arguments[0].ToScaled(&e.x, 0)
	return e.exact(&e.x, scale), err
}
