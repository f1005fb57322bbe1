package codec

import (
	"errors"
	"io"

	"github.com/hfmt/hfmt/codec/internal/bzblock"
)

// bzip2Decoder follows a stream from mark to mark. Only that walk says where a
// block truly starts; the blocks themselves are decoded ahead of it, on a guess.
type bzip2Decoder struct {
	window   bitWindow
	ahead    lookahead
	next     int64 // bit position of the next header or mark
	start    int64 // and of the one being read
	inStream bool
	checksum uint32
	block    *bzblock.Block
}

func newBzip2Decoder() decoder { return new(bzip2Decoder) }

func (d *bzip2Decoder) reset(in *input, options decodeOptions) {
	d.ahead.reset(options.concurrency)
	d.window = bitWindow{in: in, data: keep(d.window.data)}
	d.next, d.start, d.inStream, d.block = 0, 0, false, nil
}

func (d *bzip2Decoder) position() int64 { return d.start / 8 }

func (d *bzip2Decoder) Read(p []byte) (int, error) {
	if d.block != nil {
		if n := d.block.Read(p); n > 0 {
			return n, nil
		}
	}
	d.start, d.block = d.next, nil
	d.window.discardBefore(d.next)
	if !d.inStream {
		return 0, d.readHeader()
	}
	switch mark, err := d.window.peek(d.next, bzblock.MarkBits); {
	case err != nil:
		return 0, err
	case mark == bzblock.EndMark:
		return 0, d.readTrailer()
	case mark == bzblock.BlockMark:
		return 0, d.readBlock()
	}
	return 0, errors.New("a block does not start with its mark")
}

// readHeader allows what Hadoop does: zeros after a stream, and a first one with no "BZ".
func (d *bzip2Decoder) readHeader() error {
	head, magic := d.window.from(d.next, len(bzip2Header)), "BZh"
	switch {
	case len(head) == 0:
		return io.EOF
	case head[0] == 0 && d.next > 0:
		return d.readPadding()
	case head[0] == 'h' && d.next == 0:
		magic = "h"
	}
	switch {
	case !hasMagic(head, magic[:min(len(head), len(magic))]):
		return errHeader
	case len(head) <= len(magic):
		return io.ErrUnexpectedEOF
	case head[len(magic)] < '1' || head[len(magic)] > '9':
		return errHeader
	}
	d.next, d.inStream, d.checksum = d.next+8*int64(len(magic)+1), true, 0
	return nil
}

// readPadding fails if more than zeros follow, since they then stand where data was.
func (d *bzip2Decoder) readPadding() error {
	for rest := d.window.from(d.next, 1); len(rest) > 0; rest = d.window.from(d.next, 1) {
		if !allZero(rest) {
			return errHeader
		}
		d.next += 8 * int64(len(rest))
		d.window.discardBefore(d.next)
	}
	return io.EOF
}

func (d *bzip2Decoder) readTrailer() error {
	stored, err := d.window.peek(d.next+bzblock.MarkBits, 32)
	if err == nil && uint32(stored) != d.checksum {
		err = errChecksum
	}
	d.next, d.inStream = (d.next+bzblock.MarkBits+32+7)&^7, false
	return err
}

func (d *bzip2Decoder) readBlock() error {
	guess := d.ahead.take(&d.window, d.next)
	err := guess.err
	if errors.Is(err, bzblock.ErrShort) { // the stream is cut, or the block holds a mark by chance
		rest := d.window.from(d.next, maxBzip2Block)
		if err = guess.block.Decode(rest, int(d.next%8)); errors.Is(err, bzblock.ErrShort) && len(rest) < maxBzip2Block {
			err = io.ErrUnexpectedEOF
		}
	}
	if err != nil {
		return err
	}
	d.block = &guess.block
	d.next, d.checksum = d.next+int64(d.block.Bits), bzblock.AddChecksum(d.checksum, d.block.Checksum)
	return nil
}
