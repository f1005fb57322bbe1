package expression_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/expression"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

const person = `{"name":"Ida Ås","age":17,"count":3,"type":"a","date":"2020-01-31","nick":null,"score":1.5,"digits":"15",
	"max":9223372036854775807,"big":18446744073709551616,"tags":["x","y"],"pets":[{"z":1,"a":2},{"z":3,"a":4}]}`

func pairOf(t testing.TB, key, value string) record.Record {
	t.Helper()
	tree := new(record.Tree)
	k, keyErr := textformat.ParseJSON(tree, []byte(key), record.Limits{})
	v, valueErr := textformat.ParseJSON(tree, []byte(value), record.Limits{})
	if err := errors.Join(keyErr, valueErr); err != nil {
		t.Fatal(err)
	}
	return record.Record{Key: tree.Value(k), Value: tree.Value(v)}
}

// bothWays returns the typed evaluator of source, and the one in expr's machine.
func bothWays(t testing.TB, source string) [2]*expression.Evaluator {
	t.Helper()
	p, err := expression.Compile(source, record.Limits{})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	machine, err := p.NewMachineEvaluator()
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return [2]*expression.Evaluator{p.NewEvaluator(), machine}
}

func evalToJSON(e *expression.Evaluator, rec record.Record) (string, error) {
	v, err := e.Eval(new(record.Tree), rec)
	if err != nil {
		return "", err
	}
	text, err := textformat.AppendJSON(nil, v)
	return string(text), err
}

func expectValues(t *testing.T, rec record.Record, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		for way, e := range bothWays(t, source) {
			if got, err := evalToJSON(e, rec); got != want || err != nil {
				t.Errorf("%s, way %d: got %s, %v; want %s", source, way, got, err, want)
			}
		}
	}
}

func TestValues(t *testing.T) {
	expectValues(t, pairOf(t, `7`, person), map[string]string{
		`[value.count, value.type, value["date"]]`:  `[3,"a","2020-01-31"]`,
		`count + len(type) + len(date)`:             `14`,
		`age > 16 && name startsWith "Ida"`:         `true`,
		`[0 < max(key, 1) + 1 < 10, false ?: true]`: `[true,true]`,
		`1 < key < 5`: `false`,
		`key in 1..1000000000 and "nick" in value`:  `true`,
		`[nick ?? 1, gone ?? 2, value?.gone.more]`:  `[1,2,null]`,
		`[tags[-1], tags[5] ?? "none", tags[0:1]]`:  `["y","none",["x"]]`,
		`{z: key / 2, a: key % 2}`:                  `{"z":3.5,"a":1}`,
		`map(pets, {{z: .z + key, a: #}})[0]`:       `{"z":8,"a":{"z":1,"a":2}}`,
		`[keys(pets[0]), values(pets[1])]`:          `[["z","a"],[3,4]]`,
		`groupBy(1..4, # % 2)`:                      `{"0":[2,4],"1":[1,3]}`,
		`pets[0] == {a: 2.0, z: 1}`:                 `true`,
		`let n = len(name); n * n`:                  `36`,
		`name | upper() | split(" ")`:               `["IDA","ÅS"]`,
		`split(",a,,", ",")`:                        `["","a","",""]`,
		`name matches "^I.*s$"`:                     `true`,
		`[big + 1, -big, big * big > big]`:          `[18446744073709551617,-18446744073709551616,true]`,
		`[value.max < big, value.max == 2.0 ** 63]`: `[true,false]`,
		`decimal(value.max) + 1`:                    `9223372036854775808`,
		`decimal("0.10") * 3 + decimal("0.005")`:    `0.305`,
		`[int(digits), int(-score), float(digits)]`: `[15,-1,15.0]`,
		`[int(decimal("-2.7")), abs(-big) == big]`:  `[-2,true]`,
		`sum(pets, .z) + sum([score, 1])`:           `6.5`,
		`string(big) + string(tags) + string(age)`:  `"18446744073709551616[\"x\",\"y\"]17"`,
		`fromJSON(toJSON(value)).max`:               `9223372036854775807`,
		`map([big, tags, nick, value], type(#))`:    `["decimal","array","nil","map"]`,
		`date(value.date) + duration("24h")`:        `"2020-02-01T00:00:00Z"`,
		`[digits == 16, nick == nil, age != "x"]`:   `[false,true,true]`,
	})
}

func TestMistakesAreErrors(t *testing.T) {
	rec := pairOf(t, `7`, person)
	for source, want := range map[string]string{
		`value.agee > 1`:                   `there is no field "agee", only "name", "age"`,
		`vlaue`:                            `there is no field "vlaue"`,
		`map(pets, .zz)`:                   `there is no field "zz"`,
		`gone != nil`:                      `use ?. or ??`,
		`nick.first`:                       `null has no field "first"`,
		`key.first`:                        `the integer 7 has no field "first"`,
		`tags[2]`:                          `a list of 2 has no element 2`,
		`nick > 16`:                        `give a default with ??`,
		`nick contains "a"`:                `contains cannot take null`,
		`string(nick)`:                     `string cannot take null`,
		`digits + 1`:                       `convert one with int()`,
		`digits == 15`:                     `convert one with int()`,
		`value.max + 1`:                    `overflows`,
		`-value.max - 2`:                   `overflows`,
		`value.max * 2`:                    `overflows`,
		`(-value.max - 1) * -1`:            `overflows`,
		`-1 * (-value.max - 1)`:            `overflows`,
		`abs(-value.max - 1)`:              `overflows`,
		`sum([value.max, 1])`:              `overflows`,
		`reduce([value.max, 1], #acc + #)`: `overflows`,
		`int(score * 1e30)`:                `does not fit`,
		`int(name)`:                        `is not an integer`,
		`age % (age - 17)`:                 `by zero`,
		`true && age`:                      `the integer 17 is not true or false`,
		`{a: 1, (type): 2}`:                `twice`,
		`1..value.max`:                     `memory budget`,
	} {
		for way, e := range bothWays(t, source) {
			if got, err := evalToJSON(e, rec); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("%s, way %d: got %s, %v; want an error with %q", source, way, got, err, want)
			}
		}
	}
}

func TestBadExpressionsAreRefusedAtOnce(t *testing.T) {
	for _, source := range []string{``, `value >`, `lenn(value)`, `len(1, 2)`, `int()`, `value matches "("`, `#`, `let key = 1; key`, `(let a = 1; a) + a`} {
		if _, err := expression.Compile(source, record.Limits{}); !errors.Is(err, record.ErrUsage) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v", source, err)
		}
	}
}

// unusual returns a list of the values that Go has no type for, or one that says less.
func unusual() record.Value {
	t := new(record.Tree)
	list := t.Begin(record.List, record.Tuple)
	t.AddDate(18292)
	t.AddMoment(record.Timestamp, record.Plain, record.Moment{Seconds: 18292*86400 + 3600, Nanos: 7})
	t.AddBytes(record.Bytes, record.Opaque, []byte("ab"))
	t.AddFloat(record.Float32, float64(float32(0.1)))
	t.AddBytes(record.Decimal, record.Plain, []byte("1.50"))
	t.AddBytes(record.Decimal, record.BigInt, []byte("-18446744073709551616"))
	t.AddMoment(record.Timestamp, record.Zoned, record.Moment{Seconds: 5, Offset: -3600})
	t.AddMoment(record.Timestamp, record.Instant, record.Moment{Seconds: 5})
	t.AddMoment(record.Time, record.Plain, record.Moment{Seconds: 5})
	t.AddMoment(record.Time, record.Zoned, record.Moment{Seconds: 5, Offset: 60})
	t.End(t.Begin(record.List, record.Set), 0)
	row := t.Begin(record.Struct, record.Row)
	t.AddString(record.Plain, "z")
	t.AddInt(record.VLong, 1)
	t.Annotate(t.End(row, 1), []byte("note"))
	return t.Value(t.End(list, 12))
}

func TestUnusualValuesPassThroughExactly(t *testing.T) {
	rec := record.Record{Value: unusual()}
	want := record.AppendPacked(nil, rec.Value)
	for _, source := range []string{`value`, `{a: [value]}.a[0]`, `map(value, #)`, `reverse(reverse(value))`, `filter(value, # == #)`} {
		for way, e := range bothWays(t, source) {
			var tree record.Tree
			v, err := e.Eval(&tree, rec)
			ref := tree.Adopt(v)
			if tree.Retag(ref, record.Tuple); err != nil || !bytes.Equal(record.AppendPacked(nil, tree.Value(ref)), want) {
				t.Errorf("%s, way %d: the value changed, or %v", source, way, err)
			}
		}
	}
	expectValues(t, rec, map[string]string{
		`[value[0] == "2020-01-31", value[0] < value[1], value[1] > date("2020-02-01")]`:   `[true,true,false]`,
		`[value[0].Year(), value[0].Month(), value[0].AddDate(0, 0, 1)]`:                   `[2020,1,"2020-02-01"]`,
		`[(value[1] - value[0]).Round(duration("1m")).Hours(), value[0] + duration("1h")]`: `[1.0,"2020-01-31T01:00:00"]`,
		`[value[2] == "ab", value[2] == b"ab", string(value[2]), value[3] == 0.1]`:         `[true,true,"ab",true]`,
		`[value[4] == 1.5, value[4] + 1, value[4] / 3, value[11] == {z: 1}]`:               `[true,2.50,0.5,true]`,
	})
}

var common = []string{`value.age > 16 && name contains "a" || nick == nil`, `split(lower(name), " ")`, `[key * 2, {n: len(tags)}]`}

func evaluating(t testing.TB, source string) func() {
	e, rec := bothWays(t, source)[0], pairOf(t, `7`, person)
	var tree record.Tree
	return func() {
		tree.Reset(nil)
		if _, err := e.Eval(&tree, rec); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCommonShapesAllocateNothing(t *testing.T) {
	for _, source := range common {
		if n := testkit.AllocsPerRun(t, 100, evaluating(t, source)); n != 0 {
			t.Errorf("%s: %v allocations", source, n)
		}
	}
}

func BenchmarkCommonShapes(b *testing.B) {
	for _, source := range common {
		b.Run(source, func(b *testing.B) {
			for once := evaluating(b, source); b.Loop(); {
				once()
			}
		})
	}
}

// The values are Python's.
func TestTextCountsCharacters(t *testing.T) {
	expectValues(t, pairOf(t, `" a \t b "`, `"李三 男 15"`), map[string]string{
		`[value[0:1], value[:2], value[-4:], value[5:99], value[3:1]]`:        `["李","李三","男 15","15",""]`,
		`[value[1], value[-1], value[7] ?? "none"]`:                           `["三","5","none"]`,
		`[indexOf(value, " "), lastIndexOf(value, " "), indexOf(value, "x")]`: `[2,4,-1]`,
		`[split(key), split(value)[1:], split(value)[3:], split("")]`:         `[["a","b"],["男","15"],[],[]]`,
		`["男" in value, "女" not in value]`:                                    `[true,true]`,
	})
}

func TestOtherLanguagesSpellings(t *testing.T) {
	expectValues(t, pairOf(t, `7`, person), map[string]string{
		`[nick == null, age != None, True, FALSE, score % 1]`: `[true,true,true,false,0.5]`,
		`name.toLowerCase().split(" ")`:                       `["ida","ås"]`,
		`[name.length(), length(tags), str(age)]`:             `[6,2,"17"]`,
		`[name.contains("Å"), name.startswith("x")]`:          `[true,false]`,
		`date(value.date).Year()`:                             `2020`,
	})
	for source, want := range map[string]string{
		`age = 1`:           "==",
		`age <> 1`:          "!=",
		`age > 1 AND true`:  "lower case",
		`(value, 1)`:        "[a, b]",
		`age is null`:       "== nil",
		`name like "I%"`:    "startsWith",
		`name.reversed()`:   "unknown function reversed",
		`tags.filter(true)`: "filter(LIST, EXPR)",
	} {
		if _, err := expression.Compile(source, record.Limits{}); !errors.Is(err, record.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a usage error with %q", source, err, want)
		}
	}
}

func TestColumnsNamedKeyAndValue(t *testing.T) {
	row := record.Record{Value: pairOf(t, `0`, `{"key":"a","value":1,"x":2}`).Value}
	expectValues(t, row, map[string]string{`[key, value.value, value == nil]`: `["a",1,false]`})
	for _, source := range []string{`value == 1`, `1 != value`, `value > 0`, `value in [1]`} {
		for way, e := range bothWays(t, source) {
			if got, err := evalToJSON(e, row); err == nil || !strings.Contains(err.Error(), "value.value") {
				t.Errorf("%s, way %d: got %s, %v", source, way, got, err)
			}
		}
	}
}

// Walking or converting the list for each index would take many minutes.
func TestIndexingInALoopIsLinear(t *testing.T) {
	const n = 200_000
	expectValues(t, pairOf(t, `0`, "["+strings.Repeat("2,", n-1)+"3]"), map[string]string{
		`sum(0..len(value)-1, value[#])`:        `400001`,
		`let v = value; sum(0..len(v)-1, v[#])`: `400001`,
	})
}

func TestEachRecordIsFetchedAfresh(t *testing.T) {
	for _, e := range bothWays(t, `map(0..1, value[#])`) {
		for _, list := range []string{`[1,2]`, `[3,4]`} {
			if got, err := evalToJSON(e, pairOf(t, `0`, list)); got != list || err != nil {
				t.Errorf("got %s, %v; want %s", got, err, list)
			}
		}
	}
}
