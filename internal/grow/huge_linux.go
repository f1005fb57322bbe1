package grow

import "syscall"

// preferHugePages spares a large buffer a fault for every 4 KiB. Many systems give huge pages only on request.
func preferHugePages(b []byte) {
	const large = 8 << 20
	if cap(b) >= large {
		_ = syscall.Madvise(b[:cap(b)], syscall.MADV_HUGEPAGE) // it is only advice
	}
}
