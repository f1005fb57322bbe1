package sql

import (
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// combiner is the [shuffle.Combiner] of a summary. Its values are Lists, with a part for each aggregate.
type combiner struct {
	folds   []fold
	scratch record.Tree
}

// fold is one aggregate of every group, with SQL's rule that nulls do not count.
type fold struct {
	aggregate
	inner   shuffle.Combiner // nil for count
	tallies []tally
	begun   int // groups of inner, which has only those with a value
}

type tally struct {
	count int64
	inner int
}

func (s *summary) newCombiner() shuffle.Combiner {
	c := &combiner{folds: make([]fold, len(s.aggregates))}
	for i, a := range s.aggregates {
		switch c.folds[i].aggregate = a; a.function {
		case "sum", "avg":
			c.folds[i].inner = shuffle.Sum()
		case "min":
			c.folds[i].inner = shuffle.Min()
		case "max":
			c.folds[i].inner = shuffle.Max()
		}
	}
	return c
}

// count adds n values to a group, and reports whether inner must be given them.
func (f *fold) count(group int, n int64) (innerGroup int, wanted bool) {
	if group == len(f.tallies) {
		f.tallies = append(f.tallies, tally{})
	}
	t := &f.tallies[group]
	if t.count == 0 && n > 0 {
		t.inner = f.begun
		f.begun++
	}
	t.count += n
	return t.inner, n > 0 && f.inner != nil
}

func (c *combiner) Add(group int, arguments record.Value) error {
	next := arguments.First()
	for i := range c.folds {
		f, v := &c.folds[i], next
		if f.column == everyRow {
			f.count(group, 1)
		} else if next = next.Next(); v.Kind() == record.Null {
			f.count(group, 0)
		} else if inner, wanted := f.count(group, 1); wanted {
			if err := f.inner.Add(inner, v); err != nil {
				return err
			}
		}
	}
	return nil
}

// Partial gives each aggregate its count, and then the state of inner if that has one.
func (c *combiner) Partial(tree *record.Tree, group int) (record.Ref, error) {
	list, parts := tree.Begin(record.List, record.Plain), len(c.folds)
	for i := range c.folds {
		f, t := &c.folds[i], c.folds[i].tallies[group]
		if tree.AddInt(record.Plain, t.count); t.count > 0 && f.inner != nil {
			if _, err := f.inner.Partial(tree, t.inner); err != nil {
				return list, err
			}
			parts++
		}
	}
	return tree.End(list, parts), nil
}

func (c *combiner) Merge(group int, partial record.Value) error {
	part := partial.First()
	for i := range c.folds {
		inner, wanted := c.folds[i].count(group, part.Int())
		if part = part.Next(); wanted {
			if err := c.folds[i].inner.Merge(inner, part); err != nil {
				return err
			}
			part = part.Next()
		}
	}
	return nil
}

func (c *combiner) Result(tree *record.Tree, group int) (record.Ref, error) {
	list := tree.Begin(record.List, record.Plain)
	for i := range c.folds {
		c.scratch.Reset(nil)
		result, err := c.folds[i].result(&c.scratch, group)
		if err != nil {
			return list, err
		}
		result.addTo(tree)
	}
	return tree.End(list, len(c.folds)), nil
}

func (f *fold) result(scratch *record.Tree, group int) (cell, error) {
	t := f.tallies[group]
	if f.inner == nil {
		return intCell(t.count), nil
	} else if t.count == 0 {
		return cell{}, nil
	}
	ref, err := f.inner.Result(scratch, t.inner)
	switch v := scratch.Value(ref); {
	case err != nil:
		return cell{}, err
	case f.function == "avg":
		total, err := v.CastFloat(64)
		return numberCell(total / float64(t.count)), err
	case v.Kind() == record.Decimal:
		return cell{}, errOverflow()
	case v.Kind() == record.Float:
		return numberCell(v.Float()), nil
	default:
		return storedCell(v), nil
	}
}

func (c *combiner) Type(*record.Type) *record.Type { return anything[0].typ }

func (c *combiner) Size() (size int) {
	const tallySize = 16
	for _, f := range c.folds {
		if size += tallySize * len(f.tallies); f.inner != nil {
			size += f.inner.Size()
		}
	}
	return size
}

func (c *combiner) Reset() {
	for i := range c.folds {
		f := &c.folds[i]
		if f.tallies, f.begun = f.tallies[:0], 0; f.inner != nil {
			f.inner.Reset()
		}
	}
}
