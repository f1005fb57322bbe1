//go:build compat

package compat

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// TestPySparkBothWays has one PySpark session judge every check, each on a line: its name, a tab, and "ok" or what differs.
func TestPySparkBothWays(t *testing.T) {
	values := filepath.Join(testbed.Root(), "testdata", "generate", "python_values.py")
	report := output(t, testbed.Python(t.Context(), "testdata/spark_judge.py", binary, t.TempDir(), values))
	for line := range strings.Lines(report) {
		name, verdict, _ := strings.Cut(strings.TrimSpace(line), "\t")
		t.Run(name, func(t *testing.T) {
			if verdict != "ok" {
				t.Error(verdict)
			}
		})
	}
	for _, call := range []string{
		"saveAsHadoopFile", "saveAsNewAPIHadoopFile", "saveAsHadoopDataset", "saveAsNewAPIHadoopDataset", "saveAsSequenceFile", "saveAsPickleFile", "saveAsTextFile",
		"hadoopFile", "newAPIHadoopFile", "hadoopRDD", "newAPIHadoopRDD", "sequenceFile", "pickleFile", "textFile", "wholeTextFiles",
	} {
		for _, data := range []string{"fruit", "random"} {
			if !strings.Contains(report, data+"/"+call) {
				t.Errorf("%s was not tried on the %s data", call, data)
			}
		}
	}
}
