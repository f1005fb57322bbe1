package writable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// scanner reads the words and marks of a layout. It keeps the first fault, and is then at the end.
type scanner struct {
	text string
	at   int
	err  error
}

const notUTF8 = "the text is not UTF-8; save it as that"

func (s *scanner) failAt(at int, format string, args ...any) {
	if s.err != nil {
		return
	}
	before := s.text[:at]
	place := fmt.Sprintf("column %d", utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:])+1)
	if strings.ContainsAny(s.text, "\r\n") {
		lines := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
		place = fmt.Sprintf("line %d, %s", lines+1, place)
	}
	s.err, s.at = record.Errorf(record.ErrUsage, "layout: %s: %s", place, fmt.Sprintf(format, args...)), len(s.text)
}

func (s *scanner) expected(what string) {
	at, found := s.next(), "the end"
	if word := s.word(); word != "" {
		found = strconv.Quote(word)
	} else if r, size := utf8.DecodeRuneInString(s.text[at:]); r == 0 || r == utf8.RuneError && size == 1 {
		s.failAt(at, notUTF8)
	} else if size > 0 {
		found = strconv.Quote(string(r))
	}
	s.failAt(at, "expected %s, found %s", what, found)
}

// next returns where the next word or mark starts, past spaces and comments.
func (s *scanner) next() int {
	rest := s.text[s.at:]
	for {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		if !strings.HasPrefix(rest, "#") && !strings.HasPrefix(rest, "//") {
			return len(s.text) - len(rest)
		}
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' })
	}
}

func (s *scanner) atEnd() bool { return s.next() == len(s.text) }

func (s *scanner) sees(mark string) bool { return strings.HasPrefix(s.text[s.next():], mark) }

func (s *scanner) take(mark string) bool {
	if !s.sees(mark) {
		return false
	}
	s.at = s.next() + len(mark)
	return true
}

func (s *scanner) expect(mark string) {
	if !s.take(mark) {
		s.expected(strconv.Quote(mark))
	}
}

// separator takes a comma, a semicolon or the end of a line.
func (s *scanner) separator() bool {
	return s.take(",") || s.take(";") || strings.ContainsAny(s.text[s.at:s.next()], "\r\n")
}

// word takes a name, a number, a time zone, or any text in quotes. It returns "" if none is next.
func (s *scanner) word() string {
	start := s.next()
	rest := s.text[start:]
	if rest != "" && strings.ContainsRune("\"'`", rune(rest[0])) {
		quoted, _, closed := strings.Cut(rest[1:], rest[:1])
		if !closed {
			s.failAt(start, "the quote is not closed")
			return ""
		}
		if !utf8.ValidString(quoted) {
			s.failAt(start, notUTF8)
			return ""
		}
		s.at = start + len(quoted) + 2
		return quoted
	}
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return isNameRune(r) || strings.ContainsRune(".-+/", r) }))]
	word, _, _ = strings.Cut(word, "//")
	if word != "" {
		s.at = start + len(word)
	}
	return word
}

func (s *scanner) needWord(what string) string {
	word := s.word()
	if word == "" {
		s.expected(what)
	}
	return word
}

// seesWordThen reports whether a word and then mark are next.
func (s *scanner) seesWordThen(mark string) bool {
	ahead := *s
	return ahead.word() != "" && ahead.take(mark)
}

// keyword takes a word that is not a field's name.
func (s *scanner) keyword(keyword string) bool {
	ahead := *s
	if !strings.EqualFold(ahead.word(), keyword) || ahead.sees(":") {
		return false
	}
	*s = ahead
	return true
}

func (s *scanner) integer() int64 {
	ahead := *s
	n, ok := parseInteger(ahead.word())
	if !ok {
		s.expected("a number")
		return 0
	}
	*s = ahead
	return n
}

// parseInteger reads decimal or hexadecimal. A leading zero does not mean octal.
func parseInteger(word string) (int64, bool) {
	base := 10
	if strings.ContainsAny(word, "xX") {
		base = 0
	}
	n, err := strconv.ParseInt(word, base, 64)
	return n, err == nil
}
