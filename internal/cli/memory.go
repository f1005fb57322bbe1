package cli

import (
	"math"
	"runtime/debug"

	"github.com/hfmt/hfmt/internal/transform"
)

// limitHeap has the garbage collector work harder before transforms take the
// process past twice --memory. A smaller budget than the program's own needs is left alone.
func limitHeap(steps []transform.Step, budget int64) {
	const least, programSize = 64 << 20, 40 << 20
	if len(steps) > 0 && budget >= least && budget < math.MaxInt64/2 {
		debug.SetMemoryLimit(min(2*budget-programSize, debug.SetMemoryLimit(-1)))
	}
}
