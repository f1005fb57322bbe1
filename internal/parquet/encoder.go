package parquet

import (
	"github.com/hfmt/hfmt/record"
)

// Encoder makes one batch at a time ready for a Writer. A large column for which no
// dictionary would pay becomes a page at once, while it is in the cache. The others
// wait as they are, since their pages depend on the batches around them.
type Encoder struct {
	*Target
	rows    int
	columns []column
	pages   []page // with no stored bytes where the column has the rows
}

// NewEncoder returns an Encoder for the target's Writers.
func (t *Target) NewEncoder() *Encoder {
	return &Encoder{Target: t, columns: make([]column, len(t.leaves)), pages: make([]page, len(t.leaves))}
}

// Encode replaces the encoder's content with b's records.
func (e *Encoder) Encode(b *record.Batch) error {
	if err := b.Decode(); err != nil {
		return err
	}
	s := e.shredders.Get().(*shredder)
	defer e.shredders.Put(s)
	if err := s.shred(b); err != nil {
		return err
	}
	e.rows = b.Rows.Len()
	for i, l := range e.leaves {
		c := &s.columns[i]
		if c.size() < e.pageSize/2 || !s.sample.isVaried(l, c) {
			e.columns[i], *c, e.pages[i].stored = *c, e.columns[i], nil
			continue
		}
		if err := s.page.setRows(l, c, nil, e.compress); err != nil {
			return b.Fail(e.rows-1, err) // a huge value ends its batch
		}
		e.pages[i].takeFrom(&s.page)
	}
	return nil
}
