package transform

import (
	"cmp"
	"fmt"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/expression"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// expressionStep is a step whose argument is an expression.
type expressionStep struct {
	Step
	program *expression.Program
	limits  record.Limits
}

func (s expressionStep) explain(err error) error { return fmt.Errorf("%s: %w", s.Step, err) }

// filter keeps the stored bytes of the records that pass, so that they can still be copied untouched.
func (s expressionStep) filter(src *engine.Source) *engine.Source {
	return src.Then(src.Schema, func() engine.Step {
		evaluator := s.program.NewEvaluator()
		var scratch record.Tree
		var out record.Batch
		var kept []uint32
		return func(in *record.Batch) (*record.Batch, error) {
			fault := in.Decode()
			kept = kept[:0]
			for i := range in.Rows.Len() {
				scratch.Reset(in.Data)
				passes, err := evaluator.Test(&scratch, in.Rows.At(i))
				if err != nil {
					fault = in.Fail(i, s.explain(err))
					break
				}
				if passes {
					kept = append(kept, uint32(i))
				}
			}
			out.Select(in, kept)
			return &out, fault
		}
	})
}

func (s expressionStep) newOrder() shuffle.KeyFunc {
	evaluator := s.program.NewEvaluator()
	var scratch record.Tree
	return func(dst []byte, rec record.Record) ([]byte, error) {
		scratch.Reset(nil)
		v, err := evaluator.Eval(&scratch, rec)
		if err != nil {
			return dst, s.explain(err)
		}
		return writable.AppendKey(dst, v), nil
	}
}

// derive computes new records.
func (s expressionStep) derive(src *engine.Source) *engine.Source {
	key, _, isPair := s.program.Pair()
	tupleKeys := s.Op == opKey && s.program.IsList() || s.Op == opMap && isPair && key.IsList()
	return src.Then(s.schema(src.Schema), func() engine.Step {
		d := &deriver{expressionStep: s, evaluator: s.program.NewEvaluator(), tupleKeys: tupleKeys, outSchema: s.schema(nil)}
		return d.apply
	})
}

// schema returns what stays declared of records of the given schema, which may be nil.
func (s expressionStep) schema(in *record.Schema) *record.Schema {
	key, value := in.Halves()
	computed := s.program.Type(in)
	keyPart, valuePart, isPair := s.program.Pair()
	switch {
	case s.Op == opKey:
		return &record.Schema{Key: computed, Value: value}
	case s.Op == opValue && in != nil && in.Key != nil:
		return &record.Schema{Key: key, Value: computed}
	case s.Op == opMap && isPair:
		return &record.Schema{Key: keyPart.Type(in), Value: valuePart.Type(in)}
	case s.Op == opValue, s.Op == opMap && computed.Kind != record.List && computed.Kind != record.Map: // which may be pairs
		if !computed.Open || computed.Kind == record.Struct {
			return &record.Schema{Value: computed}
		}
	}
	return nil
}

type deriver struct {
	expressionStep
	evaluator *expression.Evaluator
	// tupleKeys makes a key that is written as a list a tuple, since Python cannot hash a list.
	tupleKeys           bool
	out                 record.Batch
	inSchema, outSchema *record.Schema
}

func (d *deriver) apply(in *record.Batch) (*record.Batch, error) {
	decodeErr := in.Decode()
	if in.Schema != d.inSchema {
		d.inSchema, d.outSchema = in.Schema, d.schema(in.Schema)
	}
	out := &d.out
	out.Derive(in)
	out.Schema = d.outSchema
	for i := range in.Rows.Len() {
		rec := in.Rows.At(i)
		v, err := d.evaluator.Eval(&out.Rows.Tree, rec)
		if err = cmp.Or(err, d.checkSize()); err == nil {
			err = d.add(i, rec, v)
		}
		if err != nil {
			return out, in.Fail(i, d.explain(err))
		}
	}
	return out, decodeErr
}

// checkSize keeps a step from making more of one batch than a reader would accept.
func (d *deriver) checkSize() error {
	if most := max(d.limits.MaxBlockSize(), record.DefaultMaxBlockSize); d.out.Rows.Size() > most {
		return record.Errorf(record.ErrLimit, "one batch of records grows to more than %d bytes; if that is meant, raise --max-block-size", most)
	}
	return nil
}

// add adds the records for v, which is the expression's value for record i.
func (d *deriver) add(i int, rec record.Record, v record.Value) error {
	switch d.Op {
	case opKey:
		d.addRecord(record.Record{Key: v, Value: rec.Value})
	case opValue:
		d.addRecord(record.Record{Key: rec.Key, Value: v})
	case opMap:
		d.addRecord(recordOf(v))
	default:
		if v.Kind() != record.List {
			return fmt.Errorf("%s is not a list; --map takes one value, and ?? [] passes over a null", v.Describe())
		}
		for element := range v.Elements() {
			d.addRecord(recordOf(element))
			d.out.Trace(i)
		}
	}
	return nil
}

func (d *deriver) addRecord(rec record.Record) {
	rows, key := &d.out.Rows, record.NoKey
	if rec.IsPair() {
		if key = rows.Adopt(rec.Key); d.tupleKeys {
			rows.Retag(key, record.Tuple)
		}
	}
	rows.AddRecord(key, rows.Adopt(rec.Value))
}

// recordOf takes a list of two, or a map of exactly key and value, for a pair.
func recordOf(v record.Value) record.Record {
	switch kind := v.Kind(); {
	case kind != record.List && kind != record.Map || v.Len() != 2:
	case kind == record.List:
		if v.Tag() != record.Set && v.Tag() != record.FrozenSet {
			return record.Record{Key: v.First(), Value: v.First().Next()}
		}
	default:
		if pair := (record.Record{Key: v.Field("key"), Value: v.Field("value")}); pair.IsPair() && pair.Value.Present() {
			return pair
		}
	}
	return record.Record{Value: v}
}
