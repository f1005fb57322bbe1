package cli

import (
	"math"
	"os"
	"runtime/debug"
	"time"

	"github.com/hfmt/hfmt/internal/headroom"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/transform"
	"github.com/hfmt/hfmt/record"
)

// fitHeadroom lowers the defaults that "ulimit -v" has no room for, and reports whether a limit is among them.
func fitHeadroom(r *transform.Options) (lowered bool) {
	const least = 16 << 20
	left := headroom.Left()
	if left == headroom.Unlimited {
		return false
	}
	if budget := max(left/4, least); r.Memory == 0 && budget < shuffle.DefaultMemory {
		r.Memory = budget
	}
	usable := max(left/4*3, least)
	debug.SetMemoryLimit(min(usable, debug.SetMemoryLimit(-1)))
	if r.Limits.RecordSize == 0 && usable < record.DefaultMaxRecordSize {
		r.Limits.RecordSize, lowered = int(usable), true
	}
	if r.Limits.BlockSize == 0 && usable < record.DefaultMaxBlockSize {
		r.Limits.BlockSize, lowered = int(usable), true
	}
	return lowered
}

// limitHeap has the garbage collector work harder before transforms take the
// process past twice --memory. A smaller budget than the program's own needs is left alone.
func limitHeap(steps []transform.Step, budget int64) {
	const least, programSize = 64 << 20, 40 << 20
	if len(steps) > 0 && budget >= least && budget < math.MaxInt64/2 {
		debug.SetMemoryLimit(min(2*budget-programSize, debug.SetMemoryLimit(-1)))
	}
}

// steadyHeap keeps the memory of a long stream near that of a short one. Streaming makes
// so little garbage that it takes many gigabytes to pile up, but by default it may then double the heap.
func steadyHeap(steps []transform.Step) {
	const startUp, percent = 3 * time.Second, 40
	if len(steps) == 0 && os.Getenv("GOGC") == "" {
		time.AfterFunc(startUp, func() { debug.SetGCPercent(percent) })
	}
}
