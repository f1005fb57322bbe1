package record

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// MaxPrecision is the most digits that the type of a Decimal may have.
const MaxPrecision = 1000

// ParseColumns reads a list of columns, spelled "name:string,age:int" or, as in
// Spark's DDL, "name STRING, age INT". It knows Hive's and Spark's type names in
// any letter case. A name may be in backquotes, and one with no type is a string.
// An error matches [ErrUsage].
func ParseColumns(text string) ([]Field, error) {
	p := columnParser{rest: text}
	fields := p.fields(0)
	if p.skipSpace(); p.rest != "" {
		p.fail("expected a comma")
	}
	if p.err != nil {
		return nil, Errorf(ErrUsage, "columns %q: %w", text, p.err)
	}
	return fields, nil
}

// columnParser keeps its first error, and has no text left after it.
type columnParser struct {
	rest string
	err  error
}

func (p *columnParser) fail(format string, args ...any) {
	if p.err == nil {
		place := "at the end"
		if p.rest != "" {
			place = fmt.Sprintf("before %.20q", p.rest)
		}
		p.err, p.rest = fmt.Errorf("%s, %s", place, fmt.Sprintf(format, args...)), ""
	}
}

func (p *columnParser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *columnParser) accept(mark string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

func (p *columnParser) expect(mark string) {
	if !p.accept(mark) {
		p.fail("expected %q", mark)
	}
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:<>()`'\"", r) }

func (p *columnParser) word() string {
	p.skipSpace()
	end := strings.IndexFunc(p.rest, endsWord)
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

// acceptWords takes the given words, if all of them come next.
func (p *columnParser) acceptWords(words ...string) bool {
	start := p.rest
	for _, word := range words {
		if !strings.EqualFold(p.word(), word) {
			p.rest = start
			return false
		}
	}
	return true
}

// quoted reads up to the closing quote. A doubled one, or in a comment an escaped one, stands for itself.
func (p *columnParser) quoted(quote byte) string {
	var text []byte
	for i := 0; i < len(p.rest); i++ {
		switch c := p.rest[i]; {
		case i+1 < len(p.rest) && (c == quote && p.rest[i+1] == quote || c == '\\' && quote != '`'):
			i++
		case c == quote:
			p.rest = p.rest[i+1:]
			return string(text)
		}
		text = append(text, p.rest[i])
	}
	p.fail("a %c is not closed", quote)
	return ""
}

func (p *columnParser) fields(depth int) []Field {
	var fields []Field
	taken := map[string]bool{}
	for more := true; more; more = p.accept(",") {
		f := p.field(depth)
		if taken[f.Name] {
			p.fail("the name %q is used twice", f.Name)
		}
		fields, taken[f.Name] = append(fields, f), true
	}
	return fields
}

func (p *columnParser) field(depth int) Field {
	f := Field{Name: p.name(), Type: &Type{Kind: String}}
	if p.accept(":") || p.rest != "" && p.rest[0] != ',' {
		f.Type = p.typ(depth)
	}
	p.acceptWords("not", "null")
	if p.acceptWords("comment") {
		if p.accept(`"`) {
			p.quoted('"')
		} else {
			p.expect("'")
			p.quoted('\'')
		}
	}
	return f
}

func (p *columnParser) name() string {
	if p.accept("`") {
		return p.quoted('`')
	}
	if end := strings.IndexAny(p.rest, ":,<>'\""); end > 0 && p.rest[end] == ':' {
		name := strings.TrimSpace(p.rest[:end]) // before a colon, a name may have spaces
		p.rest = p.rest[end:]
		return name
	}
	name := p.word()
	if name == "" {
		p.fail("expected a name")
	}
	return name
}

func (p *columnParser) typ(depth int) *Type {
	if depth > DefaultMaxDepth {
		p.fail("types are nested too deeply")
	}
	start := p.rest
	switch name := strings.ToLower(p.word()); name {
	case "array", "list", "map", "struct":
		p.expect("<")
		t := p.container(name, depth+1)
		p.expect(">")
		return t
	case "decimal", "dec", "numeric":
		return p.decimal()
	case "char", "varchar", "character":
		if p.accept("(") {
			p.number()
			p.expect(")")
		}
		return &Type{Kind: String}
	default:
		t, known := scalarNamed(name)
		if !known {
			p.rest = strings.TrimSpace(start)
			p.fail("expected a type: string, boolean, tinyint, smallint, int, bigint, float, double, " +
				"decimal(p,s), binary, date, timestamp, timestamp_ntz, array<>, map<> or struct<>")
		}
		if name == "double" {
			p.acceptWords("precision")
		}
		return &t
	}
}

func (p *columnParser) container(name string, depth int) *Type {
	switch name {
	case "struct":
		if p.skipSpace(); strings.HasPrefix(p.rest, ">") {
			return StructOf(Row, nil)
		}
		return StructOf(Row, p.fields(depth))
	case "map":
		key := p.typ(depth)
		p.expect(",")
		return MapOf(key, p.typ(depth))
	default:
		return ListOf(p.typ(depth))
	}
}

func (p *columnParser) number() int {
	n, err := strconv.ParseUint(p.word(), 10, 31)
	if err != nil {
		p.fail("expected a number")
	}
	return int(n)
}

func (p *columnParser) decimal() *Type {
	t := &Type{Kind: Decimal, Precision: 10}
	if p.accept("(") {
		if t.Precision = p.number(); p.accept(",") {
			t.Scale = p.number()
		}
		p.expect(")")
	}
	if t.Precision < max(1, t.Scale) || t.Precision > MaxPrecision {
		p.fail("a decimal's precision must be from 1 to %d, and no less than its scale", MaxPrecision)
	}
	return t
}

func scalarNamed(name string) (t Type, known bool) {
	switch name {
	case "void", "null":
	case "boolean", "bool":
		t.Kind = Bool
	case "tinyint", "byte":
		t.Kind, t.Tag = Int, Int8
	case "smallint", "short":
		t.Kind, t.Tag = Int, Int16
	case "int", "integer":
		t.Kind, t.Tag = Int, Int32
	case "bigint", "long":
		t.Kind, t.Tag = Int, Int64
	case "float", "real":
		t.Kind, t.Tag = Float, Float32
	case "double":
		t.Kind = Float
	case "string", "text":
		t.Kind = String
	case "binary", "bytes":
		t.Kind = Bytes
	case "date":
		t.Kind = Date
	case "time":
		t.Kind = Time
	case "timestamp", "timestamp_ltz":
		t.Kind, t.Tag = Timestamp, Instant
	case "timestamp_ntz":
		t.Kind = Timestamp
	default:
		return t, false
	}
	return t, true
}
