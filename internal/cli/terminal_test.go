package cli

import (
	"io"
	"testing"
	"time"
)

func TestControlCharactersAreSpelledOut(t *testing.T) {
	for text, want := range map[string]string{
		"plain\t小米\r\n":      "plain\t小米\r\n",
		"\x1b]0;title\a":     `\x1b]0;title\x07`,
		"over\rwritten":      `over\x0dwritten`,
		"\u009b2J \x9b \x7f": `\u009b2J \x9b \x7f`,
		"\ufffd":             "\ufffd",
	} {
		if got := string(appendEscaped(nil, []byte(text))); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAStalledWriteIsNoticed(t *testing.T) {
	r, w := io.Pipe()
	out, stalled := newStdout(w), make(chan struct{})
	go func() {
		out.awaitStall()
		close(stalled)
	}()
	select {
	case <-stalled:
		t.Fatal("nothing was being written")
	case <-time.After(250 * time.Millisecond):
	}
	go func() { _, _ = out.Write([]byte("unread")) }()
	<-stalled
	_ = r.Close()
}
