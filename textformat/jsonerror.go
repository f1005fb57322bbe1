package textformat

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

func errNotUTF8() error {
	return otherForm(record.Errorf(record.ErrCorrupt, "the JSON is not UTF-8"), "name its character set with --encoding")
}

func (p *jsonParser) unexpected(at int, wanted string) bool {
	if at >= len(p.data) {
		p.err = record.Errorf(record.ErrTruncated, "bad JSON: it ends where it needs %s", wanted)
		return false
	}
	found, _ := utf8.DecodeRune(p.data[at:])
	p.err = record.Errorf(record.ErrCorrupt, "bad JSON: character %d is %q; expected %s", utf8.RuneCount(p.data[:at])+1, found, wanted)
	return false
}

// explainLine adds the likely cause to the error for a line of JSON Lines.
func explainLine(line []byte, err error) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || errors.Is(err, record.ErrLimit) {
		return err
	}
	first, last := line[0], line[len(line)-1]
	endsEarly := errors.Is(err, record.ErrTruncated)
	switch {
	case bytes.Count(line[:min(2, len(line))], []byte{0}) == 1:
		return otherForm(err, "if the file is UTF-16, name that with --encoding utf-16le or utf-16be")
	case first == '#' || first == '/' || first == '`':
		return otherForm(err, "JSON Lines has no comments or fences, and --skip-lines passes over those at the top")
	case endsEarly && first == '[':
		return cutOrDocument(line, err, "one JSON array, not a value on each line: jq -c '.[]' converts that")
	case endsEarly && first == '{':
		return cutOrDocument(line, err, "pretty-printed JSON, not a value on each line: jq -c . converts that")
	case first == '{' && last == ',':
		return otherForm(err, "JSON Lines has no commas between its lines")
	case first == '{' && bytes.Contains(line, []byte("}{")):
		return otherForm(err, "if the line holds several values, jq -c . gives each its own")
	case first == '(' || bytes.HasPrefix(line, []byte("{'")):
		return otherForm(err, "for Python's spelling, use --from pytext")
	default:
		return err
	}
}

// otherForm explains an error in text that is likely whole, and so also matches [record.ErrUnsupported].
func otherForm(err error, wayOut string) error {
	return record.Errorf(record.ErrUnsupported, "%w; %s", err, wayOut)
}

// cutOrDocument explains a line that ends early. One of nothing but opening brackets starts a document.
func cutOrDocument(line []byte, err error, document string) error {
	wayOut := "the file is cut short, or is " + document
	if len(bytes.Trim(line, "[{ ")) == 0 {
		return otherForm(err, wayOut)
	}
	return fmt.Errorf("%w; %s", err, wayOut)
}
