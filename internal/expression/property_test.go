package expression_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/expr-lang/expr"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// grammar gives the forms of each sort of expression; the first three end it. A capital letter stands for a sort.
var grammar = map[string][]string{
	"N": {"value.n", "key", "-2", "0.5", "(N + N)", "(N - N)", "(N * N)", "(N / 4)", "(-N)", "abs(N)", "int(N)", "float(N)",
		"len(S)", "len(L)", "(len(S) % 3)", "(B ? N : N)", "(value?.gone ?? N)", "max(N, N)", "sum([N, N])", "(let v = N; v * 2)"},
	"S": {"value.s", `" a,Éb "`, `""`, "(S + S)", "lower(S)", "upper(S)", "trim(S)", `join(L, "-")`, `split(S, ",")[-1]`, "{k: S, n: N}.k"},
	"L": {"value.l", "[value.s]", `["a"]`, "split(S, S)", `split(S, ",")`, "[S, S]", "filter(L, len(#) > 0)", "map(L, upper(#))"},
	"B": {"true", "value.b", `("s" in value)`, "(N < N)", "(N >= N)", "(N == N)", "(S <= S)", "(S != S)", "(L == [S])", "(S in L)",
		"(B && B)", "(B or B)", "(!B)", "(S contains S)", "(S startsWith S)", "(S not endsWith S)", `(S matches "a|^$")`},
}

var sortName = regexp.MustCompile(`\b[NSLB]\b`)

func generate(random *rand.Rand, sort string, depth int) string {
	forms := grammar[sort]
	if depth == 0 {
		forms = forms[:3]
	}
	return sortName.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(inner string) string {
		return generate(random, inner, depth-1)
	})
}

// The unchanged library is the third opinion, on values where it has no traps.
func TestTypedEvaluationEqualsTheMachineAndPlainExpr(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	binding, _ := bind.For[any]()
	compared := 0
	for range 1500 {
		source := generate(random, "NSLB"[random.IntN(4):][:1], 1+random.IntN(4))
		if strings.Count(source, "let v") > 1 {
			continue
		}
		ways := bothWays(t, source)
		for _, value := range []string{`{"n":3,"s":"A,b,,İ ","l":["a",""],"b":false}`, `{"n":-1.25,"s":"","l":[],"b":true}`} {
			rec := pairOf(t, `5`, value)
			typed, typedErr := evalToJSON(ways[0], rec)
			machine, machineErr := evalToJSON(ways[1], rec)
			if typed != machine || (typedErr == nil) != (machineErr == nil) {
				t.Fatalf("%s: typed gives %s, %v; the machine gives %s, %v", source, typed, typedErr, machine, machineErr)
			}
			held, _ := bind.Plain(rec.Value)
			result, err := expr.Eval(source, map[string]any{"key": 5, "value": held})
			if err != nil {
				continue
			}
			var tree record.Tree
			ref, _ := binding.Add(&tree, &result)
			if plain, _ := textformat.AppendJSON(nil, tree.Value(ref)); string(plain) != typed {
				t.Fatalf("%s of %s: got %s, %v; expr gives %s", source, value, typed, typedErr, plain)
			}
			compared++
		}
	}
	if compared < 2500 {
		t.Errorf("only %d results were compared", compared)
	}
}
