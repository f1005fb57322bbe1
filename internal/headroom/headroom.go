// Package headroom tells how much more memory the process may map under "ulimit -v", which
// batch schedulers set. Go cannot recover from passing that cap, so sizes are fitted to it beforehand.
package headroom

import "math"

// Unlimited is what [Left] returns when there is no cap.
const Unlimited = math.MaxInt64
