package codec

import (
	"slices"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/codec/internal/bzblock"
	"github.com/hfmt/hfmt/record"
)

// Codec is a kind of compression under one Java class name. Nil is no
// compression. A Codec is safe for concurrent use.
type Codec struct {
	class string
	*scheme
}

// scheme is what the classes of one stream layout share.
type scheme struct {
	name, extension string
	aliases         []string
	otherClasses    []string

	pieceSize  int // plain bytes that a Writer compresses at a time
	newEncoder func() encoder
	newDecoder func() decoder
	// decodeTiny, if not nil, is a shortcut for one record's stream. It fills dst, or declines.
	decodeTiny func(dst, src []byte) (n int, ok bool)
	// surelyExceeds, if not nil, is a shortcut to refusing data that would be slow to measure by decoding.
	surelyExceeds func(src []byte, limit int) bool

	encoders, decoders sync.Pool
}

const (
	hadoopPackage  = "org.apache.hadoop.io.compress."
	lzoPackage     = "com.hadoop.compression.lzo."
	airliftPackage = "io.airlift.compress."
)

// The codecs, under the class names that Hadoop writes by default.
var (
	// Deflate is DefaultCodec: zlib, not raw deflate.
	Deflate = &Codec{hadoopPackage + "DefaultCodec", &scheme{
		name: "deflate", extension: ".deflate", aliases: []string{"zlib", "default"},
		otherClasses: []string{hadoopPackage + "DeflateCodec", airliftPackage + "deflate.JdkDeflateCodec"},
		pieceSize:    deflatePiece, newEncoder: newZlibEncoder, newDecoder: newZlibDecoder, decodeTiny: decodeTinyZlib,
	}}
	// Gzip is GzipCodec.
	Gzip = &Codec{hadoopPackage + "GzipCodec", &scheme{
		name: "gzip", extension: ".gz", aliases: []string{"gz"},
		otherClasses: []string{airliftPackage + "gzip.JdkGzipCodec"},
		pieceSize:    deflatePiece, newEncoder: newGzipEncoder, newDecoder: newGzipDecoder, decodeTiny: decodeTinyGzip,
	}}
	// Bzip2 is BZip2Codec.
	Bzip2 = &Codec{hadoopPackage + "BZip2Codec", &scheme{
		name: "bzip2", extension: ".bz2", aliases: []string{"bz2"},
		otherClasses: []string{airliftPackage + "bzip2.BZip2Codec"},
		pieceSize:    bzip2Piece, newEncoder: newBzip2Encoder, newDecoder: newBzip2Decoder, surelyExceeds: bzblock.SurelyExceeds,
	}}
	// Snappy is SnappyCodec.
	Snappy = &Codec{hadoopPackage + "SnappyCodec", &scheme{
		name: "snappy", extension: ".snappy",
		otherClasses: []string{airliftPackage + "snappy.SnappyCodec"},
		pieceSize:    2 * snappyChunk, newEncoder: newSnappyEncoder, newDecoder: newSnappyDecoder,
	}}
	// LZ4 is Lz4Codec.
	LZ4 = &Codec{hadoopPackage + "Lz4Codec", &scheme{
		name: "lz4", extension: ".lz4",
		otherClasses: []string{airliftPackage + "lz4.Lz4Codec"},
		pieceSize:    2 * lz4Chunk, newEncoder: newLZ4Encoder, newDecoder: newLZ4Decoder,
	}}
	// Zstd is ZStandardCodec.
	Zstd = &Codec{hadoopPackage + "ZStandardCodec", &scheme{
		name: "zstd", extension: ".zst", aliases: []string{"zst", "zstandard"},
		otherClasses: []string{airliftPackage + "zstd.ZstdCodec"},
		pieceSize:    zstdPiece, newEncoder: newZstdEncoder, newDecoder: newZstdDecoder,
	}}
	// LZO is hadoop-lzo's LzoCodec.
	LZO = &Codec{lzoPackage + "LzoCodec", &scheme{
		name: "lzo", extension: ".lzo_deflate", aliases: []string{"lzo_deflate"},
		otherClasses: []string{hadoopPackage + "LzoCodec", airliftPackage + "lzo.LzoCodec"},
		pieceSize:    8 * lzoChunk, newEncoder: newLZOEncoder, newDecoder: newLZODecoder,
	}}
	// Lzop is hadoop-lzo's LzopCodec, and the format of the lzop program.
	Lzop = &Codec{lzoPackage + "LzopCodec", &scheme{
		name: "lzop", extension: ".lzo",
		otherClasses: []string{hadoopPackage + "LzopCodec", airliftPackage + "lzo.LzopCodec"},
		pieceSize:    8 * lzoChunk, newEncoder: newLzopEncoder, newDecoder: newLzopDecoder,
	}}
)

// All returns every codec.
func All() []*Codec { return []*Codec{Deflate, Gzip, Bzip2, Snappy, LZ4, Zstd, LZO, Lzop} }

// Name returns the short name, such as "gzip", or "none" for nil.
func (c *Codec) Name() string {
	if c == nil {
		return "none"
	}
	return c.name
}

// String returns the short name.
func (c *Codec) String() string { return c.Name() }

// Class returns the Java class that a SequenceFile's header names, or "" for nil.
func (c *Codec) Class() string {
	if c == nil {
		return ""
	}
	return c.class
}

// Extension returns the end of a compressed file's name, such as ".gz", or "" for nil.
func (c *Codec) Extension() string {
	if c == nil {
		return ""
	}
	return c.extension
}

// Lookup finds a codec by its short name or by a simple or full class name, in
// any letter case. A class is kept: DeflateCodec does not become DefaultCodec,
// so compare codecs by Name. "none" and "" give nil. An unknown name is
// [record.ErrUnsupported].
func Lookup(nameOrClass string) (*Codec, error) {
	matches := func(s string) bool { return strings.EqualFold(s, nameOrClass) }
	matchesClass := func(class string) bool {
		return matches(class) || matches(class[strings.LastIndexByte(class, '.')+1:])
	}
	if nameOrClass == "" || matches("none") || matches("uncompressed") {
		return nil, nil
	}
	var names []string
	for _, c := range All() {
		if matches(c.name) || matchesClass(c.class) || slices.ContainsFunc(c.aliases, matches) {
			return c, nil
		}
		if i := slices.IndexFunc(c.otherClasses, matchesClass); i >= 0 {
			return &Codec{c.otherClasses[i], c.scheme}, nil
		}
		names = append(names, c.name)
	}
	return nil, record.Errorf(record.ErrUnsupported, "unknown codec %q; the codecs are none, %s", nameOrClass, strings.Join(names, ", "))
}

// ForPath returns the codec that a file's extension names, in any letter case,
// or nil. Hadoop too goes by the extension alone.
func ForPath(path string) *Codec {
	extension := path[max(0, strings.LastIndexByte(path, '.')):]
	for _, c := range All() {
		if strings.EqualFold(extension, c.extension) {
			return c
		}
	}
	return nil
}
