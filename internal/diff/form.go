package diff

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// form gives records the bytes by which they are compared: what is left of
// them in whichever side's format keeps less. One goroutine uses it.
type form struct {
	lines     format.Printer
	separator []byte // that every line is taken to have, as kvtext does
	table     *table
	asJSON    bool
	asPython  bool
	line      record.Batch // of pytext
	digester
	limits record.Limits

	one     record.Batch
	index   [1]uint32
	scratch record.Tree
	json    []byte
}

func (s Side) keeps() format.Fidelity {
	if s.Typed {
		return format.KeepsColumns
	}
	return s.Format.Fidelity
}

func (c *comparison) newForm(side int) *form {
	poorer, richer := c.sides[0], c.sides[1]
	if richer.keeps() > poorer.keeps() {
		poorer, richer = richer, poorer
	}
	f := &form{limits: c.Write.Limits, digester: digester{seeds: c.seeds}}
	switch poorer.keeps() {
	case format.KeepsLines:
		f.lines = poorer.Format.Show(&c.Write)
		if poorer.Source.Schema != nil && poorer.Source.Schema.Key != nil {
			f.separator = []byte(cmp.Or(c.Write.Separator, "\t"))
		}
	case format.KeepsCells, format.KeepsColumns:
		f.inBase64 = poorer.keeps() == format.KeepsCells
		f.table = newTable(poorer.Source.Schema, poorer.keeps() == format.KeepsCells, f.digester)
	case format.KeepsLiterals:
		f.asPython = c.sides[side].keeps() != format.KeepsLiterals
	case format.KeepsJSON:
		f.inBase64, f.asJSON = true, c.sides[side].keeps() != format.KeepsJSON
		if richer.keeps() == format.KeepsColumns {
			f.table = newTable(richer.Source.Schema, false, f.digester)
		}
	}
	return f
}

// append appends the form of record i of b.
func (f *form) append(dst []byte, b *record.Batch, i int) (_ []byte, err error) {
	if f.lines != nil {
		return f.appendLine(dst, b, i)
	}
	f.scratch.Reset(b.Data)
	rec := b.Rows.At(i)
	if f.asPython && (rec.Value.Kind() != record.String || !f.isLong(rec.Value)) {
		if rec, err = f.throughPython(rec); err != nil {
			return dst, err
		}
	}
	if f.table == nil || !f.table.asText { // which shortens whole cells
		rec = record.Record{Key: f.shorten(&f.scratch, rec.Key), Value: f.shorten(&f.scratch, rec.Value)}
	}
	if f.table != nil {
		if rec, err = f.table.conform(&f.scratch, rec); err != nil {
			return dst, err
		}
	}
	if dst, err = f.appendValue(dst, rec.Key); err != nil {
		return dst, err
	}
	return f.appendValue(dst, rec.Value)
}

// throughPython returns what rec's line of pytext is read as.
func (f *form) throughPython(rec record.Record) (record.Record, error) {
	b := &f.line
	b.Reset()
	b.Data = python.AppendLine(b.Data, rec)
	b.Values, b.Encoding = append(b.Values, record.Span{End: uint32(len(b.Data))}), python.Lines{Limits: f.limits}
	if err := b.Decode(); err != nil {
		return rec, errors.Unwrap(err) // the place is the caller's to give
	}
	return b.Rows.At(0), nil
}

func (f *form) appendLine(dst []byte, b *record.Batch, i int) ([]byte, error) {
	const standIn = "\uffff" // for a value of long text
	var long []byte
	one := &f.one
	if f.isLong(b.Rows.At(i).Value) {
		one = new(record.Batch) // f.one is a view, which must not be written to
		long = batches.StandIn(one, b, i, standIn)
	}
	if long == nil {
		f.index[0] = uint32(i)
		one.Select(b, f.index[:])
	}
	start := len(dst)
	dst, err := f.lines(dst, one)
	if len(dst) > start && f.separator != nil && !bytes.Contains(dst[start:], f.separator) && !bytes.Contains(long, f.separator) {
		dst = append(append(dst[:len(dst)-1], f.separator...), '\n')
	}
	switch line := dst[start:]; {
	case err != nil:
	case long != nil:
		at := bytes.LastIndex(line, []byte(standIn))
		dst = f.appendDigest(dst[:start], writing(line[:at], long, line[at+len(standIn):]))
	case len(line) > longestKept:
		dst = f.appendDigest(dst[:start], writing(line))
	}
	return dst, err
}

func (f *form) appendValue(dst []byte, v record.Value) (_ []byte, err error) {
	if kind := v.Kind(); f.asJSON && kind != record.String && kind > record.Int {
		if f.json, err = textformat.AppendJSON(f.json[:0], v); err != nil {
			return dst, err
		}
		ref, err := textformat.ParseJSON(&f.scratch, f.json, f.limits)
		if err != nil {
			return dst, err
		}
		v = f.scratch.Value(ref)
	}
	return record.AppendLooseKey(dst, v), nil
}
