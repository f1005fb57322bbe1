package python

import (
	"bytes"
	"encoding/hex"
	"math/big"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// name passes over an identifier, or several with dots between them.
func (p *parser) name() []byte {
	p.peek()
	n := identifierSize(p.rest)
	for n > 0 && n < len(p.rest) && p.rest[n] == '.' {
		n += 1 + identifierSize(p.rest[n+1:])
	}
	name := p.rest[:n]
	p.rest = p.rest[n:]
	return name
}

func (p *parser) atQuote() bool { return len(p.rest) > 0 && (p.rest[0] == '\'' || p.rest[0] == '"') }

// named reads a value that starts with a letter.
func (p *parser) named() bool {
	whole, ref := p.rest, p.tree.Next()
	switch name := p.name(); string(name) {
	case "None":
		p.tree.AddNull()
	case "True", "False":
		p.tree.AddBool(name[0] == 'T')
	case "np.True_", "np.False_":
		p.tree.AddBool(name[3] == 'T')
		p.note(ref, Note{Type: NumPyScalar, Detail: []byte("|b1")})
	case "inf", "nan", "infj", "nanj":
		p.rest = whole
		return p.number()
	default:
		if p.atQuote() {
			return string(name) == "b" && p.quoted(record.Bytes, record.Plain, false) || string(name) == "u" && p.quoted(record.String, record.Plain, true)
		}
		return len(name) > 0 && len(p.rest) > 0 && p.rest[0] == '(' && p.take("(") && p.call(name)
	}
	return true
}

// call reads what follows "name(" in the repr of a known class.
func (p *parser) call(name []byte) (ok bool) {
	ref := p.tree.Next()
	if p.atKeyword() && string(name) != "datetime.timedelta" && string(name) != "Row" {
		return isIdentifier(name) && p.fields(record.NamedTuple) && p.note(ref, Note{Type: NamedTuple, Detail: name})
	}
	switch string(name) {
	case "set":
		ok = p.set(record.Set)
	case "frozenset":
		ok = p.set(record.FrozenSet)
	case "bytearray":
		ok = p.take("b") && p.atQuote() && p.quoted(record.Bytes, record.ByteArray, false)
	case "Decimal":
		text, isText := p.word()
		ok = isText && AddDecimal(p.tree, text)
	case "datetime.date", "datetime.time", "datetime.datetime":
		ok = p.moment(name[len("datetime."):])
	case "datetime.timedelta":
		ok = p.addTimeDelta()
	case "OrderedDict":
		ok = p.mapping() && p.note(ref, Note{Type: OrderedDict})
	case "Counter":
		ok = p.mapping() && p.note(ref, Note{Type: Counter})
	case "defaultdict":
		ok = p.defaultDict()
	case "deque":
		ok = p.deque()
	case "range":
		ok = p.integersCall("builtins\nrange", 1)
	case "Fraction":
		ok = p.integersCall("fractions\nFraction")
	case "UUID":
		ok = p.uuid()
	case "array":
		ok = p.array()
	case "DenseVector":
		ok = p.denseVector(mlModule)
	case "SparseVector":
		ok = p.sparseVector()
	case "LabeledPoint":
		ok = p.labeledPoint()
	case "Row":
		return p.fields(record.Row)
	default:
		scalar, isNumPy := bytes.CutPrefix(name, []byte("np."))
		ok = isNumPy && p.numPyScalar(scalar)
	}
	return ok && p.take(")")
}

// atKeyword reports whether name= comes next, as in a namedtuple.
func (p *parser) atKeyword() bool {
	p.peek()
	size := identifierSize(p.rest)
	return size > 0 && bytes.HasPrefix(bytes.TrimLeft(p.rest[size:], " \t"), []byte("="))
}

// integersCall reads the two arguments of a range or a Fraction. A third, which has the given default, is a range's step.
func (p *parser) integersCall(global string, optional ...int64) bool {
	first, ok := p.integer()
	if !ok || !p.take(",") {
		return false
	}
	second, ok := p.integer()
	if len(optional) > 0 && ok && p.take(",") {
		optional[0], ok = p.integer()
	}
	addIntegersCall(p.tree, global, append([]int64{first, second}, optional...))
	return ok
}

func (p *parser) uuid() bool {
	text, ok := p.word()
	if !ok || len(text) != len("01234567-89ab-cdef-0123-456789abcdef") {
		return false
	}
	b, err := hex.AppendDecode(nil, bytes.ReplaceAll(text, []byte("-"), nil))
	addUUID(p.tree, new(big.Int).SetBytes(b))
	return err == nil && len(b) == 16
}

// word passes over a quoted string that has no escapes.
func (p *parser) word() (word []byte, ok bool) {
	if !p.take("'") {
		return nil, false
	}
	word, p.rest, ok = bytes.Cut(p.rest, []byte("'"))
	return word, ok && bytes.IndexByte(word, '\\') < 0
}

func (p *parser) integer() (int64, bool) {
	n, err := strconv.ParseInt(string(p.numeral()), 10, 64)
	return n, err == nil
}

// fields reads name=value items. A Row's names are those of columns, such as count(1).
func (p *parser) fields(tag record.Tag) bool {
	return p.items(p.tree.Begin(record.Struct, tag), ")", func() bool {
		p.peek()
		size := identifierSize(p.rest)
		if tag == record.Row && !p.atQuote() {
			size = bytes.IndexByte(p.rest, '=')
		}
		if size <= 0 {
			return false
		}
		p.tree.AddBytes(record.String, record.Plain, p.rest[:size])
		p.rest = p.rest[size:]
		return p.take("=") && p.value()
	})
}

func (p *parser) empty(kind record.Kind, tag record.Tag) bool {
	p.tree.End(p.tree.Begin(kind, tag), 0)
	return true
}

func (p *parser) set(tag record.Tag) bool {
	switch {
	case p.take("{"):
		return p.sequence(tag, "}")
	case p.take("["):
		return p.sequence(tag, "]")
	default:
		return p.empty(record.List, tag)
	}
}

// mapping reads nothing, a dict, or a list of pairs as Pythons before 3.12 print an OrderedDict.
func (p *parser) mapping() bool {
	switch {
	case p.take("{"):
		return p.dict()
	case p.take("["):
		return p.items(p.tree.Begin(record.Map, record.Plain), "]", func() bool {
			return p.take("(") && p.value() && p.take(",") && p.value() && p.take(")")
		})
	default:
		return p.empty(record.Map, record.Plain)
	}
}

// defaultDict keeps only a factory that is a plain type, since text must not name what a pickle imports.
func (p *parser) defaultDict() bool {
	ref, note := p.tree.Next(), Note{Type: DefaultDict}
	if p.take("<class") || p.take("<type") {
		switch name, _ := p.word(); string(name) {
		case "int", "float", "str", "bool", "list", "tuple", "dict", "set":
			note.Detail = append([]byte("builtins\n"), name...)
		}
	}
	factory, rest, ok := bytes.Cut(p.rest, []byte(", {"))
	if p.rest = rest; !ok || string(factory) != "None" && !bytes.HasSuffix(factory, []byte(">")) {
		return false
	}
	return p.dict() && p.note(ref, note)
}

func (p *parser) deque() bool {
	ref, note := p.tree.Next(), Note{Type: Deque}
	if !p.take("[") || !p.sequence(record.Plain, "]") {
		return false
	}
	if p.take(", maxlen=") {
		note.Detail = p.numeral()
		if n, err := strconv.Atoi(string(note.Detail)); err != nil || n < p.tree.Value(ref).Len() {
			return false
		}
	}
	return p.note(ref, note)
}
