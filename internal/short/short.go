// Package short copies runs of a few bytes. Go's own copy branches on the length,
// which a processor cannot predict for words; moving a fixed size needs no branch.
package short

// Size is the largest copy that the compiler makes without a call.
const Size = 16

// Copy copies the first Size bytes.
func Copy(to, from []byte) { *(*[Size]byte)(to) = [Size]byte(from) }

// Append is append(dst, src...), but may read the spare capacity of src and change that of dst.
func Append(dst, src []byte) []byte {
	if at := len(dst); len(src) <= Size && min(cap(src), cap(dst)-at) >= Size {
		Copy(dst[at:at+Size], src[:Size])
		return dst[:at+len(src)]
	}
	return append(dst, src...)
}
