// Package grow makes room in large buffers.
package grow

// Untouched is slices.Grow, but leaves the new room untouched, so that it takes no memory until it is used.
// A buffer that must grow gets some to spare, so that many small steps take linear time.
func Untouched(b []byte, n int) []byte {
	if n <= cap(b)-len(b) {
		return b
	}
	room := make([]byte, 0, len(b)+len(b)/4+n+n/16)
	preferHugePages(room)
	return append(room, b...)
}
