package charset

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hfmt/hfmt/record"
)

func named(t *testing.T, name string, lossy bool) *Charset {
	t.Helper()
	c, err := Named(name, lossy)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// decode reads stored at once and a byte at a time, which must agree.
func decode(t *testing.T, c *Charset, stored string) (string, error) {
	t.Helper()
	whole, err := c.NewDecoder().Append(nil, []byte(stored))
	streamed, streamErr := io.ReadAll(c.NewReader(iotest.OneByteReader(strings.NewReader(stored))))
	if string(whole) != string(streamed) || (err == nil) != (streamErr == nil) {
		t.Errorf("%s %q: %q, %v at once but %q, %v as a stream", c.name, stored, whole, err, streamed, streamErr)
	}
	return string(whole), err
}

func TestSoundText(t *testing.T) {
	for _, c := range []struct{ name, stored, text string }{
		{"GBK", "\xd0\xa1\xc3\xd7", "小米"},
		{"sjis", "\x95\x5c", "表"},
		{"ISO-8859-1", "\x80\xe9", "\u0080é"},
		{"cp1252", "\x80\xe9", "€é"},
		{"ISO-2022-JP", "\x1b$BI=\x1b(B", "表"},
		{"utf8", "a\ufffd\ufffdb", "a\ufffd\ufffdb"},
		{"gb18030", "\x84\x31\xa4\x37a", "\ufffda"},
		{"UTF-16LE", "\xfd\xff\x3d\xd8\x00\xde", "\ufffd😀"},
		{"UTF-16BE", "\x00\xff\xfd\x50\xff\xfd", "ÿ\ufd50\ufffd"},
		{"utf-32le", "\xfd\xff\x00\x00", "\ufffd"},
	} {
		set := named(t, c.name, false)
		if got, err := decode(t, set, c.stored); err != nil || got != c.text {
			t.Errorf("%s: read %q, %v", c.name, got, err)
		}
		if got, err := set.AppendEncoded(nil, []byte(c.text)); err != nil || string(got) != c.stored {
			t.Errorf("%s: wrote %q, %v", c.name, got, err)
		}
	}
	for _, stored := range []string{"\xff\xfea\x00\xfd\xff", "\xfe\xff\x00a\xff\xfd", "\x00a\xff\xfd"} {
		if got, err := decode(t, named(t, "utf-16", false), stored); err != nil || got != "a\ufffd" {
			t.Errorf("%q: read %q, %v", stored, got, err)
		}
	}
}

func TestBadBytesAreReplacedOnlyOnRequest(t *testing.T) {
	for _, c := range []struct{ name, stored string }{
		{"gbk", "a\xd0"}, {"ascii", "a\xe9"}, {"utf-8", "a\xef\xef\xbf\xbd"}, {"windows-1252", "a\x81"},
		{"utf-16le", "a\x00\x3d\xd8\xfd\xff"}, {"utf-16le", "a\x00b"}, {"utf-16be", "\x00a\xdc\xff\xfd\x50"},
	} {
		if got, err := decode(t, named(t, c.name, false), c.stored); !errors.Is(err, record.ErrCorrupt) || got != "a" {
			t.Errorf("%s %q: %q, %v", c.name, c.stored, got, err)
		}
		if got, err := decode(t, named(t, c.name, true), c.stored); err != nil || !strings.HasPrefix(got, "a\ufffd") {
			t.Errorf("%s %q, lossy: %q, %v", c.name, c.stored, got, err)
		}
	}
}

func TestMissingCharactersAreReplacedOnlyOnRequest(t *testing.T) {
	for name, text := range map[string]string{"latin1": "a小b", "utf-16": "a\xffb"} {
		if _, err := named(t, name, false).AppendEncoded(nil, []byte(text)); !errors.Is(err, record.ErrLossy) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got, err := named(t, "latin1", true).AppendEncoded(nil, []byte("a小\xffé")); err != nil || string(got) != "a??\xe9" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSplittable(t *testing.T) {
	for _, c := range []struct {
		name, delimiter string
		want            bool
	}{
		{"gbk", "", true}, {"gbk", "\x01", true}, {"gbk", "|", false}, {"utf-8", "|", true},
		{"utf-16le", "", false}, {"iso-2022-jp", "", false}, {"IBM037", "", false},
	} {
		if got := named(t, c.name, false).Splittable(c.delimiter); got != c.want {
			t.Errorf("%s with %q: %v", c.name, c.delimiter, got)
		}
	}
}

func TestUnknownName(t *testing.T) {
	for _, name := range []string{"klingon", "iso-2022-kr"} {
		if _, err := Named(name, false); !errors.Is(err, record.ErrUsage) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
