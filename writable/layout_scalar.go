package writable

import (
	"slices"
	"time"

	"github.com/hfmt/hfmt/record"
)

func integerNamed(name string) *integer {
	switch name {
	case "byte", "tinyint":
		return byteShape
	case "short", "smallint":
		return shortShape
	case "int", "integer":
		return intShape
	case "long", "bigint":
		return longShape
	case "ubyte":
		return ubyteShape
	case "ushort":
		return &integer{unsigned, 16, record.Int32}
	case "uint":
		return &integer{unsigned, 32, record.Int64}
	case "vint":
		return vintShape
	case "vlong":
		return vlongShape
	case "varint", "uvar", "uvarint":
		return varintShape
	case "zigzag":
		return &integer{zigzagVarying, 64, record.Int64}
	case "zigzag32":
		return &integer{zigzagVarying, 32, record.Int32}
	default:
		return nil
	}
}

func (p *parser) scalarTerm(name string) shape {
	if s := integerNamed(name); s != nil {
		return s
	}
	switch name {
	case "null":
		return null{}
	case "bool", "boolean":
		return boolean{strict: true}
	case "float":
		return floatShape
	case "double":
		return doubleShape
	case "char":
		return char{}
	case "utf":
		return utfShape
	case "text", "string":
		if !p.sees("(") {
			return textShape
		}
		return &text{p.extent(textShape.extent)}
	case "bytes", "binary", "fixed":
		if name == "fixed" && !p.sees("(") {
			p.expected("a size, as in fixed(16)")
		}
		return &blob{extent: p.extent(bytesShape.extent)}
	case "rest":
		return restShape
	case "decimal":
		return p.decimal()
	case "enum":
		return p.enum()
	case "label":
		return label(p.argument("a name"))
	default:
		return nil
	}
}

// argument reads (word).
func (p *parser) argument(what string) string {
	p.expect("(")
	word := p.needWord(what)
	p.expect(")")
	return word
}

// storedAs reads an optional <integer type>.
func (p *parser) storedAs(otherwise *integer) *integer {
	if !p.sees("<") {
		return otherwise
	}
	return p.asInteger(p.next(), p.types(1, 1)[0])
}

func (p *parser) decimal() shape {
	p.inexact = true
	at := p.next()
	if !p.take("(") {
		return &sqoopDecimal{}
	}
	precision, scale := p.integer(), int64(0)
	if p.take(",") {
		scale = p.integer()
	}
	if p.expect(")"); precision < 1 || precision > record.MaxPrecision || scale < 0 || scale > precision {
		p.failAt(at, "a decimal has from 1 to %d digits, and no more than that after the point", record.MaxPrecision)
	}
	return &sqoopDecimal{int(precision), int(scale)}
}

func (p *parser) enum() shape {
	s := &enum{integer: p.storedAs(intShape)}
	p.expect("(")
	for number, more := int64(0), true; more && !p.sees(")") && p.err == nil; number, more = number+1, p.separator() {
		at := p.next()
		name := p.needWord("a name")
		if p.take("=") {
			number = p.integer()
		}
		if _, isNumber := parseInteger(name); isNumber || slices.Contains(s.names, name) || slices.Contains(s.numbers, number) {
			p.failAt(at, "each of an enum's constants needs a name and a number of its own")
		}
		s.names, s.numbers = append(s.names, name), append(s.numbers, number)
	}
	p.expect(")")
	return s
}

func (p *parser) timeTerm(name string) shape {
	s := &epochTime{perSecond: 1000, kind: record.Timestamp}
	switch name {
	case "days":
		return days{p.storedAs(intShape)}
	case "seconds":
		s.perSecond = 1
	case "millis":
	case "micros":
		s.perSecond = 1_000_000
	case "timestamp":
		s.withNanos, p.inexact = true, true
	case "date":
		s.kind, s.zone = record.Date, time.UTC
	case "time":
		s.kind, s.zone = record.Time, time.UTC
	default:
		return nil
	}
	s.integer = p.storedAs(longShape)
	if at := p.next(); p.sees("(") {
		zone, err := time.LoadLocation(p.argument("a time zone"))
		if s.zone, p.inexact = zone, true; err != nil { // a clock repeats an hour each autumn
			p.failAt(at, "%v", err)
		}
	}
	return s
}
