package codec

import (
	"errors"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestLookup(t *testing.T) {
	for given, class := range map[string]string{
		"":             "",
		"NONE":         "",
		"zlib":         "org.apache.hadoop.io.compress.DefaultCodec",
		"deflate":      "org.apache.hadoop.io.compress.DefaultCodec",
		"deflatecodec": "org.apache.hadoop.io.compress.DeflateCodec",
		"GZ":           "org.apache.hadoop.io.compress.GzipCodec",
		"Bzip2Codec":   "org.apache.hadoop.io.compress.BZip2Codec",
		"zstd":         "org.apache.hadoop.io.compress.ZStandardCodec",
		"ZstdCodec":    "io.airlift.compress.zstd.ZstdCodec",
		"LzoCodec":     "com.hadoop.compression.lzo.LzoCodec",
		"lzop":         "com.hadoop.compression.lzo.LzopCodec",

		"org.apache.hadoop.io.compress.LzoCodec": "org.apache.hadoop.io.compress.LzoCodec",
	} {
		if c, err := Lookup(given); err != nil || c.Class() != class {
			t.Errorf("Lookup(%q) = %q, %v; want %q", given, c.Class(), err, class)
		}
	}
	for _, unknown := range []string{"brotli", "com.example.SnappyCodec"} {
		if _, err := Lookup(unknown); !errors.Is(err, record.ErrUnsupported) {
			t.Errorf("Lookup(%q): %v", unknown, err)
		}
	}
}

func TestForPath(t *testing.T) {
	for path, want := range map[string]*Codec{
		"a.txt.gz": Gzip, "A.GZ": Gzip, "a.lzo": Lzop, "a.lzo_deflate": LZO, "part-0.deflate": Deflate, "a.zst": Zstd,
		"a.gzip": nil, "a.zstd": nil, "a.gz.tmp": nil, "a.gz/part-0": nil, "gz": nil, "": nil,
	} {
		if got := ForPath(path); got != want {
			t.Errorf("ForPath(%q) = %v, want %v", path, got, want)
		}
	}
}
