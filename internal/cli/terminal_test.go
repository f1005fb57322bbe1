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

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"1": 1, "64M": 64 << 20, "1g": 1 << 30, "1.5KiB": 1536, "2 MB": 2 << 20, "0": 0, "-1": 0, "M": 0, "NaN": 0, "9e9T": 0} {
		if got, err := parseSize(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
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
