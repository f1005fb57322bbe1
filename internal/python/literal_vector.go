package python

import (
	"math"

	"github.com/hfmt/hfmt/record"
)

// Text does not say which of Spark's two libraries a vector is from, but a LabeledPoint's is mllib's.
const (
	mlModule    = "pyspark.ml.linalg"
	mllibModule = "pyspark.mllib.linalg"
)

func (p *parser) float() bool {
	f, ok := parseFloat(p.numeral())
	p.tree.AddFloat(record.Plain, f)
	return ok
}

func (p *parser) index() bool {
	n, ok := p.integer()
	p.tree.AddInt(record.Int32, n)
	return ok && uint64(n) <= math.MaxInt32
}

func (p *parser) numbers(open, end string, number func() bool) bool {
	return p.take(open) && p.items(p.tree.Begin(record.List, record.Plain), end, number)
}

func (p *parser) field(name string) bool {
	p.tree.AddString(record.Plain, name)
	return true
}

func (p *parser) denseVector(module string) bool {
	ref := p.tree.Next()
	return p.numbers("[", "]", p.float) && p.note(ref, Note{Type: DenseVector, Detail: []byte(module)})
}

// sparseVector reads 3, {1: 2.0}: once for the indices, and again for the values.
func (p *parser) sparseVector() bool {
	ref := p.tree.Begin(record.Struct, record.Plain)
	if !p.field("size") || !p.index() || !p.take(",") {
		return false
	}
	entries := p.rest
	skip := func() bool { return len(p.numeral()) > 0 }
	if !p.field("indices") || !p.numbers("{", "}", func() bool { return p.index() && p.take(":") && skip() }) {
		return false
	}
	p.rest = entries
	return p.field("values") && p.numbers("{", "}", func() bool { return skip() && p.take(":") && p.float() }) &&
		p.note(p.tree.End(ref, 3), Note{Type: SparseVector, Detail: []byte(mlModule)})
}

// labeledPoint reads a label and the str of a vector: [1.0,2.0] or (3,[1],[2.0]).
func (p *parser) labeledPoint() bool {
	ref := p.tree.Begin(record.Struct, record.Plain)
	ok := p.field("label") && p.float() && p.take(",") && p.field("features")
	if ok && p.take("(") {
		vector := p.tree.Begin(record.Struct, record.Plain)
		ok = p.field("size") && p.index() && p.take(",") && p.field("indices") && p.numbers("[", "]", p.index) && p.take(",") &&
			p.field("values") && p.numbers("[", "]", p.float) && p.take(")") &&
			p.note(p.tree.End(vector, 3), Note{Type: SparseVector, Detail: []byte(mllibModule)})
		v := p.tree.Value(vector)
		ok = ok && v.Field("indices").Len() == v.Field("values").Len()
	} else {
		ok = ok && p.denseVector(mllibModule)
	}
	return ok && p.note(p.tree.End(ref, 2), Note{Type: LabeledPoint})
}
