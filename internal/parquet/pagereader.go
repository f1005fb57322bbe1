package parquet

import (
	"errors"
	"hash/crc32"
	"io"
	"runtime/debug"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// pageReader reads the pages of one column chunk.
type pageReader struct {
	file       *File
	leaf       *leaf
	decompress func(dst, src []byte, limit int) ([]byte, error) // nil: pages are stored plain
	pageStart  int64
	offset     int64 // of ahead
	chunkEnd   int64 // only a hint: old writers understate it
	ahead      []byte
	buffer     []byte // holds ahead
	plain      []byte
}

func (p *pageReader) start(f *File, l *leaf, chunk *format.ColumnMetaData) error {
	p.file, p.leaf, p.offset, p.ahead, p.decompress = f, l, chunkStart(chunk), nil, nil
	p.pageStart, p.chunkEnd = p.offset, p.offset+chunk.TotalCompressedSize
	all := Compressions()
	if uint(chunk.Codec) >= uint(len(all)) {
		return record.Errorf(record.ErrUnsupported, "its codec, number %d, is unknown", chunk.Codec)
	}
	if chunk.Codec != format.Uncompressed {
		p.decompress = all[chunk.Codec].Decompress
	}
	return nil
}

func (p *pageReader) locate(err error) error {
	if _, located := errors.AsType[*record.Error](err); located {
		return err
	}
	return record.Locate("", p.pageStart, record.InField(p.leaf.name(), err))
}

// fetch makes ahead hold n bytes, or all that come before the footer. It reads
// more than it must, since each read of a remote store is a request.
func (p *pageReader) fetch(n int) error {
	const forAllColumns, least, most = 8 << 20, 32 << 10, 1 << 20
	if len(p.ahead) >= n {
		return nil
	}
	share := min(max(forAllColumns/len(p.file.read), least), most)
	size := int(min(max(int64(n), min(int64(share), p.chunkEnd-p.offset)), p.file.dataEnd-p.offset))
	kept := len(p.ahead)
	p.buffer = append(grow.Untouched(p.buffer[:0], size), p.ahead...)
	p.ahead = p.buffer[:size]
	return readAt(p.file.stored, p.ahead[kept:], p.offset+int64(kept))
}

func (p *pageReader) cut(n int) []byte {
	taken := p.ahead[:n:n]
	p.ahead, p.offset = p.ahead[n:], p.offset+int64(n)
	return taken
}

func (p *pageReader) readHeader(header *format.PageHeader) error {
	const usual, largest = 64, 64 << 20 // statistics can hold whole values
	for want := usual; ; want = 4 * len(p.ahead) {
		if err := p.fetch(want); err != nil {
			return err
		}
		*header = format.PageHeader{}
		n, err := unmarshal(p.ahead, header)
		if err == nil {
			p.cut(n)
			return nil
		}
		if cut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !cut || len(p.ahead) < want || want > largest {
			return tabular.Corrupt("a page's header is corrupt: %v", err)
		}
	}
}

// next returns a page's stored bytes, valid until the next call.
func (p *pageReader) next(header *format.PageHeader) ([]byte, error) {
	p.pageStart = p.offset
	if err := p.readHeader(header); err != nil {
		return nil, err
	}
	size := int(header.CompressedPageSize)
	switch {
	case size < 0 || header.UncompressedPageSize < 0 || int64(size) > p.file.dataEnd-p.offset:
		return nil, tabular.Corrupt("a page has an impossible size")
	case max(size, int(header.UncompressedPageSize)) > p.file.limits.MaxBlockSize():
		return nil, p.file.limits.BlockTooLarge()
	}
	if err := p.fetch(size); err != nil {
		return nil, err
	}
	stored := p.cut(size)
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return nil, tabular.Corrupt("a page's checksum does not match")
	}
	return stored, nil
}

// dropStored gives back the memory of a huge page that has been expanded. The collector would
// wait for the heap to double, by when a large value stands in memory a third time.
func (p *pageReader) dropStored() {
	const huge = 256 << 20
	if p.decompress != nil && cap(p.buffer) > huge {
		p.buffer, p.ahead = nil, append([]byte(nil), p.ahead...)
		debug.FreeOSMemory()
	}
}

// expand returns the size bytes that stored stands for, valid until the next call.
func (p *pageReader) expand(stored []byte, size int) (plain []byte, err error) {
	if plain = stored; p.decompress != nil && len(stored) > 0 {
		p.plain, err = p.decompress(p.plain[:0], stored, size)
		plain = p.plain
	}
	if errors.Is(err, record.ErrLimit) || err == nil && len(plain) != size {
		err = tabular.Corrupt("a page does not hold the %d bytes that its header says", size)
	}
	return plain, err
}
