package codec

import (
	"bufio"
	"errors"
	"io"
	"io/fs"

	"github.com/hfmt/hfmt/record"
)

// ReaderOptions tunes a [Reader].
type ReaderOptions struct {
	Concurrency int           // bzip2 blocks decoded at once; 0: 1
	Limits      record.Limits // BlockSize bounds one compressed chunk
}

// Reader decompresses a stream, or several that were joined. A source of no
// bytes at all is empty. Besides Hadoop's framing, [Snappy] reads the stream
// formats of snappy-java and of Snappy itself, and [LZ4] reads LZ4 frames.
type Reader struct {
	codec   *Codec
	options ReaderOptions
	source  source
	pooled  *decompressor // nil before the first Read and after the last
	decoder decoder       // pooled's, or one for foreign framing
	head    []byte        // the first stored bytes, until they have proved right
	err     error
	suspect int64
}

// NewReader returns a Reader of r. It reads from r only inside Read, and may read ahead.
func (c *Codec) NewReader(r io.Reader, options ReaderOptions) *Reader {
	return &Reader{codec: c, options: options, source: source{reader: r}}
}

// Read returns io.EOF only at a clean end. Damage is a [*record.Error] with the
// stored offset, whose cause is [record.ErrTruncated] or [record.ErrCorrupt].
// The first error sticks.
func (r *Reader) Read(p []byte) (int, error) {
	switch {
	case r.err != nil || len(p) == 0:
		return 0, r.err
	case r.codec == nil:
		return r.source.Read(p)
	case r.pooled == nil:
		if err := r.open(); err != nil {
			return 0, r.end(err)
		}
	}
	for {
		n, err := r.decoder.Read(p)
		if n == 0 && err == nil {
			continue
		}
		if n > 0 {
			r.head = nil
		}
		if err != nil {
			err = r.end(err)
		}
		return n, err
	}
}

// Offset returns how far into the stored bytes the Reader has come: the start
// of the block being read or, where a format has none, the next byte.
func (r *Reader) Offset() int64 {
	if r.pooled == nil {
		return r.source.count
	}
	return r.decoder.position()
}

// Suspect returns, after an error, the stored offset from which the bytes already
// read may be wrong: the start of the block, or of the whole stream, that failed.
func (r *Reader) Suspect() int64 { return r.suspect }

func suspectFrom(d decoder) int64 {
	switch d := d.(type) {
	case *zlibDecoder:
		return d.start
	case *gzipDecoder:
		return d.start
	case *libraryDecoder:
		return 0
	default:
		return d.position()
	}
}

// Close frees the Reader's buffers for reuse, as reading to the end also does.
// It does not close the source, and returns nil.
func (r *Reader) Close() error {
	r.stop(fs.ErrClosed)
	return nil
}

func (r *Reader) open() error {
	d := r.codec.decompressor()
	if d.buffer == nil {
		d.buffer = bufio.NewReaderSize(nil, inputBufferSize)
	}
	d.in.fromStream(r.source.reader, d.buffer)
	head := d.in.peek(longestMagic)
	r.pooled, r.decoder, r.head = d, d.decoder, append(r.head, head[:min(len(head), headSize)]...)
	foreign := r.codec.foreignDecoder(head)
	if foreign != nil {
		r.decoder, r.head = foreign, nil
	}
	r.decoder.reset(&d.in, decodeOptions{r.options.Limits.MaxBlockSize(), r.options.Concurrency})
	// With no magic to check, other data would pass for the length of a huge chunk.
	if _, framed := d.decoder.(*chunkDecoder); framed && len(r.head) > 4 && head[4] != 0 && r.codec.isMistaken(head) {
		return errHeader
	}
	return nil
}

// end turns a decoder's last word into the Reader's.
func (r *Reader) end(err error) error {
	in := &r.pooled.in
	switch {
	case in.failure() != nil:
		err = record.Locate("", in.source.count, in.failure())
	case errors.Is(err, io.EOF):
	case errors.Is(err, errTooLarge) && !r.codec.isMistaken(r.head):
		err = record.Locate("", r.Offset(), r.options.Limits.BlockTooLarge())
	default:
		err = record.Locate("", r.Offset(), r.codec.explain(err, r.head, true))
	}
	r.suspect = suspectFrom(r.decoder)
	r.stop(err)
	return err
}

func (r *Reader) stop(err error) {
	if r.pooled != nil {
		r.source.count = r.pooled.in.offset()
		r.codec.release(r.pooled)
	}
	r.pooled, r.decoder, r.err = nil, nil, err
}
