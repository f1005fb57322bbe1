package pickle

import (
	"cmp"
	"math"
	"sync"

	"github.com/hfmt/hfmt/record"
)

// decoder turns pickles into values. It is reused, so decoding allocates nothing once it has warmed up.
type decoder struct {
	machine
	pickles pickleFinder
	plain   plainReader
	varied  bool // a pickle was not plain, so neither are the next likely to be

	tree *record.Tree
	base int   // where the pickle starts in the tree's lent bytes; negative if it is not there
	room int64 // how much more shared references may add to the tree and to what is written from it
	err  error

	transcode func(dst, src []byte) ([]byte, error) // of Python 2's str, if not nil

	visits  []visit
	visited []uint32 // for each container, its number among the visits; empty unless the pickle shares some
	zone    zone     // the last tzinfo that was met
	spare   record.Tree
	detail  []byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(t *record.Tree, limits record.Limits) *decoder {
	d := decoders.Get().(*decoder)
	d.tree, d.limits, d.base, d.room, d.varied = t, limits, -1, math.MaxInt64, false
	return d
}

func (d *decoder) release() {
	d.tree, d.data, d.transcode = nil, nil, nil
	decoders.Put(d)
}

func (d *decoder) takeError() error {
	err := d.err
	d.err = nil
	return err
}

// load runs one pickle, which must fill data.
func (d *decoder) load(data []byte) (item, error) {
	if len(data) > min(d.limits.MaxRecordSize(), math.MaxInt32) {
		return item{}, d.limits.RecordTooLarge()
	}
	d.zone.source = item{}
	v, err := d.run(data)
	if err == nil && d.pos < len(data) {
		err = corrupt("%d bytes follow its end", len(data)-d.pos)
	}
	return v, err
}

// Decode adds the value of one pickle to t. Strings and bytes are copied,
// unless data is part of the bytes that were lent to t.
func Decode(t *record.Tree, data []byte, limits record.Limits) (record.Ref, error) {
	d := newDecoder(t, limits)
	defer d.release()
	v, err := d.load(data)
	if err == nil {
		_, err = d.admit([]item{v})
	}
	if err != nil {
		return 0, err
	}
	ref := d.add(v, 0)
	if d.err != nil {
		t.Rewind(ref)
	}
	return ref, d.takeError()
}

// addBatch adds the elements of one of Spark's pickles, which holds a list of them,
// as records, from the given one on. If d.room runs out it returns the next, and otherwise 0.
func (d *decoder) addBatch(rows *record.Rows, data []byte, first int) (next int, err error) {
	if mark := rows.Next(); first == 0 && !d.varied {
		if d.plain.read(rows, data, d.base, d.limits) {
			return 0, nil
		}
		rows.Rewind(mark)
		d.varied = true
	}
	v, err := d.load(data)
	if err != nil {
		return 0, err
	}
	elements, ok := d.sequence(v)
	if !ok {
		return 0, corrupt("it holds one value, where Spark writes a list of elements")
	}
	elements = elements[first:]
	admitted, err := d.admit(elements)
	for i := range admitted {
		key, parts := record.NoKey, d.recordParts(elements[i:i+1])
		if len(parts) == 2 {
			key = d.addPart(parts[0])
		}
		value := d.addPart(parts[len(parts)-1])
		if d.err != nil {
			return 0, d.takeError()
		}
		rows.AddRecord(key, value)
	}
	if admitted < len(elements) {
		next = first + admitted
	}
	return next, err
}

// recordParts returns the key and the value of an element that is a pair, and otherwise the element.
func (g *graph) recordParts(element []item) []item {
	if v := &element[0]; v.kind == kindTuple && v.size == 2 {
		return g.items[v.word:][:2]
	}
	return element
}

// addPart adds a record's key or value, unless an earlier record has the very same one.
func (d *decoder) addPart(v item) record.Ref {
	switch {
	case v.kind == kindInt:
		return d.tree.AddInt(record.Plain, v.int())
	case v.kind == kindStr && d.isLent(v):
		return d.tree.AddLent(record.String, record.Plain, d.span(v))
	case len(d.visited) == 0:
		return d.add(v, 0)
	}
	visit := d.visitOf(v)
	if visit == nil {
		return d.add(v, 0)
	}
	if visit.added == 0 {
		visit.added = d.add(v, 0) + 1
	}
	return visit.added - 1
}

func (d *decoder) isLent(v item) bool { return !v.made && d.base >= 0 }

func (d *decoder) span(v item) record.Span {
	start := uint32(d.base) + uint32(v.word)
	return record.Span{Start: start, End: start + v.size}
}

// add adds v, which is inside depth containers. A fault is left in d.err.
func (d *decoder) add(v item, depth int) record.Ref {
	switch v.kind {
	case kindBool:
		return d.tree.AddBool(v.word != 0)
	case kindInt:
		return d.tree.AddInt(record.Plain, v.int())
	case kindFloat:
		return d.tree.AddFloat(record.Plain, v.float())
	case kindBigInt, kindStr, kindPython2Str, kindBytes, kindByteArray:
		if v.kind == kindPython2Str && d.transcode != nil {
			return d.addTranscoded(v)
		}
		form := forms[v.kind]
		if !d.isLent(v) {
			return d.tree.AddBytes(form.kind, form.tag, d.bytes(v))
		}
		return d.tree.AddLent(form.kind, form.tag, d.span(v))
	case kindTuple, kindFrozenSet, kindList, kindDict, kindSet:
		return d.addContainer(forms[v.kind], d.children(v), depth)
	case kindObject:
		return d.addObject(&d.objects[v.word], depth)
	default:
		return d.tree.AddNull()
	}
}

func (d *decoder) addTranscoded(v item) record.Ref {
	buf, start := d.tree.BeginBytes()
	text, err := d.transcode(buf, d.bytes(v))
	if err != nil {
		text, d.err = buf, cmp.Or(d.err, err)
	}
	return d.tree.EndBytes(record.String, record.Plain, text, start)
}

// form is a kind and a tag of the value model.
type form struct {
	kind record.Kind
	tag  record.Tag
}

var forms = [...]form{
	kindBigInt:     {record.Decimal, record.BigInt},
	kindStr:        {record.String, record.Plain},
	kindPython2Str: {record.String, record.Python2Str},
	kindBytes:      {record.Bytes, record.Plain},
	kindByteArray:  {record.Bytes, record.ByteArray},
	kindTuple:      {record.List, record.Tuple},
	kindFrozenSet:  {record.List, record.FrozenSet},
	kindList:       {record.List, record.Plain},
	kindDict:       {record.Map, record.Plain},
	kindSet:        {record.List, record.Set},
}

// fits reports whether a container may be added inside depth others.
func (d *decoder) fits(depth int) bool {
	if depth >= d.limits.MaxDepth() && d.err == nil {
		d.err = d.limits.TooDeep()
	}
	return d.err == nil
}

func (d *decoder) addContainer(f form, children []item, depth int) record.Ref {
	if !d.fits(depth) {
		return d.tree.AddNull()
	}
	container, count := d.tree.Begin(f.kind, f.tag), len(children)
	for t := d.tree; len(children) > 0; children = children[1:] {
		switch child := children[0]; {
		case child.kind == kindStr && d.isLent(child):
			t.AddLent(record.String, record.Plain, d.span(child))
		case child.kind == kindInt:
			t.AddInt(record.Plain, child.int())
		case child.kind == kindFloat:
			t.AddFloat(record.Plain, child.float())
		default:
			d.add(child, depth+1)
		}
	}
	if f.kind == record.Map {
		count /= 2
	}
	return d.tree.End(container, count)
}
