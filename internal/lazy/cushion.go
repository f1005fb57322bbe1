package lazy

import "sync/atomic"

// cushionSize is the least that the heap may grow between two collections, while an action makes many Go values.
const cushionSize = 12 << 20

// cushion is memory that is never touched. In a small program, the collector would
// otherwise run after every few batches, and take a quarter of the time.
type cushion struct {
	made   atomic.Int64
	memory []byte
}

// Making tells the action that about so many bytes are becoming Go values. Any goroutine may call it.
func (a *Action) Making(bytes int) {
	const leastBudget = 16 * cushionSize
	if total := a.cushion.made.Add(int64(bytes)); total >= cushionSize && total-int64(bytes) < cushionSize && a.Memory >= leastBudget {
		a.cushion.memory = make([]byte, cushionSize)
	}
}
