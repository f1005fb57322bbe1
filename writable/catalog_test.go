package writable

import "testing"

func TestEveryBuiltInClassCompiles(t *testing.T) {
	for _, entry := range catalog() {
		if c, err := entry.compile(); err != nil || c.Type().Class != entry.name {
			t.Errorf("%s: %v", entry.name, err)
		}
	}
}
