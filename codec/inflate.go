package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/hfmt/hfmt/codec/internal/tinyflate"
	"github.com/hfmt/hfmt/record"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// zlibDictionary is the flag for a preset dictionary.
const zlibDictionary = 0x20

// zlibDecoder does zlib's framing itself, for the sake of a faster Adler-32.
type zlibDecoder struct {
	in       *input
	flate    io.ReadCloser
	inStream bool
	start    int64 // of the stream being read
	checksum uint32
}

func newZlibDecoder() decoder { return new(zlibDecoder) }

func (d *zlibDecoder) reset(in *input, _ decodeOptions) { d.in, d.inStream = in, false }
func (d *zlibDecoder) position() int64                  { return d.in.offset() }

func (d *zlibDecoder) Read(p []byte) (int, error) {
	if !d.inStream {
		d.start = d.in.offset()
		if err := d.startStream(); err != nil {
			return 0, err
		}
	}
	n, err := d.flate.Read(p)
	d.checksum = updateAdler(d.checksum, p[:n])
	if !errors.Is(err, io.EOF) {
		return n, inflateError(err)
	}
	d.inStream = false
	stored, err := d.in.takeUint32()
	if err == nil && stored != d.checksum {
		err = errChecksum
	}
	return n, err
}

func (d *zlibDecoder) startStream() error {
	const methodDeflate, maxWindowCode = 8, 7
	header := d.in.peek(2)
	switch {
	case len(header) == 0:
		return io.EOF
	case header[0]&15 != methodDeflate || header[0]>>4 > maxWindowCode:
		return errHeader
	case len(header) == 1:
		return io.ErrUnexpectedEOF
	case binary.BigEndian.Uint16(header)%31 != 0:
		return errHeader
	case header[1]&zlibDictionary != 0:
		return record.Errorf(record.ErrUnsupported, "the zlib stream needs a preset dictionary")
	}
	d.in.skip(2)
	d.inStream, d.checksum = true, adlerStart
	if d.flate == nil {
		d.flate = flate.NewReader(d.in.reader())
		return nil
	}
	return d.flate.(flate.Resetter).Reset(d.in.reader(), nil)
}

func decodeTinyZlib(dst, src []byte) (int, bool) {
	end := len(src) - 4
	if end < len(zlibHeader) || src[0] != zlibHeader[0] || src[1]&zlibDictionary != 0 || binary.BigEndian.Uint16(src)%31 != 0 {
		return 0, false
	}
	n, ok := tinyflate.Inflate(dst, src[len(zlibHeader):end])
	return n, ok && updateAdler(adlerStart, dst[:n]) == binary.BigEndian.Uint32(src[end:])
}

func decodeTinyGzip(dst, src []byte) (int, bool) {
	const noFlags = gzipMagic + "\x00"
	end := len(src) - 8
	if end < len(gzipHeader) || !hasMagic(src, noFlags) {
		return 0, false
	}
	n, ok := tinyflate.Inflate(dst, src[len(gzipHeader):end])
	return n, ok && uint64(n)<<32|uint64(crc32.ChecksumIEEE(dst[:n])) == binary.LittleEndian.Uint64(src[end:])
}

type gzipDecoder struct {
	in       *input
	gzip     gzip.Reader
	inStream bool
	start    int64 // of the stream being read
}

func newGzipDecoder() decoder { return new(gzipDecoder) }

func (d *gzipDecoder) reset(in *input, _ decodeOptions) { d.in, d.inStream = in, false }
func (d *gzipDecoder) position() int64                  { return d.in.offset() }

func (d *gzipDecoder) Read(p []byte) (int, error) {
	if !d.inStream {
		d.start = d.in.offset()
		if err := d.startStream(); err != nil {
			return 0, err
		}
	}
	n, err := d.gzip.Read(p)
	if errors.Is(err, io.EOF) {
		d.inStream = false
		return n, nil
	}
	return n, inflateError(err)
}

func (d *gzipDecoder) startStream() error {
	head := d.in.peek(len(gzipMagic))
	if len(head) == 0 {
		return io.EOF
	}
	if !hasMagic(head, gzipMagic[:min(len(head), len(gzipMagic))]) {
		return errHeader
	}
	err := d.gzip.Reset(d.in.reader())
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	d.gzip.Multistream(false)
	d.inStream = true
	return inflateError(err)
}

// inflateError rewords the library's errors, whose offsets count from the current stream's start.
func inflateError(err error) error {
	switch {
	case err == nil || errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case errors.Is(err, gzip.ErrChecksum):
		return errChecksum
	case errors.Is(err, gzip.ErrHeader):
		return errHeader
	}
	return errBlock
}
