package short_test

import (
	"testing"

	"github.com/hfmt/hfmt/internal/short"
)

func TestAppendAgreesWithTheBuiltInAtEveryLengthAndCapacity(t *testing.T) {
	const text = "abcdefghijklmnopqrstuvwxyz"
	for length := range len(text) {
		for srcRoom := length; srcRoom <= len(text); srcRoom++ {
			for dstRoom := range len(text) {
				dst := append(make([]byte, 0, 2+dstRoom), "<>"...)
				if got := short.Append(dst, []byte(text)[:length:srcRoom]); string(got) != "<>"+text[:length] {
					t.Fatalf("%d bytes of %d into room for %d: got %q", length, srcRoom, dstRoom, got)
				}
			}
		}
	}
}
