package sql

import (
	"cmp"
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
	all := slices.Concat(args...)
	if _, isProbe := tr.text.probes[name]; isProbe {
		isVoid := func(o *origin) bool { return o.kind() == record.Null && !o.typ.Open }
		tr.text.probes[name] = tr.text.probes[name].with(slices.DeleteFunc(all, isVoid))
		return args[0]
	}
	switch name = strings.TrimPrefix(strings.TrimPrefix(name, fractionPrefix), tryPrefix); name {
	case "min", "max":
		return tr.extreme(at, count, r)
	case "first_value", "last_value", "nth_value", onlyRow, onlyValue, "lead", "lag":
		return r[in.p2]
	case "nullif":
		tr.mark(all, neededAsNumber)
		return args[0]
	case "abs":
		if tr.mark(all, neededAsNumber); all.hasDecimal() {
			return args[0]
		}
		return sameSort(all)
	case "ceil", "ceiling", "floor", "trunc", toNumber:
		tr.mark(all, neededAsNumber)
		return sameSort(all)
	case "div", toInteger, toPosition, toLength, toBoolean, "sign":
		tr.mark(all, neededAsNumber)
		return anInteger
	case toNumberIfAny:
		return anything
	case "+", "-", "*", "%", "sum", "round":
		return tr.computed(at, name, args)
	case exactSum, exactAdd, exactSubtract, exactMultiply, exactRemainder, exactRound:
		return tr.exactResult(at, name, args)
	default:
		return plainResult(name, all)
	}
}

// computed is call for what depends on its operands' types. While probing, it stands for the function that will replace it.
func (tr *trace) computed(at int, name string, args []origins) origins {
	if name == "round" {
		args = args[:1]
	}
	switch all := slices.Concat(args...); {
	case len(args) == 2 && addsDays(name, args[0], args[1]):
		return aDate
	case len(args) == 2 && slices.ContainsFunc(all, (*origin).isFloat):
		return aFloat
	case all.hasDecimal():
		return tr.exactResult(at, cmp.Or(exactOperators[name], "decimal_"+name), args)
	case len(args) == 2 && all.has(record.Decimal):
		return aFraction
	default:
		return sameSort(all)
	}
}

// sameSort returns the origins of numbers that are integers if computed from integers, and floats if from floats.
func sameSort(operands origins) (results origins) {
	for _, o := range operands {
		switch {
		case o.typ.Kind == record.Bool, o.typ.Kind == record.Int:
			results = results.with(anInteger)
		case o.isFloat():
			results = results.with(aFloat)
		case o.typ.Kind == record.Float:
			results = results.with(aFraction)
		default:
			results = results.with(aNumber)
		}
	}
	return results
}

// extreme is call for min and max, whose scalar forms the translation has left with two arguments.
func (tr *trace) extreme(at, count int, r registers) origins {
	first := tr.program[at].p2
	values := r[first]
	if count != 1 {
		values = values.with(r[first+1])
	}
	tr.order(values, tr.program[at-1].p4) // a CollSeq comes just before
	return values
}

// exactResult gives the result of exact arithmetic the scale that Spark would.
func (tr *trace) exactResult(at int, name string, args []origins) origins {
	result, scale, digits, known := tr.madeAt(at), 0, sparkDigits, true
	for _, arg := range args {
		typ := arg.commonType()
		known = known && !typ.Open && (typ.Kind == record.Decimal || typ.Kind <= record.Int)
		if digits = max(digits, typ.Precision); name == exactMultiply {
			scale += typ.Scale
		} else {
			scale = max(scale, typ.Scale)
		}
	}
	result.name, result.typ = "a result", decimalType(digits, scale)
	if !known || name == exactRound || scale > sparkDigits {
		result.typ = anyDecimal
	}
	tr.exactResults = tr.exactResults.with(origins{result})
	return origins{result}
}

// plainResult is call for the functions whose result has one type.
func plainResult(name string, args origins) origins {
	switch name {
	case "count", "length", "octet_length", "instr", "unicode", "like", "glob", "regexp", "regexpi", "random", "row_number",
		"rank", "dense_rank", "ntile", "json_array_length", "json_valid":
		return anInteger
	case "/", toDouble, "avg", "total", "pow", "power", "atan2", "ln", "log", "log2", "log10", "julianday", "percent_rank", "cume_dist", "pi":
		return aFloat
	case "unixepoch":
		return aNumber
	case dayPrefix + "+", dayPrefix + "-":
		return aDate
	case "date", "current_date", toDate:
		return aDateText
	case "time", "current_time", toTime:
		return aTimeText
	case "datetime", "current_timestamp", toTimestamp:
		return aTimestampText
	case "lower", "upper", "trim", "ltrim", "rtrim", "replace", "concat", "concat_ws", "group_concat", "string_agg", "printf",
		"format", "char", "hex", integerHex, "quote", "typeof", "strftime", "json", "json_array",
		"json_object", "json_type", "json_group_array", "json_group_object", "->":
		return aString
	case "substr", "substring":
		if !args.hasUnknown() && !args.has(record.Bytes) {
			return aString
		}
	}
	if realFunctions[name] != nil {
		return aFloat
	}
	return anything
}
