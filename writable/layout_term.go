package writable

import (
	"math"
	"strings"
)

func (p *parser) term() shape {
	if p.take("{") {
		return p.fields("}", nil)
	}
	at := p.next()
	name := p.needWord("a type")
	if c := (*p.scope)[name]; c != nil {
		p.size += p.sizes[c]
		return c
	}
	lower := strings.ToLower(strings.TrimPrefix(name, hadoopIO))
	for _, kindOfTerm := range [...]func(string) shape{p.scalarTerm, p.timeTerm, p.containerTerm, p.choiceTerm, p.foreignTerm} {
		if s := kindOfTerm(lower); s != nil {
			return s
		}
	}
	if full, _ := fullName(name); builtIn(full) != nil {
		return p.embed(builtIn(full))
	}
	p.failAt(at, "unknown type %q; there are bool, byte, short, int, long, vint, vlong, float, double, text, utf, bytes, "+
		"list<T>, map<K,V>, {name:T, ...}, optional<T>, the names of Writables, and more in docs/layouts.md", name)
	return null{}
}

// embed gives each map of a user's class an identity, since a reused field remembers its own class ids.
func (p *parser) embed(c *Class) shape {
	s, isMap := c.shape.(*hadoopMap)
	if !isMap {
		return c
	}
	reused := p.fromUser && p.repeated == 0
	p.keepsMaps = p.keepsMaps || reused
	return &hadoopMap{tag: s.tag, reused: reused}
}

func (p *parser) containerTerm(name string) shape {
	counted := extent{length: intShape}
	switch name {
	case "struct":
		p.expect("<")
		return p.fields(">", nil)
	case "list":
		element := p.elements(1, 1)[0]
		return &list{extent: p.extent(counted), element: element}
	case "map":
		if !p.sees("<") {
			return p.embed(mapClass)
		}
		both := p.elements(2, 2)
		return &pairs{p.extent(counted), both[0], both[1]}
	case "array", "arraywritable":
		element := p.elements(1, 1)[0]
		return &list{counted, element, classNameOf(element)}
	case "array2d", "twodarraywritable":
		return &grid{p.elements(1, 1)[0]}
	case "sized":
		content := p.elements(1, 1)[0]
		return &sized{p.extent(counted), content}
	case "gzip", "zlib":
		p.inexact = true
		content := &compressed{p.elements(1, 1)[0], name == "gzip"}
		return &sized{p.extent(extent{intShape, true}), content}
	default:
		return nil
	}
}

func (p *parser) choiceTerm(name string) shape {
	switch name {
	case "optional", "nullable":
		return p.optional(p.types(1, 1)[0], name == "optional")
	case "sqoop":
		p.expect("<")
		return p.fields(">", func(s shape) shape { return p.optional(s, false) })
	case "either":
		p.inexact = true
		return &either{p.types(1, mostForms)}
	case "generic", "genericwritable":
		return p.union(p.elements(1, math.MaxUint8+1), true)
	case "clob":
		return p.union([]shape{textShape, externalLOB()}, false)
	case "blob":
		return p.union([]shape{bytesShape, externalLOB()}, false)
	case "instance":
		p.inexact = true
		return instance{}
	default:
		return nil
	}
}

func (p *parser) optional(content shape, present bool) shape {
	switch s := content.(type) {
	case *integer, boolean, float, *utf, *epochTime, *enum, *fields, *hadoopMap:
	case *text:
		p.inexact = p.inexact || s.nullable
	default:
		p.inexact = true // the content may be null too
	}
	return &optional{content, present}
}

func (p *parser) union(forms []shape, generic bool) shape {
	p.inexact = true
	s := &union{forms: forms, classes: make([]string, len(forms))}
	for i := 0; i < len(forms) && p.err == nil; i++ {
		if s.types = append(s.types, forms[i].valueType()); generic {
			s.classes[i] = classNameOf(forms[i])
		}
	}
	return s
}

// externalLOB is where Sqoop put a large object that it did not keep in the record.
func externalLOB() shape {
	return new(fields).add("type", textShape).add("file", textShape).add("offset", longShape).add("length", longShape)
}

// foreignTerm reads the types that have one project's peculiarities built in.
func (p *parser) foreignTerm(name string) shape {
	switch name {
	case "enumset":
		if p.sees("(") {
			p.inexact = true
			return &enumSet{p.argument("the enum's class")}
		}
	case "typedbytes":
		p.inexact = true
		return typedValue{}
	case "hbase":
		p.inexact = true
		switch {
		case !p.sees("<"):
			return hbaseResult(restText, restShape)
		case p.types(1, 1)[0] == textShape:
			return hbaseResult(restText, restText)
		default:
			return hbaseResult(restShape, restShape)
		}
	case "nutchmap":
		if p.inexact = true; p.types(1, 1)[0] == textShape {
			return &nutchMap{textClass}
		}
		return &nutchMap{utf8Class}
	}
	return nil
}

// classNameOf returns the class that has a shape, or "".
func classNameOf(s shape) string {
	switch s := s.(type) {
	case *Class:
		return s.name
	case *utf:
		return utf8Class.name
	case *blob:
		if s.extent == bytesShape.extent {
			return bytesClass.name
		}
	case *integer:
		if s.form == hadoopVarying {
			return map[int]string{32: vintClass.name, 64: vlongClass.name}[s.bits]
		}
	case boolean, *hadoopMap:
		t := s.valueType()
		return impliedClass(t.Kind, t.Tag).name
	}
	for _, c := range hadoopClasses {
		if c.shape == s {
			return c.name
		}
	}
	return ""
}
