package format

import (
	"io"

	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

var pickleFile = &Format{
	Name: "pickle", Summary: "Python values, as pickleFile and saveAsPickleFile have them",
	Marks: func(in *Input, opts *ReadOptions) bool { return pickle.HasMagic(firstSparkValue(in, opts)) },
	Open:  openPickleFile, Show: pyLines.show, Target: pickleTarget,
}

func openPickleFile(in *Input, opts *ReadOptions) (*File, error) {
	set, err := opts.charset()
	if err != nil {
		return nil, err
	}
	encoding := pickle.Encoding{Limits: opts.Limits, Transcode: transcoder(set)}
	file, err := openPacked(in, opts, encoding)
	if err != nil || opts.CopyPickles && set == nil {
		return file, err
	}
	read := file.Read
	file.Read = func(start, end int64) (record.Reader, error) {
		r, err := read(start, end)
		if err != nil {
			return nil, err
		}
		return pickle.Batches(r, encoding), nil
	}
	return file, nil
}

// firstSparkValue returns the start of the first value, if in has the classes of a pickle or object file.
func firstSparkValue(in *Input, opts *ReadOptions) []byte {
	if in.sparkValue == nil {
		in.sparkValue = new(readSparkValue(in, opts))
	}
	return *in.sparkValue
}

func readSparkValue(in *Input, opts *ReadOptions) []byte {
	if !sequencefile.HasMagic(in.Head) {
		return nil
	}
	r, err := sequencefile.NewReader(in.Stream(), &sequencefile.ReaderOptions{Limits: opts.Limits})
	if err != nil {
		return nil // Open will say why
	}
	defer func() { _ = r.Close() }() // it owns no file
	header := r.Header()
	if pickle.CheckHeader(header) != nil {
		return nil
	}
	_, value := glimpse(in, header, opts.Limits)
	return value
}

// openPacked opens a SequenceFile each of whose values holds many records.
func openPacked(in *Input, opts *ReadOptions, encoding record.Encoding) (*File, error) {
	file, header, err := openFramed(in, opts)
	if err != nil {
		return nil, err
	}
	eachBatch(file, func(b *record.Batch, _ bool) error {
		b.Encoding, b.Packed = encoding, true
		return nil
	})
	return file, pickle.CheckHeader(header)
}

func pickleTarget(opts *WriteOptions, _ *record.Schema) (*Target, error) {
	framing, err := framingOptions(opts)
	if err != nil {
		return nil, err
	}
	options := &pickle.WriterOptions{BatchSize: opts.BatchSize, Lossy: opts.Lossy, Limits: opts.Limits, File: *framing}
	return &Target{
		NewEncoder: func() Encoder { return &pickleEncoder{opts: options} },
		NewWriter: func(w io.Writer) (Writer, error) {
			file, err := pickle.NewWriter(w, options)
			return pickleWriter{file}, err
		},
	}, options.Check()
}

type pickleEncoder struct {
	chunk pickle.Chunk
	opts  *pickle.WriterOptions
}

func (e *pickleEncoder) Encode(b *record.Batch) error { return e.chunk.Encode(b, e.opts) }

type pickleWriter struct{ file *pickle.Writer }

func (w pickleWriter) Write(e Encoder) error { return w.file.WriteChunk(&e.(*pickleEncoder).chunk) }
func (w pickleWriter) Close() error          { return w.file.Close() }
