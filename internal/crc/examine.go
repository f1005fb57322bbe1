package crc

import (
	"errors"
	"io"

	"github.com/hfmt/hfmt/record"
)

// Evidence is what a sidecar says about a file that may be damaged.
type Evidence struct {
	Chunk   int64   // the bytes that one checksum covers
	Covered int64   // the checksums apply up to here; 0 if there are none
	Bad     []int64 // where each chunk that differs starts
	Cut     bool    // the file was once longer
}

// Examine compares every chunk of a file with its sidecar, and goes on past a mismatch.
func Examine(path string) (e Evidence, err error) {
	f, err := openUnchecked(path)
	if err != nil {
		return e, err
	}
	defer func() { _ = f.Close() }()
	err = f.openSidecar()
	fault, uneven := errors.AsType[*record.Error](err)
	switch e.Cut = errors.Is(err, record.ErrTruncated); {
	case err != nil && !uneven:
		return e, err
	case f.sums == nil || uneven && fault.Offset == 0:
		return e, nil
	case e.Cut:
		f.size -= f.size % f.chunk
	case uneven:
		f.size = fault.Offset - f.chunk // the last checksum was of a chunk that has since grown
	}
	e.Chunk, e.Covered = f.chunk, f.size
	buf := make([]byte, max(f.chunk, smallRead*4/f.chunk*f.chunk))
	for at := int64(0); at < f.size; {
		n, err := f.ReadAt(buf, at)
		if at += int64(n); errors.Is(err, ErrMismatch) {
			e.Bad, at = append(e.Bad, at), at+f.chunk
		} else if err != nil && !errors.Is(err, io.EOF) {
			return e, err
		}
	}
	return e, nil
}
