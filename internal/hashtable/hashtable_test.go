package hashtable_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/hfmt/hfmt/internal/hashtable"
)

type modelKey struct {
	bytes  string
	marked bool
}

func TestATableCountsAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	table, want := hashtable.New[int](), map[modelKey]int{}
	for range 300 {
		probes, buf := make([]hashtable.Probe, 1+random.IntN(hashtable.Lookahead)), []byte(nil)
		for i := range probes {
			// Keys that differ in one byte, or only in how many zeros they have.
			key := make([]byte, random.IntN(2*hashtable.ShortKey))
			if len(key) > 0 {
				key[random.IntN(len(key))] = byte(random.IntN(4))
			}
			buf = append(buf, key...)
			probes[i].Key = table.KeyOf(buf, len(buf)-len(key))
			marked := len(key) <= hashtable.ShortKey && random.IntN(2) == 0
			if want[modelKey{string(key), marked}]++; marked {
				probes[i].Key = probes[i].Marked()
			}
		}
		table.Fetch(probes)
		for i := range probes {
			count, isNew := table.Find(&probes[i], buf)
			if *count++; isNew != (*count == 1) {
				t.Fatalf("a key that was seen %d times is new: %v", *count, isNew)
			}
		}
		if table.Crowded() {
			table.Grow()
		}
	}
	got := map[modelKey]int{}
	var room [hashtable.ShortKey]byte
	for key, count := range table.All() {
		got[modelKey{string(table.Bytes(key, &room)), key.IsMarked()}] = *count
	}
	if !maps.Equal(got, want) || table.Len() != len(want) {
		t.Errorf("got %d keys with other counts than the map's %d", table.Len(), len(want))
	}
}
