package record_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/record"
)

// number is the text of a Decimal.
type number string

func scalar(x any) record.Value {
	t := new(record.Tree)
	switch x := x.(type) {
	case bool:
		t.AddBool(x)
	case int:
		t.AddInt(record.Plain, int64(x))
	case float64:
		t.AddFloat(record.Plain, x)
	case float32:
		t.AddFloat(record.Float32, float64(x))
	case string:
		t.AddString(record.Plain, x)
	case number:
		t.AddBytes(record.Decimal, record.Plain, []byte(x))
	default:
		t.AddNull()
	}
	return t.Value(0)
}

// conversions maps inputs to their results as text; "!words" is an ErrLossy that has those words.
type conversions map[any]string

func checkConversions[T any](t *testing.T, convert func(record.Value) (T, error), cases conversions) {
	t.Helper()
	for from, want := range cases {
		got, err := convert(scalar(from))
		if words, refused := strings.CutPrefix(want, "!"); refused {
			if !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), words) {
				t.Errorf("%#v gives %v, %v; want an error with %q", from, got, err, words)
			}
		} else if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%#v gives %v, %v; want %s", from, got, err, want)
		}
	}
}

func TestToBool(t *testing.T) {
	checkConversions(t, record.Value.ToBool, conversions{
		true: "true", "TRUE": "true", " False ": "false", "y": "true", "No": "false", 1: "true", "0": "false",
		2: "!", "": "!", "on": `!the string "on" is not true or false`, nil: "!null",
	})
}

func TestToInt(t *testing.T) {
	checkConversions(t, func(v record.Value) (int64, error) { return v.ToInt(32) }, conversions{
		-1 << 31: "-2147483648", " +007 ": "7", "1e3": "1000", "12.0": "12", 3.0: "3", number("1.50E1"): "15", "0e999999": "0",
		1 << 31: "!does not fit in 32 bits", 1.5: "!not an integer", "1,000": "!", "0x10": "!", "1_0": "!", "": "!", "-": "!", true: "!", math.Inf(1): "!",
	})
	checkConversions(t, func(v record.Value) (int64, error) { return v.ToInt(64) }, conversions{
		"-9223372036854775808": "-9223372036854775808", "9223372036854775807": "9223372036854775807",
		"9223372036854775808": "!does not fit", "18446744073709551617": "!does not fit", float64(1 << 63): "!does not fit", "1e2000000000": "!does not fit",
	})
}

func TestCastIntFollowsJava(t *testing.T) {
	checkConversions(t, func(v record.Value) (int64, error) { return v.CastInt(32) }, conversions{
		1<<40 + 5: "5", -2.9: "-2", 1e30: "2147483647", -1e30: "-2147483648", "NaN": "0", "x": "!",
	})
	checkConversions(t, func(v record.Value) (int64, error) { return v.CastInt(8) }, conversions{200: "-56", 1e30: "-1"})
}

func TestToFloat(t *testing.T) {
	checkConversions(t, func(v record.Value) (float32, error) { f, err := v.ToFloat(32); return float32(f), err }, conversions{
		0.1: "0.1", "0.1": "0.1", 0.10000000149011612: "0.1", "2.14748365E9": "2.1474836e+09", 1 << 24: "1.6777216e+07", "-inf": "-Inf",
		7.038531e-26: "7.038531e-26", // rounding its double would give the next float
		1<<24 + 1:    "!no exact 32-bit float", math.Pi: "!", 1e300: "!", "1e-60": "!",
	})
	checkConversions(t, func(v record.Value) (float64, error) { return v.ToFloat(64) }, conversions{
		"3.14159265358979323846": "3.141592653589793", "NaN": "NaN", "-Infinity": "-Inf", ".5": "0.5", "1e23": "1e+23", number("0.10"): "0.1", float32(0.5): "0.5",
		1<<53 + 1: "!", "9007199254740993": "!", math.MaxInt64: "!", number("3.14159265358979323846"): "!", "1e999": "!", "1e-999": "!", "0x1p2": "!", "1,5": "!",
	})
}

func TestEveryFloat32SurvivesItsOwnDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		want := float64(math.Float32frombits(random.Uint32()))
		read, _ := strconv.ParseFloat(strconv.FormatFloat(want, 'g', -1, 32), 64)
		if got, err := scalar(read).ToFloat(32); err != nil || got != want && !math.IsNaN(want) {
			t.Fatalf("%v gives %v, %v", read, got, err)
		}
	}
}

func TestToDecimal(t *testing.T) {
	toDecimal := func(precision, scale int) func(record.Value) (string, error) {
		return func(v record.Value) (string, error) {
			text, err := v.ToDecimal(nil, precision, scale)
			return string(text), err
		}
	}
	checkConversions(t, toDecimal(5, 2), conversions{
		1: "1.00", -0.5: "-0.50", "999.990": "999.99", "1e-2": "0.01", "-0": "0.00", float32(0.1): "0.10",
		1000: "!does not fit decimal(5,2)", 0.001: "!more than 2 digits after the point", "NaN": "!", true: "!",
	})
	checkConversions(t, toDecimal(0, 0), conversions{"+01.50": "1.50", "1e3": "1E+3", "1e-100": "1E-100", number("NaN"): "NaN"})
	if _, err := scalar("1e2000000000").ToDecimal(nil, math.MaxInt32, 0); !errors.Is(err, record.ErrLimit) {
		t.Errorf("two billion digits: %v", err)
	}
}

func TestUnscaledNumbersComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		want, scale := new(big.Int).Lsh(big.NewInt(random.Int64N(2001)-1000), random.UintN(120)), random.IntN(200)-50
		v, got := scalar(number(record.AppendDecimal(nil, want, scale))), new(big.Int)
		written, _ := v.DecimalScale()
		if err := v.ToUnscaled(got, 0, scale); err != nil || got.Cmp(want) != 0 || written != scale {
			t.Fatalf("%v at scale %d is %s, and then %v at %d: %v", want, scale, v.Bytes(), got, written, err)
		}
	}
}

func TestToBytes(t *testing.T) {
	var tree record.Tree
	for tag, want := range map[record.Tag]string{record.JSON: "a", record.Plain: "YQ=="} {
		if got, err := tree.Value(tree.AddString(tag, "YQ==")).ToBytes(nil); string(got) != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := tree.Value(tree.AddString(record.JSON, "fig")).ToBytes(nil); !errors.Is(err, record.ErrLossy) {
		t.Errorf("not base64: %v", err)
	}
}

func TestToDate(t *testing.T) {
	const day = "2020-01-31"
	checkConversions(t, func(v record.Value) (string, error) {
		days, err := v.ToDate()
		return record.DateTime(days).Format(time.DateOnly), err
	}, conversions{
		day: day, "2020/1/31": day, "2020.01.31": day, "20200131": day, "31 Jan 2020": day, "31-JAN-2020": day, "January 31, 2020": day,
		"2020-Jan-31": day, "2020-01-31 00:00:00": day, "1969-12-31": "1969-12-31", "-0001-01-01": "-0001-01-01", "12020-01-31": "12020-01-31",
		"01/02/2020": "!ambiguous", "31.01.2020": "!ambiguous", "20-01-31": "!ambiguous", "31-Jan-20": "!ambiguous",
		"2020-02-30": "!not a date such as", "2020-13-01": "!", "2020-01": "!", "": "!", "2020-01-31x": "!", 18292: "!", "1969-12-31 10:00": "!time of day",
	})
}

func TestToMoment(t *testing.T) {
	toISO := func(kind record.Kind) func(record.Value) (string, error) {
		return func(v record.Value) (string, error) {
			var tree record.Tree
			m, tag, err := v.ToMoment(kind)
			return string(record.AppendISO(nil, tree.Value(tree.AddMoment(kind, tag, m)))), err
		}
	}
	const at = "2020-01-31T13:05:09"
	checkConversions(t, toISO(record.Timestamp), conversions{
		at: at, "2020-01-31 13:05:09": at, "2020/1/31 1:05:09 PM": at, "20200131T130509": at, "Jan 31, 2020, 1:05:09 pm": at, "2020-01-31": "2020-01-31T00:00:00",
		"2020-01-31 12:05 AM": "2020-01-31T00:05:00", at + ",25": at + ".250000", at + ".0000000010": at + ".000000001",
		at + "Z": at + "Z", at + " UTC": at + "Z", at + "+09": at + "+09:00", at + " -0330": at + "-03:30", at + " GMT+1": at + "+01:00", at + "+00:19:32": at + "+00:19:32",
		at + ".0000000001": "!", at + " PST": "!", "2020-01-31 24:00": "!", "2020-01-31 13:05 PM": "!", "1/31/2020 13:05": "!ambiguous",
	})
	checkConversions(t, toISO(record.Time), conversions{"9:05": "09:05:00", "01:00:00+02:00": "01:00:00+02:00", at: "!"})
}

func TestConversionsDoNotAllocate(t *testing.T) {
	integer, fraction, moment, truth, double := scalar("12345"), scalar("-12.50"), scalar("2020-01-31 13:05:09.25+01:00"), scalar("TRUE"), scalar(0.1)
	buf, unscaled := make([]byte, 0, 64), new(big.Int).Lsh(big.NewInt(1), 200)
	allocations := testing.AllocsPerRun(10, func() {
		_, a := integer.ToInt(32)
		_, b := fraction.ToFloat(32)
		_, _, c := moment.ToMoment(record.Timestamp)
		_, d := truth.ToBool()
		_, e := double.ToFloat(32)
		_, f := double.ToDecimal(buf, 10, 4)
		if err := errors.Join(a, b, c, d, e, f, fraction.ToUnscaled(unscaled, 10, 4)); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
