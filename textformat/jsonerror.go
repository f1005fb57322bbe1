package textformat

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

func errNotUTF8() error {
	return record.Errorf(record.ErrCorrupt, "the JSON is not UTF-8; name its character set with --encoding")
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
	case bytes.IndexByte(line[:min(2, len(line))], 0) >= 0:
		return fmt.Errorf("%w; if the file is UTF-16, name that with --encoding utf-16le or utf-16be", err)
	case first == '#' || first == '/' || first == '`':
		return fmt.Errorf("%w; JSON Lines has no comments or fences, and --skip-lines passes over those at the top", err)
	case endsEarly && first == '[':
		return fmt.Errorf("%w; the file is cut short, or is one JSON array, not a value on each line: jq -c '.[]' converts that", err)
	case endsEarly && first == '{':
		return fmt.Errorf("%w; the file is cut short, or is pretty-printed JSON, not a value on each line: jq -c . converts that", err)
	case first == '{' && last == ',':
		return fmt.Errorf("%w; JSON Lines has no commas between its lines", err)
	case first == '{' && bytes.Contains(line, []byte("}{")):
		return fmt.Errorf("%w; if the line holds several values, jq -c . gives each its own", err)
	case first == '(' || bytes.HasPrefix(line, []byte("{'")):
		return fmt.Errorf("%w; for Python's spelling, use --from pytext", err)
	default:
		return err
	}
}
