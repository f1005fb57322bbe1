package sequencefile

import (
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// cursor parses fields ahead of an input's place, without moving the input.
// After the first error, which may be io.EOF, every field is zero.
type cursor struct {
	in  *input
	at  int // in the unread bytes
	err error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// bytes lends the next n bytes until the next field is read.
func (c *cursor) bytes(n int) []byte {
	if c.err == nil {
		c.err = c.in.fill(c.at + n)
	}
	if c.err != nil {
		return nil
	}
	c.at += n
	return c.in.unread()[c.at-n : c.at]
}

func (c *cursor) uint(width int) (n uint32) {
	for _, b := range c.bytes(width) {
		n = n<<8 | uint32(b)
	}
	return n
}

// size reads a vint that says how large something is.
func (c *cursor) size(of string) int {
	start := c.at
	for c.bytes(1) != nil {
		n, width := writable.ReadVInt(c.in.unread()[start:c.at])
		if width <= 0 {
			continue
		}
		if n < 0 || n > maxSize {
			c.fail(record.Errorf(record.ErrCorrupt, "the size of %s is damaged: it reads as %d", of, n))
			return 0
		}
		return int(n)
	}
	return 0
}
