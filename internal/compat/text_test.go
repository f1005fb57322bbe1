//go:build compat

package compat

import (
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

func TestTextBothWays(t *testing.T) {
	if got := output(t, testbed.Python(t.Context(), "testdata/text_judge.py", t.TempDir(), binary)); got != "done\n" {
		t.Error(got)
	}
}
