package scratch

import (
	"fmt"
	"io"
)

// Lookahead reads a stream, and can look any way ahead in it without taking
// memory: the bytes looked at wait in a temporary file until they are read.
type Lookahead struct {
	stream io.Reader
	err    error // that ended the stream
	file   *File
	// Offsets in the stream: the file holds start to end, and Read has come to next.
	start, next, end int64
}

// NewLookahead returns a Lookahead of stream. Close it afterwards.
func NewLookahead(stream io.Reader) *Lookahead { return &Lookahead{stream: stream} }

// Read gives the bytes that were looked at, and then the rest of the stream.
func (l *Lookahead) Read(p []byte) (n int, err error) {
	switch {
	case l.next < l.end:
		n, err = l.file.ReadAt(p[:min(int64(len(p)), l.end-l.next)], l.next-l.start)
	case l.err != nil:
		err = l.err
	default:
		n, l.err = l.stream.Read(p)
		l.end, err = l.end+int64(n), l.err
		l.start = l.end
	}
	l.next += int64(n)
	return n, err
}

// Fill waits until n bytes are ready to be read, and returns how many are. Fewer come with an error, such as io.EOF.
func (l *Lookahead) Fill(n int64) (int64, error) {
	if missing := l.next + n - l.end; missing > 0 && l.err == nil {
		_, l.err = io.CopyN(spill{l}, l.stream, missing)
	}
	if ready := l.end - l.next; ready < n {
		return ready, l.err
	}
	return n, nil
}

// ReadAt looks at bytes that have not been read yet.
func (l *Lookahead) ReadAt(p []byte, offset int64) (int, error) {
	if offset == l.end {
		return l.extend(p)
	}
	ready, err := l.Fill(offset - l.next + int64(len(p)))
	n := max(0, l.next+ready-offset)
	if n > 0 {
		if n, err := l.file.ReadAt(p[:n], offset-l.start); err != nil {
			return n, err
		}
	}
	return int(n), err
}

// extend fills p with the stream's next bytes and sets them aside, which spares reading them back.
func (l *Lookahead) extend(p []byte) (n int, err error) {
	for n < len(p) && l.err == nil {
		var more int
		more, l.err = l.stream.Read(p[n:])
		n += more
	}
	if kept, err := (spill{l}).Write(p[:n]); err != nil {
		l.err = err
		return kept, err
	}
	if n < len(p) {
		return n, l.err
	}
	return n, nil
}

// Close removes the temporary file, and leaves the stream open.
func (l *Lookahead) Close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}

// spill appends to the file of a Lookahead.
type spill struct{ *Lookahead }

func (s spill) Write(p []byte) (n int, err error) {
	if s.file == nil {
		s.file, err = Create("")
	}
	if err == nil {
		n, err = s.file.WriteAt(p, s.end-s.start)
	}
	if s.end += int64(n); err != nil {
		return n, fmt.Errorf("setting a large record aside: %w; set TMPDIR to a place with room", err)
	}
	return n, nil
}
