package shuffle_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// pair is a record of the model. Its key is a word or, if there is none, a number spelled as an Int or a Float.
type pair struct {
	word    string
	number  int64
	asFloat bool
	value   int64
}

func (p pair) add(rows *record.Rows) {
	key := rows.Next()
	switch {
	case p.word != "":
		rows.AddString(record.Plain, p.word)
	case p.asFloat:
		rows.AddFloat(record.Plain, float64(p.number))
	default:
		rows.AddInt(record.Plain, p.number)
	}
	rows.AddRecord(key, rows.AddInt(record.Plain, p.value))
}

func keyOf(v record.Value) pair {
	switch v.Kind() {
	case record.String:
		return pair{word: string(v.Bytes())}
	case record.Float:
		return pair{number: int64(v.Float()), asFloat: true}
	default:
		return pair{number: v.Int()}
	}
}

func pairOf(rec record.Record) pair {
	p := keyOf(rec.Key)
	p.value = rec.Value.Int()
	return p
}

// compareKeys puts numbers before words.
func compareKeys(a, b pair) int {
	if a.word != "" || b.word != "" {
		return strings.Compare(a.word, b.word)
	}
	return int(max(-1, min(a.number-b.number, 1)))
}

// groupsOf returns the runs of equal keys, in key order, each in the source's order.
func groupsOf(pairs []pair) (groups [][]pair) {
	for _, p := range slices.SortedStableFunc(slices.Values(pairs), compareKeys) {
		if last := len(groups) - 1; last >= 0 && compareKeys(groups[last][0], p) == 0 {
			groups[last] = append(groups[last], p)
		} else {
			groups = append(groups, []pair{p})
		}
	}
	return groups
}

// randomPairs has few or many keys, one of them perhaps very frequent, and some long or with zero bytes.
func randomPairs(random *rand.Rand, most int) []pair {
	pairs := make([]pair, random.IntN(1+most>>random.IntN(8)))
	keys, hot, words, floats := int64(1)<<random.IntN(14), random.IntN(3), random.IntN(4), random.IntN(2) == 0
	prefix := strings.Repeat("\x00w", random.IntN(2)<<random.IntN(8))
	for i := range pairs {
		p := pair{number: random.Int64N(keys) - keys/2, value: random.Int64N(9)}
		if random.IntN(3) < hot {
			p.number = 0
		}
		if int(p.number&3) < words {
			p.word, p.number = fmt.Sprint(prefix, p.number), 0
		} else {
			p.asFloat = floats && random.IntN(2) == 0
		}
		pairs[i] = p
	}
	return pairs
}

type pairReader struct {
	pairs     []pair
	batchSize int
}

func (r *pairReader) ReadBatch(b *record.Batch) error {
	if b.Reset(); len(r.pairs) == 0 {
		return io.EOF
	}
	n := min(len(r.pairs), r.batchSize)
	for _, p := range r.pairs[:n] {
		p.add(&b.Rows)
	}
	r.pairs = r.pairs[n:]
	return nil
}

// sourceOf returns one file, cut at random into partitions, pieces and batches.
func sourceOf(random *rand.Rand, pairs []pair) *engine.Source {
	src, batchSize, started := &engine.Source{}, 8<<random.IntN(7), false
	for len(pairs) > 0 {
		var pieces []engine.Piece
		for range 1 + random.IntN(5) {
			taken := pairs[:min(len(pairs), random.IntN(8*batchSize))]
			pieces = append(pieces, engine.Piece{Continues: started, Open: func(context.Context) (record.Reader, error) {
				return &pairReader{taken, batchSize}, nil
			}})
			pairs, started = pairs[len(taken):], true
		}
		src.Partitions = append(src.Partitions, slices.Values(pieces))
	}
	return src
}

func randomOptions(t *testing.T, random *rand.Rand) shuffle.Options {
	return shuffle.Options{Jobs: 1 + random.IntN(5), Memory: 1 << (10 + random.IntN(18)), TempDir: t.TempDir()}
}

// gatherer converts a batch's records, and adds them to their part.
type gatherer[T any] struct {
	convert func(record.Record) T
	parts   [][]T
	taken   []T
}

func (g *gatherer[T]) Process(b *record.Batch, _ engine.Position) error {
	err := b.Decode()
	g.taken = g.taken[:0]
	for i := range b.Rows.Len() {
		g.taken = append(g.taken, g.convert(b.Rows.At(i)))
	}
	return err
}

func (g *gatherer[T]) Deliver(at engine.Position) error {
	g.parts[at.Partition] = append(g.parts[at.Partition], g.taken...)
	return nil
}

func gather[T any](t testing.TB, src *engine.Source, convert func(record.Record) T) [][]T {
	t.Helper()
	parts := make([][]T, len(src.Partitions))
	err := engine.Run(t.Context(), src, engine.Task{Order: engine.ByPartition, Jobs: 3, NewConsumer: func() engine.Consumer {
		return &gatherer[T]{convert: convert, parts: parts}
	}})
	if err != nil {
		t.Fatal(err)
	}
	return parts
}

func run(t testing.TB, src *engine.Source, op shuffle.Op, opts shuffle.Options) *shuffle.Result {
	t.Helper()
	r, err := shuffle.Run(t.Context(), src, op, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func expectParts[T comparable](t *testing.T, got, want [][]T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d parts; want %d", len(got), len(want))
	}
	for p := range want {
		for i := range max(len(got[p]), len(want[p])) {
			if i >= len(got[p]) || i >= len(want[p]) || got[p][i] != want[p][i] {
				t.Fatalf("part %d differs from record %d on: got %d records; want %d", p, i, len(got[p]), len(want[p]))
			}
		}
	}
}

// eachRound runs check on seeded random pairs, numbers of parts and options.
func eachRound(t *testing.T, rounds int, check func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options)) {
	t.Parallel()
	for round := range rounds {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(round), 4))
			check(t, random, randomPairs(random, 10_000), 1+random.IntN(1<<random.IntN(10)), randomOptions(t, random))
		})
	}
}
