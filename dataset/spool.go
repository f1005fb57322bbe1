package dataset

import (
	"fmt"
	"slices"
	"sync"

	"github.com/hfmt/hfmt/internal/scratch"
)

// spool is a temporary file that is made when it is first needed. Many goroutines may use it.
type spool struct {
	dir string

	mu   sync.Mutex
	file *scratch.File
	size int64
}

// extent is a place in a spool.
type extent struct{ offset, size int64 }

func (s *spool) write(data []byte) (extent, error) {
	at, err := s.reserve(len(data))
	if err == nil {
		_, err = s.file.WriteAt(data, at.offset)
	}
	if err != nil {
		return at, fmt.Errorf("spilling to a temporary file: %w; set TempDir to a place with room, or raise Memory", err)
	}
	return at, nil
}

func (s *spool) reserve(size int) (at extent, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		s.file, err = scratch.Create(s.dir)
	}
	at = extent{s.size, int64(size)}
	s.size += at.size
	return at, err
}

// read returns what was written at an extent, in buf if that has room.
func (s *spool) read(buf []byte, at extent) ([]byte, error) {
	buf = slices.Grow(buf[:0], int(at.size))[:at.size]
	if _, err := s.file.ReadAt(buf, at.offset); err != nil {
		return nil, fmt.Errorf("reading a temporary file: %w", err)
	}
	return buf, nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // only temporary data is lost
	}
}
