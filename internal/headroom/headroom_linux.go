package headroom

import (
	"fmt"
	"os"
	"syscall"
)

// Left returns the bytes of address space that are still free.
func Left() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= Unlimited {
		return Unlimited
	}
	var pages int64
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &pages) // without it, the cap itself is the best guess
	}
	return max(int64(limit.Cur)-pages*int64(os.Getpagesize()), 0)
}
