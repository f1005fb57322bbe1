package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// atoi returns the number in an operand, or 0 if there is none.
func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// call returns the origins of a function's result, and notes what it does with its arguments.
func (tr *trace) call(at int, r registers) origins {
	in := tr.program[at]
	name, arity, _ := strings.Cut(strings.TrimSuffix(in.p4, ")"), "(")
	count := atoi(arity)
	if strings.HasPrefix(in.op, "Agg") {
		count = in.p5
	}
	args := r.span(in.p2, max(count, 0))
	switch name {
	case "min", "max":
		return tr.extreme(at, name, count, r)
	case "first_value", "last_value", "nth_value", "lead", "lag":
		return r[in.p2]
	case "nullif":
		tr.mark(args[0].with(args[1]), comparedAsNumber)
		return args[0]
	case "abs":
		if args[0].hasDecimal() {
			tr.mark(args[0], computed)
			return args[0]
		}
		return tr.arithmetic(args[0], computed)
	case "ceil", "ceiling", "floor", "trunc":
		return tr.arithmetic(args[0], computed)
	case "sum", trialSum:
		if !args[0].hasDecimal() {
			return tr.arithmetic(args[0], computed)
		}
		tr.sumsDecimalsAsFloats = tr.sumsDecimalsAsFloats || name == "sum"
		tr.trialSumsDecimals = tr.trialSumsDecimals || name == trialSum
		fallthrough
	case exactSum, exactAdd, exactSubtract, exactMultiply:
		return tr.exactResult(at, name, args)
	default:
		return tr.plainResult(name, slices.Concat(args...))
	}
}

// extreme is call for min and max. An instruction does not say how many arguments their scalar forms have.
func (tr *trace) extreme(at int, name string, count int, r registers) (values origins) {
	if counts := tr.text.argumentCounts(name); count < 0 && len(counts) > 0 {
		if count = slices.Max(counts); count != slices.Min(counts) {
			values = anything
		}
	}
	for _, arg := range r.span(tr.program[at].p2, max(count, 1)) {
		values = values.with(arg)
	}
	tr.order(values, tr.program[at-1].p4) // a CollSeq comes just before
	return values
}

// exactResult gives the result of exact arithmetic the scale that Spark would.
func (tr *trace) exactResult(at int, name string, args []origins) origins {
	result, scale, digits, known := tr.madeAt(at), 0, sparkDigits, true
	for _, arg := range args {
		tr.mark(arg, readAsNumber)
		typ := arg.commonType()
		known = known && !typ.Open && (typ.Kind == record.Decimal || typ.Kind <= record.Int)
		if digits = max(digits, typ.Precision); name == exactMultiply {
			scale += typ.Scale
		} else {
			scale = max(scale, typ.Scale)
		}
	}
	result.name, result.typ = "that "+strings.Replace(name, exactSum, "sum", 1)+" gives", decimalType(digits, scale)
	if !known || scale > sparkDigits {
		result.typ = anyDecimal
	}
	tr.exactResults = tr.exactResults.with(origins{result})
	return origins{result}
}

// plainResult is call for the functions whose result has one type.
func (tr *trace) plainResult(name string, args origins) origins {
	switch name {
	case "count", "length", "octet_length", "instr", "unicode", "like", "glob", "regexp", "regexpi", "random", "row_number",
		"rank", "dense_rank", "ntile", "json_array_length", "json_valid":
		return anInteger
	case "sign":
		tr.mark(args, computed)
		return anInteger
	case "round", "mod", "total":
		tr.mark(args, rounded)
		return aFloat
	case "avg", "pow", "power", "sqrt", "exp", "ln", "log", "log2", "log10", "degrees", "radians", "sin", "cos", "tan",
		"asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh":
		tr.mark(args, readAsNumber)
		return aFloat
	case "julianday", "percent_rank", "cume_dist", "pi":
		return aFloat
	case "lower", "upper", "trim", "ltrim", "rtrim", "replace", "concat", "concat_ws", "group_concat", "string_agg", "printf",
		"format", "char", "hex", "quote", "typeof", "date", "time", "datetime", "strftime", "json", "json_array",
		"json_object", "json_type", "json_group_array", "json_group_object", "->":
		return aString
	case "substr", "substring":
		if !slices.ContainsFunc(args, func(o *origin) bool { return o.typ.Open || o.typ.Kind == record.Bytes }) {
			return aString
		}
	}
	return anything
}
