package delimited

import (
	"bytes"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/record"
)

// Inside quotes, Spark by default writes \\ for a backslash, where RFC 4180 has that mean two. If no
// escape is named, such a cell is read only once something in the file shows that Spark did not write it.

// clues is what some rows show of their writer.
type clues uint32

const (
	notSparksDefault clues = 1 << iota // which quotes only where it must
	notSparksQuoteAll
	quotedBackslash // the two readings differ
	searched        // the whole file has been looked through

	notSpark = notSparksDefault | notSparksQuoteAll
)

func (c clues) has(all clues) bool { return c&all == all }

// evidence is the clues of one file, which many goroutines use.
type evidence struct{ bits atomic.Uint32 }

func (e *evidence) add(more clues) clues { return clues(e.bits.Or(uint32(more))) | more }
func (e *evidence) known() clues         { return clues(e.bits.Load()) }

// cluesIn reads a row as Spark would have written it.
func (c *CSV) cluesIn(row []byte) (found clues) {
	spark := dialect{separator: c.separator, escape: '\\'}
	for more := true; more; {
		var next cell
		var err error
		next, row, more, err = spark.cut(row)
		switch text := next.text; {
		case err != nil || next.escaped && !hasOnlySparksEscapes(text):
			return notSpark
		case len(text) == 0:
		case !next.quoted:
			found |= notSparksQuoteAll
		case text[0] != '#' && !bytes.ContainsAny(text, "\"\r\n") && !bytes.ContainsAny(text, c.separator):
			found |= notSparksDefault
		}
		if next.escaped {
			found |= quotedBackslash
		}
	}
	return found
}

func hasOnlySparksEscapes(text []byte) bool {
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' && (text[at+1] == '\\' || text[at+1] == '"') {
			at++
		} else if text[at] == '\\' || text[at] == '"' {
			return false
		}
	}
	return true
}

// gatherClues adds those of b's rows. A row that is not sound shows nothing: Spark's \" can put the rows out of step.
func (c *CSV) gatherClues(b *record.Batch) (known clues) {
	known = c.evidence.known()
	for i := 0; i < len(b.Values) && !known.has(notSpark); i++ {
		if row := b.Value(i); index(row, `"`) >= 0 {
			if more := c.cluesIn(row); !known.has(more) && c.isSound(row) {
				known = c.evidence.add(more)
			}
		}
	}
	return known
}

func (c *CSV) isSound(row []byte) bool {
	cells, err := c.cells(row)
	return err == nil && len(cells) >= len(c.types) && len(cells) <= len(c.types)+c.unnamed
}

// settleEscapes gathers what is needed to decode b: from the whole file, or of a pipe from the rows so far.
func (c *CSV) settleEscapes(b *record.Batch, again func() (record.Reader, error)) {
	if known := c.evidence.known(); known.has(notSpark) || known.has(searched) {
		return
	}
	if bytes.IndexByte(b.Data, '\\') < 0 && (again != nil || !bytes.Contains(b.Data, []byte(`""`))) {
		return
	}
	if known := c.gatherClues(b); again == nil || known.has(notSpark) || !known.has(quotedBackslash) {
		return
	}
	defer c.evidence.add(searched)
	r, err := again()
	if err != nil {
		return
	}
	defer batches.Close(r) //nolint:errcheck // it was only read
	// A fault ends the search, and is for the reading itself to report.
	for other := new(record.Batch); r.ReadBatch(other) == nil && !c.gatherClues(other).has(notSpark); { //nolint:revive // gathering is the work
	}
}

func errEscapeInDoubt(column string) error {
	return record.Errorf(record.ErrUnsupported,
		`column %.100q: a backslash inside quotes is an escape if Spark wrote this file with its defaults; then use --escape '\', and otherwise --escape '"'`, column)
}
