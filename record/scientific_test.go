package record_test

import (
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestAppendScientificPrintsAsPythonsDecimal(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "-0.00": "-0.00", "1.50": "1.50", "007.5": "7.5", ".5": "0.5", "100": "100", "1e2": "1E+2", "1.20e2": "120", "120e1": "1.20E+3",
		"0.000001": "0.000001", "0.0000001": "1E-7", "12e-10": "1.2E-9", "5e-3": "0.005", "0e-8": "0E-8", "0.000000": "0.000000", "0e3": "0E+3",
		"NaN": "", "": "", "1e": "",
	} {
		if got, ok := record.AppendScientific(nil, []byte(text)); string(got) != want || ok != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", text, got, ok, want)
		}
	}
}
