package pickle

import (
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// addObject adds an object as the value that it stands for or, failing that, as inert data.
func (d *decoder) addObject(o *object, depth int) record.Ref {
	if !d.fits(depth) {
		return d.tree.AddNull()
	}
	ref := d.tree.Next()
	if o.how == python.Reference || !d.addKnown(o, depth) {
		d.tree.Rewind(ref)
		d.addInert(o, depth)
	}
	return ref
}

// addKnown reports false if o is of no known type, or holds more than such a value can.
func (d *decoder) addKnown(o *object, depth int) bool {
	args := d.children(o.args)
	hasContents := o.items.kind != kindNone || o.entries.kind != kindNone
	switch {
	case o.kwargs.kind != kindNone:
		return false
	case o.how == python.New && o.known == knownResultIterable && !hasContents:
		return d.addList(d.lookup(o.state, "data"), record.Plain, python.Note{Type: python.ResultIterable}, depth)
	case o.how == python.New:
		class := d.reference(o.callee)
		_, name := python.Note{Detail: d.global(class)}.Global()
		note := python.Note{Type: python.NamedTuple, ByValue: class.methods, Detail: name}
		return !hasContents && o.state.kind == kindNone && d.addNamed(record.NamedTuple, class.fields, o.args, note, depth)
	case o.how != python.Call:
		return false
	case o.known == knownNumPyReconstruct:
		return !hasContents && d.addRebuiltArray(args, d.children(o.state), depth)
	case o.state.kind != kindNone:
		return false
	case hasContents || o.known >= knownOrderedDict && o.known <= knownDeque:
		return d.addCollection(o, args, depth)
	}
	return d.addCall(o, args, depth)
}

// addCall adds a value that is made from its arguments alone.
func (d *decoder) addCall(o *object, args []item, depth int) bool {
	switch n := len(args); o.known {
	case knownSet:
		return n == 1 && d.addList(args[0], record.Set, python.Note{}, depth)
	case knownFrozenSet:
		return n == 1 && d.addList(args[0], record.FrozenSet, python.Note{}, depth)
	case knownDecimal:
		return n == 1 && args[0].isText() && python.AddDecimal(d.tree, d.bytes(args[0]))
	case knownDate, knownTime, knownDateTime:
		return n > 0 && d.addMoment(o.known, args[0], args[1:], depth)
	case knownCreateRow:
		return n == 2 && d.addNamed(record.Row, args[0], args[1], python.Note{}, depth)
	case knownReconstructor:
		return d.addList(d.namelessRow(o), record.Tuple, python.Note{Type: python.NamelessRow}, depth)
	case knownRestoreNamedTuple:
		return n == 3 && args[0].isText() &&
			d.addNamed(record.NamedTuple, args[1], args[2], python.Note{Type: python.NamedTuple, Detail: d.bytes(args[0])}, depth)
	case knownArray:
		return n == 2 && args[0].isText() &&
			d.addList(args[1], record.Plain, python.Note{Type: python.Array, Detail: d.bytes(args[0])}, depth)
	case knownArrayReconstructor:
		return n == 4 && d.addPackedArray(args)
	case knownDenseVector, knownSparseVector:
		module, _ := python.Note{Detail: d.global(d.reference(o.callee))}.Global()
		return d.addVector(o.known, module, args)
	case knownLabeledPoint:
		return n == 2 && d.addLabeledPoint(args[0], args[1], depth)
	case knownNumPyScalar:
		return n == 2 && d.addNumPyScalar(args[0], args[1])
	case knownNumPyFromBuffer:
		return n >= 4 && d.addBufferArray(args, depth)
	}
	return false
}

func (d *decoder) addList(v item, tag record.Tag, note python.Note, depth int) bool {
	elements, ok := d.sequence(v)
	if ok {
		note.Attach(d.tree, d.addContainer(form{record.List, tag}, elements, depth))
	}
	return ok
}

// namelessRow returns the tuple that a Row without names holds, or None if o is something else.
func (d *decoder) namelessRow(o *object) item {
	if args := d.children(o.args); o.known == knownReconstructor && len(args) == 3 && d.isKnown(args[0], knownRow) {
		return args[2]
	}
	return item{}
}

// addNamed adds a Row or a namedtuple.
func (d *decoder) addNamed(tag record.Tag, fields, tuple item, note python.Note, depth int) bool {
	if fields.kind == kindObject {
		fields = d.namelessRow(&d.objects[fields.word])
	}
	names, hasNames := d.sequence(fields)
	values, hasValues := d.sequence(tuple)
	if !hasNames || !hasValues || len(names) != len(values) || slices.ContainsFunc(names, func(v item) bool { return !v.isText() }) {
		return false
	}
	ref := d.tree.Begin(record.Struct, tag)
	for i, name := range names {
		d.tree.Retag(d.add(name, depth+1), record.Plain)
		d.add(values[i], depth+1)
	}
	note.Attach(d.tree, d.tree.End(ref, len(names)))
	return true
}

// addCollection adds one of the collections module's containers. Each version
// of Python gives their contents either as an argument or by later opcodes.
func (d *decoder) addCollection(o *object, args []item, depth int) bool {
	if o.known == knownDeque {
		return o.entries.kind == kindNone && d.addDeque(args, o.items, depth)
	}
	entries, hasEntries := d.children(o.entries), o.entries.kind != kindNone
	var note python.Note
	switch n := len(args); {
	case o.items.kind != kindNone || n > 1:
		return false
	case o.known == knownOrderedDict && n == 0:
		note.Type = python.OrderedDict
	case o.known == knownOrderedDict && !hasEntries:
		return d.addPairs(args[0], depth)
	case o.known == knownCounter && n == 1 && args[0].kind == kindDict && !hasEntries:
		note.Type, entries = python.Counter, d.children(args[0])
	case o.known == knownDefaultDict && (n == 0 || args[0].kind == kindNone):
		note.Type = python.DefaultDict
	case o.known == knownDefaultDict && d.reference(args[0]) != nil:
		factory := d.reference(args[0])
		note = python.Note{Type: python.DefaultDict, ByValue: factory.byValue, Detail: d.global(factory)}
	default:
		return false
	}
	note.Attach(d.tree, d.addContainer(forms[kindDict], entries, depth))
	return true
}

// addPairs adds Python 2's OrderedDict.
func (d *decoder) addPairs(v item, depth int) bool {
	pairs, ok := d.sequence(v)
	if !ok || slices.ContainsFunc(pairs, func(pair item) bool { p, ok := d.sequence(pair); return !ok || len(p) != 2 }) {
		return false
	}
	ref := d.tree.Begin(record.Map, record.Plain)
	for _, pair := range pairs {
		for _, child := range d.children(pair) {
			d.add(child, depth+1)
		}
	}
	python.Note{Type: python.OrderedDict}.Attach(d.tree, d.tree.End(ref, len(pairs)))
	return true
}

func (d *decoder) addDeque(args []item, appended item, depth int) bool {
	elements := d.children(appended)
	if len(args) > 0 {
		given, ok := d.sequence(args[0])
		if !ok || len(args) > 2 || len(given) > 0 && len(elements) > 0 {
			return false
		}
		if len(given) > 0 {
			elements = given
		}
	}
	var maxLength []byte
	if len(args) == 2 && args[1].kind != kindNone {
		if args[1].kind != kindInt || args[1].int() < int64(len(elements)) {
			return false
		}
		maxLength = strconv.AppendInt(make([]byte, 0, 20), args[1].int(), 10)
	}
	python.Note{Type: python.Deque, Detail: maxLength}.Attach(d.tree, d.addContainer(forms[kindList], elements, depth))
	return true
}

func (d *decoder) addLabeledPoint(label, features item, depth int) bool {
	ref := d.tree.Begin(record.Struct, record.Plain)
	d.addField("label", label, depth)
	d.addField("features", features, depth)
	python.Note{Type: python.LabeledPoint}.Attach(d.tree, d.tree.End(ref, 2))
	return true
}

func (d *decoder) addField(name string, v item, depth int) {
	d.tree.AddString(record.Plain, name)
	d.add(v, depth+1)
}

// addInert adds all that the pickle says of an object, as data.
func (d *decoder) addInert(o *object, depth int) {
	var room [128]byte
	note, args := d.describeCall(room[:0], o)
	ref, count := python.BeginObject(d.tree, note), 1
	if o.how != python.Reference {
		d.tree.AddString(record.Plain, python.ArgsField)
		d.addArguments(o, args, depth+1)
		d.addField(python.StateField, o.state, depth)
		count += 2
		names := [...]string{python.KwargsField, python.ItemsField, python.EntriesField}
		for i, v := range [...]item{o.kwargs, o.items, o.entries} {
			if v.kind != kindNone {
				d.addField(names[i], v, depth)
				count++
			}
		}
	}
	note.Attach(d.tree, d.tree.End(ref, count))
}

func (d *decoder) addArguments(o *object, args []item, depth int) {
	list, count := d.tree.Begin(record.List, record.Tuple), len(args)
	if o.how == python.CallFirst {
		d.add(o.callee, depth+1)
		count++
	}
	for _, arg := range args {
		d.add(arg, depth+1)
	}
	d.tree.End(list, count)
}

// describeCall returns the note of an inert object, whose detail it appends to dst, and its arguments.
func (d *decoder) describeCall(dst []byte, o *object) (python.Note, []item) {
	how, class, args := o.how, d.reference(o.callee), d.children(o.args)
	var base *object
	switch {
	case how == python.Reference:
		class = o
	case how == python.CallFirst:
		return python.Note{Type: how, Detail: append(dst, "operator\ncall"...)}, args
	case how == python.Call && o.known == knownReconstructor && len(args) == 3 && d.reference(args[0]) != nil && d.reference(args[1]) != nil:
		how, class, base, args = python.Reconstruct, d.reference(args[0]), d.reference(args[1]), args[2:]
		if args[0].kind == kindNone {
			args = nil
		}
	}
	note := python.Note{Type: how, ByValue: class.byValue, Detail: append(dst, d.global(class)...)}
	if base != nil {
		note.Detail = append(append(note.Detail, '\n'), d.global(base)...)
		note.ByValue = note.ByValue || base.byValue
	}
	return note, args
}
