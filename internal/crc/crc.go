// Package crc reads a local file while checking it against the sidecar that
// Hadoop's local file system writes beside it.
//
// The sidecar of NAME is .NAME.crc. It holds the bytes "crc\x00", the chunk size
// as a big-endian int32, and one big-endian CRC-32 (IEEE) for each chunk of the file.
package crc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/hfmt/hfmt/record"
)

const (
	magic      = "crc\x00"
	headerSize = 8
	sumSize    = 4
	// maxChunk bounds what one read must fetch beyond its own bytes. Hadoop's default is 512.
	maxChunk = 4 << 20
	// smallRead is the size up to which a copy is cheaper than reading the two ends apart.
	smallRead = 16 << 10
)

// ErrMismatch says that a file and its sidecar disagree. It is also a [record.ErrCorrupt].
var ErrMismatch = record.Errorf(record.ErrCorrupt, "checksum mismatch")

// Sidecar returns the path of the sidecar of the file at path.
func Sidecar(path string) string {
	dir, name := filepath.Split(path)
	return dir + "." + name + ".crc"
}

// File is an open local file. Its methods are safe for concurrent use.
type File struct {
	data  *os.File
	sums  *os.File // nil: nothing to check against
	size  int64
	chunk int64
}

// Open opens a regular file and its sidecar. As in Hadoop, a sidecar that is
// missing or lacks the magic bytes checks nothing. One of the wrong length is a fault.
func Open(path string) (*File, error) {
	f, err := openUnchecked(path)
	if err != nil {
		return nil, err
	}
	if err := f.openSidecar(); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func openUnchecked(path string) (*File, error) {
	data, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	return &File{data: data, size: size}, nil
}

func openSized(path string) (*os.File, int64, error) {
	// O_NONBLOCK means nothing to a regular file, but spares package os four system calls.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: errNotRegular}
	}
	if err != nil {
		_ = f.Close()
		return nil, 0, err
	}
	return f, info.Size(), nil
}

var errNotRegular = errors.New("not a regular file")

func (f *File) openSidecar() error {
	sums, length, err := openSized(Sidecar(f.data.Name()))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, errNotRegular) {
		return nil
	} else if err != nil {
		return err
	}
	f.sums = sums
	var header [headerSize]byte
	if _, err := sums.ReadAt(header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if length < int64(len(magic)) || string(header[:len(magic)]) != magic {
		f.sums = nil
		return sums.Close()
	}
	f.chunk = int64(binary.BigEndian.Uint32(header[len(magic):]))
	if length < headerSize || length%sumSize != 0 || f.chunk == 0 || f.chunk > maxChunk {
		return f.fault(0, "the checksum file is damaged")
	}
	switch have, want := (length-headerSize)/sumSize, (f.size+f.chunk-1)/f.chunk; {
	case have > want:
		return record.Errorf(record.ErrTruncated, "%w", f.fault(f.size, "the file is truncated: its checksums go on"))
	case have < want:
		return f.fault(have*f.chunk, "the file goes on past its checksums")
	}
	return nil
}

func (f *File) fault(offset int64, what string) error {
	err := fmt.Errorf("%w: %s; if the file was changed on purpose, pass --ignore-crc or delete %s", ErrMismatch, what, f.sums.Name())
	return &record.Error{Path: f.data.Name(), Offset: offset, Err: err}
}

// Size returns the length that the file had when it was opened.
func (f *File) Size() int64 { return f.size }

// Close closes the file and its sidecar.
func (f *File) Close() error {
	if f.sums == nil {
		return f.data.Close()
	}
	return errors.Join(f.data.Close(), f.sums.Close())
}

// ReadAt implements [io.ReaderAt]. At a bad chunk it returns the bytes before
// that chunk, and a [record.Error] with the chunk's offset.
func (f *File) ReadAt(p []byte, off int64) (int, error) {
	if f.sums == nil || off < 0 || len(p) == 0 {
		return f.data.ReadAt(p, off)
	}
	s := scratchPool.Get().(*scratch)
	defer scratchPool.Put(s)
	wanted := p[:max(0, min(int64(len(p)), f.size-off))]
	done := 0
	for done < len(wanted) {
		n, err := f.readSome(wanted[done:], off+int64(done), s)
		if done += n; err != nil {
			return done, err
		}
	}
	if done < len(p) {
		return done, io.EOF
	}
	return done, nil
}

type scratch struct{ data, sums []byte }

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func sized(buf *[]byte, n int64) []byte {
	if int64(cap(*buf)) < n {
		*buf = make([]byte, n)
	}
	return (*buf)[:n]
}

// readSome fills a prefix of p: whole chunks in place, or partial ones through s.
func (f *File) readSome(p []byte, off int64, s *scratch) (int, error) {
	skip, length := off%f.chunk, int64(len(p))
	if off+length < f.size {
		length -= length % f.chunk
	}
	if skip == 0 && (length == int64(len(p)) || length > smallRead) {
		return f.readChunks(p[:min(length, f.chunk<<14)], off, s)
	}
	length = f.chunk
	if len(p) <= smallRead {
		length *= (skip + int64(len(p)) + f.chunk - 1) / f.chunk
	}
	start := off - skip
	chunks := sized(&s.data, min(length, f.size-start))
	n, err := f.readChunks(chunks, start, s)
	return copy(p, chunks[min(int(skip), n):n]), err
}

// readChunks reads whole chunks, and returns how many bytes of them are sound.
func (f *File) readChunks(p []byte, off int64, s *scratch) (int, error) {
	chunk := int(f.chunk)
	sums := sized(&s.sums, int64((len(p)+chunk-1)/chunk*sumSize))
	_, err := f.data.ReadAt(p, off)
	if err == nil {
		_, err = f.sums.ReadAt(sums, headerSize+off/f.chunk*sumSize)
	}
	if errors.Is(err, io.EOF) {
		err = record.Errorf(record.ErrTruncated, "the file was truncated while it was being read")
	}
	if err != nil {
		return 0, record.Locate(f.data.Name(), off, err)
	}
	for at := 0; at < len(p); at, sums = at+chunk, sums[sumSize:] {
		data := p[at:min(at+chunk, len(p))]
		if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(sums) {
			return at, f.fault(off+int64(at), fmt.Sprintf("the %d bytes from here are damaged", len(data)))
		}
	}
	return len(p), nil
}
