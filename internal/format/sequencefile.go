package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

// SequenceFile is pairs of Writables, as SequenceFileInputFormat and SequenceFileOutputFormat have them.
var SequenceFile = &Format{
	Name: "sequencefile", Summary: "Hadoop's pairs of Writables, as sequenceFile and saveAsSequenceFile have them",
	Extensions: []string{".seq"},
	Marks:      func(in *Input, _ *ReadOptions) bool { return sequencefile.HasMagic(in.Head) },
	Open:       openSequenceFile, Show: showWritables, Needs: needsClasses, Target: sequenceTarget,
}

// MapFile is a sorted SequenceFile with an index, as MapFileOutputFormat writes it. The listing recognises one.
var MapFile = &Format{
	Name: "mapfile", Summary: "sorted SequenceFiles with an index, as MapFileOutputFormat writes them",
	Open: openSequenceFile, Show: showWritables, Needs: needsClasses, Target: mapTarget,
}

// openFramed opens the container alone, for any format that is stored in a SequenceFile.
// The caller sets the Schema, and gives batches their Encoding with eachBatch.
func openFramed(in *Input, opts *ReadOptions) (*File, sequencefile.Header, error) {
	readerOpts := &sequencefile.ReaderOptions{Limits: opts.Limits}
	file := &File{Splittable: in.At != nil}
	var header sequencefile.Header
	if file.Splittable {
		stored, err := sequencefile.NewFile(in.At, in.Size, readerOpts)
		if err != nil {
			return nil, header, err
		}
		header = stored.Header()
		file.Read = func(start, end int64) (record.Reader, error) { return stored.Split(start, end), nil }
	} else {
		r, err := sequencefile.NewReader(in.Stream(), readerOpts)
		if err != nil {
			return nil, header, err
		}
		header = r.Header()
		file.Read = func(_, _ int64) (record.Reader, error) { return sequencefile.NewReader(in.Stream(), readerOpts) }
		_ = r.Close() // it owns no file
	}
	file.Facts = headerFacts(header)
	file.Inherit = func(out *WriteOptions) { inheritHeader(out, header) }
	return file, header, nil
}

func headerFacts(h sequencefile.Header) []Fact {
	var codecClass any
	if h.Codec != "" {
		codecClass = h.Codec
	}
	return []Fact{
		{"version", h.Version}, {"key_class", h.KeyClass}, {"value_class", h.ValueClass},
		{"compression", string(h.Compression)}, {"codec", codecClass}, {"metadata", h.Metadata},
	}
}

// inheritHeader leaves the classes to the schema, since a transform may have changed them.
func inheritHeader(out *WriteOptions, h sequencefile.Header) {
	if h.Compression != sequencefile.NoCompression && !namesNone(out.Codec) && !namesNone(out.Compression) {
		out.Codec, out.Compression = cmp.Or(out.Codec, h.Codec), cmp.Or(out.Compression, string(h.Compression))
	}
	metadata := maps.Clone(h.Metadata)
	maps.Copy(metadata, out.Metadata)
	out.Metadata = metadata
}

func namesNone(option string) bool {
	return strings.EqualFold(option, "none") || strings.EqualFold(option, "uncompressed")
}

func openSequenceFile(in *Input, opts *ReadOptions) (*File, error) {
	file, header, err := openFramed(in, opts)
	if err != nil {
		return nil, err
	}
	encoding, err := opts.Writables(header)
	if err != nil {
		return nil, err
	}
	if !opts.Raw {
		findJavaObjects(in, header, opts, encoding)
		file.Notes = slices.Concat(noteUnknown("key", encoding.Key), noteUnknown("value", encoding.Value))
	}
	file.Schema = encoding.Schema()
	eachBatch(file, func(b *record.Batch, _ bool) error {
		b.Encoding = encoding
		return nil
	})
	return file, nil
}

// Writables returns the meaning of a SequenceFile's records, given its header.
func (o *ReadOptions) Writables(h sequencefile.Header) (*writable.Encoding, error) {
	class := func(role, name, layout string) (*writable.Class, error) {
		c, err := writable.ForHeader(name, layout)
		if err != nil {
			return nil, fmt.Errorf("--%s-layout: %w", role, err)
		}
		if o.Raw {
			c = c.Raw()
		}
		return c, nil
	}
	key, keyErr := class("key", h.KeyClass, o.KeyLayout)
	value, valueErr := class("value", h.ValueClass, o.ValueLayout)
	set, err := o.charset()
	return &writable.Encoding{Key: key, Value: value, Limits: o.Limits, Transcode: transcoder(set)}, cmp.Or(keyErr, valueErr, err)
}

func noteUnknown(role string, c *writable.Class) []string {
	if !c.Opaque() {
		return nil
	}
	example := "id:vlong,name:text"
	if strings.Contains(c.Name(), "Array") {
		example = "array<text>"
	}
	return []string{fmt.Sprintf(
		"the %[1]s class %[2]s is unknown, so each %[1]s is its stored bytes; give its fields, as in --%[1]s-layout '%[3]s'", role, c.Name(), example)}
}

// transcoder returns a decoder of set that many goroutines may call, or nil.
func transcoder(set *charset.Charset) func(dst, src []byte) ([]byte, error) {
	if set == nil {
		return nil
	}
	decoders := &sync.Pool{New: func() any { return new(set.NewDecoder()) }}
	return func(dst, src []byte) ([]byte, error) {
		decoder := decoders.Get().(*charset.Decoder)
		defer decoders.Put(decoder)
		return decoder.Append(dst, src)
	}
}

// showWritables prints as "hadoop fs -text" does.
func showWritables(*WriteOptions) Printer {
	var invalid []byte
	return func(dst []byte, b *record.Batch) ([]byte, error) {
		start, err := len(dst), b.Decode()
		for i := range b.Rows.Len() {
			rec := b.Rows.At(i)
			if rec.IsPair() {
				dst = append(writable.AppendString(dst, rec.Key), '\t')
			}
			dst = append(writable.AppendString(dst, rec.Value), '\n')
		}
		if !utf8.Valid(dst[start:]) {
			invalid = append(invalid[:0], dst[start:]...)
			dst = writable.AppendValidUTF8(dst[:start], invalid)
		}
		return dst, err
	}
}
