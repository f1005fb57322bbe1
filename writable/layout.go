package writable

import (
	"slices"
	"strings"
)

// A layout is some definitions, then the fields or the one type of the class:
//
//	layout     = { name "=" type } ( fields | type )
//	fields     = name ":" type { name ":" type }
//	type       = term [ "=" number ] [ "if" name [ operator number ] [ "else" type ] ]
//	term       = "{" fields "}" | name [ "<" types ">" ] [ "(" arguments ")" ]
//
// Commas, semicolons or line ends separate the items of each list.
type parser struct {
	scanner
	scope     *scope
	sizes     map[*Class]int // how many terms each definition stands for
	fromUser  bool
	keepsMaps bool

	// These are about the definition being read.
	open     []*fields // whose earlier fields a name may refer to, innermost last
	slots    int
	inexact  bool // a value may not give its bytes again
	size     int
	depth    int
	repeated int // how many lists and the like are open
}

// Definitions can stand for exponentially many terms.
const (
	mostTerms   = 100_000
	deepestTerm = 100
)

func compileLayout(name, layout string) (*Class, error) {
	c, err := parseLayout(name, layout, true)
	if err == nil {
		c.layout = layout
	}
	return c, err
}

func parseLayout(name, layout string, fromUser bool) (*Class, error) {
	p := &parser{scanner: scanner{text: layout}, scope: &scope{}, sizes: map[*Class]int{}, fromUser: fromUser}
	for p.seesDefinition() {
		at := p.next()
		defined := p.word()
		p.expect("=")
		if (*p.scope)[defined] != nil {
			p.failAt(at, "%s is defined twice", defined)
		}
		c := p.class(defined, p.typ)
		(*p.scope)[defined], p.sizes[c] = c, p.size
		p.separator()
	}
	body := p.typ
	if p.seesWordThen(":") {
		body = func() shape { return p.fields("", nil) }
	}
	c := p.class(name, body)
	if p.separator(); !p.atEnd() {
		p.expected("a comma or the end (fields are written as name:type)")
	}
	if p.err != nil {
		return nil, p.err
	}
	c.scope, c.keepsMaps = p.scope, p.keepsMaps
	return c, nil
}

func (p *parser) seesDefinition() bool {
	ahead := p.scanner
	if ahead.word() == "" || !ahead.take("=") {
		return false
	}
	_, isConstant := parseInteger(ahead.word())
	return !isConstant
}

func (p *parser) class(name string, body func() shape) *Class {
	p.slots, p.inexact, p.size = 0, false, 0
	s := body()
	if p.err != nil {
		return nullClass
	}
	if p.slots > 0 {
		s = &framed{s, p.slots}
	}
	c := newClass(name, s)
	if p.inexact {
		c.keepingBytes(name + "=" + p.text)
	}
	return c
}

// fields reads up to the closing mark, or the end. wrap, if set, goes around each field's type.
func (p *parser) fields(closer string, wrap func(shape) shape) shape {
	s := new(fields)
	p.open = append(p.open, s)
	for more := true; more && !p.atEnd() && (closer == "" || !p.sees(closer)); more = p.separator() {
		at := p.next()
		name := p.needWord("a field's name")
		if !p.take(":") {
			p.expected(`":" and the type of ` + name)
		}
		if slices.Contains(s.shown, name) {
			p.failAt(at, "the field %s is named twice", name)
		}
		of := p.typ()
		if wrap != nil {
			of = wrap(of)
		}
		p.inexact = p.inexact || name == hiddenName
		s.add(name, of)
	}
	if len(s.all) == 0 {
		p.expected("a field")
	}
	p.open = p.open[:len(p.open)-1]
	if closer != "" {
		p.expect(closer)
	}
	return s
}

func (p *parser) typ() shape {
	at := p.next()
	p.size++
	if p.depth++; p.size > mostTerms || p.depth > deepestTerm {
		p.failAt(at, "the layout is too large or too deep")
	}
	defer func() { p.depth-- }()
	if p.err != nil {
		return null{}
	}
	s := p.term()
	if p.take("=") {
		s = &constant{p.asInteger(at, s), p.integer()}
	}
	if !p.keyword("if") {
		return s
	}
	c := p.condition()
	if c.then, c.otherwise = s, (null{}); p.keyword("else") {
		c.otherwise = p.typ()
	}
	return c
}

var operators = [...]struct {
	mark string
	test func(a, b int64) bool
}{
	{"==", func(a, b int64) bool { return a == b }},
	{"!=", func(a, b int64) bool { return a != b }},
	{"<=", func(a, b int64) bool { return a <= b }},
	{">=", func(a, b int64) bool { return a >= b }},
	{"=", func(a, b int64) bool { return a == b }},
	{"<", func(a, b int64) bool { return a < b }},
	{">", func(a, b int64) bool { return a > b }},
	{"&", func(a, b int64) bool { return a&b != 0 }},
}

func (p *parser) condition() *conditional {
	at := p.next()
	name := p.needWord("the name of an earlier field")
	c := &conditional{field: p.earlier(at, name), test: func(n, _ int64) bool { return n != 0 }}
	if c.field == nil {
		p.failAt(at, "no earlier field is named %s", name)
	}
	for _, op := range operators {
		ahead := p.scanner
		if !ahead.take(op.mark) {
			continue
		}
		if _, isNumber := parseInteger(ahead.word()); isNumber || op.mark != ">" { // which may close a list
			p.take(op.mark)
			c.test, c.operand = op.test, p.integer()
		}
		break
	}
	return c
}

// earlier returns the field that a later one depends on, or nil.
func (p *parser) earlier(at int, name string) *field {
	for _, s := range slices.Backward(p.open) {
		i := slices.IndexFunc(s.all, func(f *field) bool { return f.name == name })
		if i < 0 {
			continue
		}
		f := s.all[i]
		if !givesNumber(f.shape) {
			p.failAt(at, "the field %s is not an integer or a bool", name)
		}
		if f.slot == noSlot {
			f.slot = p.slots
			p.slots++
		}
		return f
	}
	return nil
}

func givesNumber(s shape) bool {
	switch s := s.(type) {
	case *integer, *constant, *enum, boolean, null:
		return true
	case *optional:
		return givesNumber(s.shape)
	case *conditional:
		return givesNumber(s.then) && givesNumber(s.otherwise)
	case *Class:
		return givesNumber(s.shape)
	default:
		return false
	}
}

func (p *parser) asInteger(at int, s shape) *integer {
	if c, ok := s.(*Class); ok {
		s = c.shape
	}
	n, ok := s.(*integer)
	if !ok {
		p.failAt(at, "an integer type is needed here")
		return intShape
	}
	return n
}

// types reads <a, b, ...>, which must have from fewest to most.
func (p *parser) types(fewest, most int) []shape {
	p.expect("<")
	shapes := []shape{p.typ()}
	for len(shapes) < most && p.separator() && !p.sees(">") {
		shapes = append(shapes, p.typ())
	}
	for len(shapes) < fewest {
		p.expected("a comma and another type")
		shapes = append(shapes, null{})
	}
	p.expect(">")
	return shapes
}

// elements is types for what Hadoop reads into a new object each time.
func (p *parser) elements(fewest, most int) []shape {
	p.repeated++
	defer func() { p.repeated-- }()
	return p.types(fewest, most)
}

// extent reads an optional (length): a number, rest, an earlier field, or an integer type, with ? if -1 is null.
func (p *parser) extent(otherwise extent) extent {
	if !p.take("(") {
		return otherwise
	}
	at := p.next()
	word := p.needWord("a length")
	var x extent
	if n, ok := parseInteger(word); ok && n >= 0 && n <= 1<<30 {
		x.length = fixedLength(n)
	} else if f := p.earlier(at, word); f != nil {
		x.length = fieldLength{f}
	} else if s := integerNamed(strings.ToLower(word)); s != nil {
		x = extent{s, s.form != unsigned && p.take("?")}
	} else if x.length = (toTheEnd{}); !strings.EqualFold(word, "rest") {
		p.failAt(at, "a length is a number, an integer type, an earlier field or rest, not %s", word)
	}
	p.expect(")")
	return x
}
