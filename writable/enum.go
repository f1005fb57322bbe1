package writable

import (
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// enum is a number that is shown by its name, or as digits if it has none.
type enum struct {
	*integer
	names   []string
	numbers []int64
}

func (*enum) valueType() *record.Type { return &record.Type{Kind: record.String} }

func (s *enum) read(d *decoder) {
	d.number = s.get(d)
	s.add(d, d.number)
}

func (s *enum) add(d *decoder, n int64) {
	if i := slices.Index(s.numbers, n); i >= 0 {
		d.name(s.names[i])
		return
	}
	buf, start := d.tree.BeginBytes()
	d.tree.EndBytes(record.String, record.Plain, strconv.AppendInt(buf, n, 10), start)
}

func (s *enum) write(e *encoder, v record.Value) {
	e.number = s.numberOf(e, v)
	s.put(e, e.number)
}

func (s *enum) numberOf(e *encoder, v record.Value) int64 {
	if v.Kind() != record.String {
		return s.convert(e, v)
	}
	for i, name := range s.names {
		if name == string(v.Bytes()) {
			return s.numbers[i]
		}
	}
	n, err := v.ToInt(64)
	if err != nil {
		e.refuse("%s is none of %q", v.Describe(), s.names)
	}
	return n
}
