package main

import (
	"os"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	kilobytes := int(state.SysUsage().(*syscall.Rusage).Maxrss)
	return int64(kilobytes) << 10
}
