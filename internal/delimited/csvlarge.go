package delimited

import (
	"encoding/base64"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// pieceSize is how much of a large cell is spelled at a time. Base64 needs a multiple of three.
const pieceSize = 3 << 18

// largeCell is a string or bytes that is written from where it lies.
type largeCell struct {
	at    int // in the rows' text
	value record.Value
}

// canLend leaves out bytes whose base64 might need quotes.
func (w *CSVWriter) canLend(kind record.Kind) bool {
	first := w.Separator[0]
	inBase64 := first == '+' || first == '/' || first == '=' || first-'0' <= 9 || first|0x20-'a' < 26
	return w.LendLarge && (kind == record.String || !w.Excel && !inBase64)
}

// WriteRows writes the text of the last [CSVWriter.AppendRows], whose batch must still be valid, with its large cells.
func (w *CSVWriter) WriteRows(text []byte, write func([]byte) error) error {
	written := 0
	for _, cell := range w.large {
		if err := write(text[written:cell.at]); err != nil {
			return err
		}
		if err := w.writeLarge(cell.value, write); err != nil {
			return err
		}
		written = cell.at
	}
	return write(text[written:])
}

func (w *CSVWriter) writeLarge(v record.Value, write func([]byte) error) error {
	spell, closing := base64.StdEncoding.AppendEncode, ""
	if w.text = w.text[:0]; v.Kind() == record.String {
		defuse := w.Excel && runsAsFormula(v.Bytes())
		if !defuse && !w.needsQuotes(v.Bytes()) {
			return write(v.Bytes())
		}
		w.text, spell, closing = appendOpening(w.text, defuse), w.appendEscaped, `"`
	}
	for piece := range slices.Chunk(v.Bytes(), pieceSize) {
		w.text = spell(w.text, piece)
		if err := write(w.text); err != nil {
			return err
		}
		w.text = w.text[:0]
	}
	return write([]byte(closing))
}
