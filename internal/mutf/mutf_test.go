package mutf

import "testing"

func TestBothWays(t *testing.T) {
	for text, stored := range map[string]string{
		"": "", "aé小": "aé小", "a\x00": "a\xc0\x80", "😀": "\xed\xa0\xbd\xed\xb8\x80",
		"\xed\xa0\xbda": "\xed\xa0\xbda", "\xed\xb8\x80\xed\xa0\xbd": "\xed\xb8\x80\xed\xa0\xbd", // surrogates without a partner
	} {
		if got := string(Encode(nil, []byte(text))); got != stored {
			t.Errorf("%q is encoded as %q", text, got)
		}
		if got := string(Decode(nil, []byte(stored))); got != text || !Valid([]byte(text)) {
			t.Errorf("%q is decoded as %q", stored, got)
		}
	}
	if got := string(EncodePlainNUL(nil, []byte{0})); got != "\x00" {
		t.Errorf("a plain NUL is %q", got)
	}
	if Valid([]byte("a\xff")) || Valid([]byte("\xed\xa0")) {
		t.Error("Java would not read these")
	}
}
