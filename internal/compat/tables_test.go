//go:build compat

package compat

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

func TestTables(t *testing.T) {
	var failures map[string]*string
	report := output(t, testbed.Python(t.Context(), "testdata/tables.py", binary, t.TempDir()))
	if err := json.Unmarshal([]byte(report), &failures); err != nil || len(failures) == 0 {
		t.Fatalf("error %v in the report %q", err, report)
	}
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		t.Run(name, func(t *testing.T) {
			if failures[name] != nil {
				t.Error(*failures[name])
			}
		})
	}
}
