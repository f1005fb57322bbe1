package expression

import (
	"bytes"
	"errors"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// function computes a value from arguments that have been evaluated.
type function func(e *Evaluator, arguments []record.Value) (record.Value, error)

// builtIn is our form of a function or a unary operator, for one number of arguments.
type builtIn struct {
	call      function
	arguments int
	// replaces says that expr's own would lose something: precision, order, or an
	// error. Otherwise ours is only faster, and the machine keeps to expr's.
	replaces bool
}

// The names of the functions that only a rewritten tree calls.
const (
	sliceName = "[:]"
	wordsName = "split()"
)

func lookUp(name string) builtIn {
	if call := replacement(name); call != nil {
		return builtIn{call, 1, true}
	}
	switch name {
	case sliceName:
		return builtIn{slice, 3, true}
	case wordsName:
		return builtIn{words, 1, true}
	case "indexOf":
		return builtIn{finder(name, bytes.Index), 2, true}
	case "lastIndexOf":
		return builtIn{finder(name, bytes.LastIndex), 2, true}
	case "len":
		return builtIn{call: length, arguments: 1}
	case "trim":
		return builtIn{call: trim, arguments: 1}
	case "lower":
		return builtIn{call: caseChanger(name, unicode.ToLower), arguments: 1}
	case "upper":
		return builtIn{call: caseChanger(name, unicode.ToUpper), arguments: 1}
	case "split":
		return builtIn{call: split, arguments: 2}
	default:
		return builtIn{}
	}
}

func replacement(name string) function {
	switch name {
	case "!", "not":
		return not
	case "-":
		return negate
	case "+":
		return positive
	case "abs":
		return absolute
	case "sum":
		return sum
	case "int":
		return toInt
	case "float":
		return toFloat
	case "decimal":
		return toDecimal
	case "string":
		return toString
	case "type":
		return typeName
	case "toJSON":
		return toJSON
	case "fromJSON":
		return fromJSON
	case "keys", "values", "toPairs":
		return entryLister(name)
	default:
		return nil
	}
}

func condition(e *Evaluator, arguments []record.Value) (record.Value, error) {
	holds, err := truth(arguments[0], nil)
	return e.boolean(holds), err
}

func not(e *Evaluator, arguments []record.Value) (record.Value, error) {
	holds, err := truth(arguments[0], nil)
	return e.boolean(!holds), err
}

func (e *Evaluator) container(kind record.Kind, count int, children ...record.Value) record.Value {
	ref := e.tree.Begin(kind, record.Plain)
	for _, child := range children {
		e.tree.Add(child)
	}
	return e.tree.Value(e.tree.End(ref, count))
}

func makeList(e *Evaluator, elements []record.Value) (record.Value, error) {
	return e.container(record.List, len(elements), elements...), nil
}

// mapMaker makes a literal whose names are all written out an object, as in JSON, so that a table gives each a column.
func mapMaker(n *ast.MapNode) function {
	if !hasFixedNames(n) {
		return makeMap
	}
	return func(e *Evaluator, keysAndValues []record.Value) (record.Value, error) {
		ref := e.tree.Next()
		if _, err := makeMap(e, keysAndValues); err != nil {
			return e.null, err
		}
		e.tree.Retag(ref, record.JSON)
		return e.tree.Value(ref), nil
	}
}

func makeMap(e *Evaluator, keysAndValues []record.Value) (record.Value, error) {
	for i := 0; i < len(keysAndValues); i += 2 {
		for j := 0; j < i; j += 2 {
			if equal, err := e.equal(keysAndValues[i], keysAndValues[j]); equal && err == nil {
				return e.null, errors.New("the map has the " + describeMember(keysAndValues[i]) + " twice")
			}
		}
	}
	return e.container(record.Map, len(keysAndValues)/2, keysAndValues...), nil
}

// entryLister returns keys, values or toPairs, which keep the map's own order.
func entryLister(name string) function {
	return func(e *Evaluator, arguments []record.Value) (record.Value, error) {
		m := arguments[0]
		if !hasEntries(m) {
			return e.null, errOperands(name, m)
		}
		list := e.tree.Begin(record.List, record.Plain)
		for key, value := range m.Entries() {
			switch name {
			case "keys":
				e.tree.Add(key)
			case "values":
				e.tree.Add(value)
			default:
				e.container(record.List, 2, key, value)
			}
		}
		return e.tree.Value(e.tree.End(list, m.Len())), nil
	}
}

func length(e *Evaluator, arguments []record.Value) (record.Value, error) {
	v := arguments[0]
	if !isText(v) && v.Kind() < record.List {
		return e.null, errOperands("len", v)
	}
	return e.integer(size(v)), nil
}

func trim(e *Evaluator, arguments []record.Value) (record.Value, error) {
	if arguments[0].Kind() != record.String {
		return e.null, errOperands("trim", arguments...)
	}
	return e.text(bytes.TrimSpace(arguments[0].Bytes())), nil
}

// caseChanger returns lower or upper. They keep bytes that are not UTF-8.
func caseChanger(name string, change func(rune) rune) function {
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(change(rune(c)))
	}
	return func(e *Evaluator, arguments []record.Value) (record.Value, error) {
		if arguments[0].Kind() != record.String {
			return e.null, errOperands(name, arguments...)
		}
		buf, start := e.tree.BeginBytes()
		for text, size := arguments[0].Bytes(), 0; len(text) > 0; text = text[size:] {
			r := rune(text[0])
			if size = 1; r < utf8.RuneSelf {
				buf = append(buf, ascii[r])
			} else if r, size = utf8.DecodeRune(text); size == 1 {
				buf = append(buf, text[0])
			} else {
				buf = utf8.AppendRune(buf, change(r))
			}
		}
		return e.endText(buf, start), nil
	}
}

func split(e *Evaluator, arguments []record.Value) (record.Value, error) {
	if arguments[0].Kind() != record.String || arguments[1].Kind() != record.String {
		return e.null, errOperands("split", arguments...)
	}
	text, separator := arguments[0].Bytes(), arguments[1].Bytes()
	list, count := e.tree.Begin(record.List, record.Plain), 0
	if len(separator) != 1 {
		for part := range bytes.SplitSeq(text, separator) {
			e.tree.AddBytes(record.String, record.Plain, part)
			count++
		}
		return e.tree.Value(e.tree.End(list, count)), nil
	}
	for end := bytes.IndexByte(text, separator[0]); end >= 0; end = bytes.IndexByte(text, separator[0]) {
		e.tree.AddBytes(record.String, record.Plain, text[:end])
		text, count = text[end+1:], count+1
	}
	e.tree.AddBytes(record.String, record.Plain, text)
	count++
	return e.tree.Value(e.tree.End(list, count)), nil
}

// toString gives text and bytes as they are, and anything else as JSON shows it, without quotes.
func toString(e *Evaluator, arguments []record.Value) (record.Value, error) {
	switch v := arguments[0]; {
	case isText(v):
		return e.text(v.Bytes()), nil
	case v.Kind() == record.Null:
		return e.null, errOperands("string", v)
	}
	text, err := toJSON(e, arguments)
	return e.text(bytes.Trim(text.Bytes(), `"`)), err
}

func toJSON(e *Evaluator, arguments []record.Value) (record.Value, error) {
	buf, start := e.tree.BeginBytes()
	buf, err := textformat.AppendJSON(buf, arguments[0])
	return e.endText(buf, start), err
}

func fromJSON(e *Evaluator, arguments []record.Value) (record.Value, error) {
	if !isText(arguments[0]) {
		return e.null, errOperands("fromJSON", arguments...)
	}
	ref, err := textformat.ParseJSON(e.tree, arguments[0].Bytes(), e.limits)
	return e.tree.Value(ref), err
}

func typeName(e *Evaluator, arguments []record.Value) (record.Value, error) {
	names := [...]string{
		record.Null: "nil", record.Bool: "bool", record.Int: "int", record.Float: "float", record.Decimal: "decimal",
		record.String: "string", record.Bytes: "bytes", record.Date: "date", record.Time: "time",
		record.Timestamp: "timestamp", record.List: "array", record.Map: "map", record.Struct: "map",
	}
	return e.tree.Value(e.tree.AddString(record.Plain, names[arguments[0].Kind()])), nil
}
