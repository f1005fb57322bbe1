// Package checked is arithmetic on 64-bit integers that reports whether the result fits.
package checked

import "math"

// Add returns a + b.
func Add(a, b int64) (sum int64, fits bool) { return a + b, (a+b > a) == (b > 0) }

// Subtract returns a - b.
func Subtract(a, b int64) (difference int64, fits bool) { return a - b, (a-b < a) == (b > 0) }

// Multiply returns a * b.
func Multiply(a, b int64) (product int64, fits bool) {
	return a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)
}
