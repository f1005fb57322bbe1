//go:build !linux

package headroom

// Left returns [Unlimited]: only Linux's cap is read.
func Left() int64 { return Unlimited }
