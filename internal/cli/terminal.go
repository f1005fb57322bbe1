package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// stdout is where data goes. It notices a reader that has left, and keeps data from steering a terminal.
type stdout struct {
	w        io.Writer
	terminal bool
	closed   bool
	escaped  []byte
	turns    atomic.Int64 // odd during a write
}

func newStdout(w io.Writer) *stdout { return &stdout{w: w, terminal: isTerminal(w)} }

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (s *stdout) Write(p []byte) (int, error) {
	s.turns.Add(1)
	defer s.turns.Add(1)
	shown := p
	if s.terminal {
		s.escaped = appendEscaped(s.escaped[:0], p)
		shown = s.escaped
	}
	if _, err := s.w.Write(shown); err != nil {
		s.closed = isClosedPipe(err)
		return 0, err
	}
	return len(p), nil
}

// awaitStall returns once a write has waited a while for a reader, such as a pager. Nothing can cancel that write.
func (s *stdout) awaitStall() {
	const patience = 200 * time.Millisecond
	for {
		turn := s.turns.Load()
		if time.Sleep(patience); turn%2 == 1 && turn == s.turns.Load() {
			return
		}
	}
}

// appendEscaped appends text with its control characters, other than tabs and line ends, spelled out.
func appendEscaped(dst, text []byte) []byte {
	for len(text) > 0 {
		c, size := utf8.DecodeRune(text)
		lineEnd := c == '\n' || c == '\r' && len(text) > 1 && text[1] == '\n'
		switch {
		case c == '\t' || lineEnd:
			dst = append(dst, text[0])
		case size == 1 && (c == utf8.RuneError || unicode.IsControl(c)):
			dst = fmt.Appendf(dst, `\x%02x`, text[0])
		case unicode.IsControl(c):
			dst = fmt.Appendf(dst, `\u%04x`, c)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}
