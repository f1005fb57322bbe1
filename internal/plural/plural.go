// Package plural spells counts for messages.
package plural

import "fmt"

// Of returns n and a regular noun: "1 byte", "2 bytes".
func Of[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
