// Package sharedtext makes many short strings from one buffer with few allocations.
package sharedtext

// Size is the most bytes that strings share, and so that a short one keeps alive.
const Size = 16 << 10

// Window is a copy of part of a buffer, which moves along it. The zero Window is ready.
type Window struct {
	data  []byte
	text  string // a copy of data from start on
	start int
}

// Reset starts on a buffer, which must not change until the next Reset.
func (w *Window) Reset(data []byte) { w.data, w.text = data, "" }

// String returns string(b). It is fast for parts of the buffer that come in order, and keep their capacity.
func (w *Window) String(b []byte) string {
	// A part of a slice ends its capacity where the whole does, which gives its offset.
	at := cap(w.data) - cap(b)
	if len(b) == 0 || len(b) > Size/4 || uint(at) >= uint(len(w.data)) || &w.data[at] != &b[0] {
		return string(b)
	}
	if at < w.start || at+len(b) > w.start+len(w.text) {
		w.start, w.text = at, string(w.data[at:max(min(at+Size, len(w.data)), at+len(b))])
	}
	return w.text[at-w.start:][:len(b)]
}
