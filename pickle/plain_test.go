package pickle

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/internal/python/pythontest"
	"github.com/hfmt/hfmt/record"
)

func packed(rows *record.Rows) (data []byte) {
	for i := range rows.Len() {
		data = record.AppendPackedRecord(data, rows.At(i))
	}
	return data
}

func TestShortcutForPlainDataEqualsTheGeneralPath(t *testing.T) {
	opcodes := []string{
		"]", "]\x94", "}", "}\x94", "(", "a", "e", "s", "u", "\x86", "\x86\x94", "\x94", "q\x01", "q\x02", "h\x00", "h\x01", "h\x02",
		"N", "\x88", "\x89", "K\x07", "M\x01\x80", "J\xff\xff\xff\xff", "G\x3f\xf8\x00\x00\x00\x00\x00\x00", "\x8a\x00", "\x8a\x05\x01\x02\x03\x04\x85",
		"\x8c\x00", "\x8c\x02ab\x94", "X\x01\x00\x00\x00cq\x01", "K", "\x8c\x01", "](NNe", "}(K\x01]\x94u", "K\x01K\x02\x86", "]Na", "}NNs",
	}
	random, limits, taken := rand.New(rand.NewPCG(1, 2)), record.Limits{Depth: 6}, 0
	var short, general record.Rows
	d := newDecoder(&general.Tree, limits)
	defer d.release()
	for range 300_000 {
		data := []byte([]string{"\x80\x04](", "\x80\x02]q\x00(", "\x80\x04]\x94("}[random.IntN(3)] + "\x8c\x04long"[:6*random.IntN(2)])
		for range random.IntN(8) {
			data = append(data, opcodes[random.IntN(len(opcodes))]...)
		}
		data = append(data, "e."...)
		if short.Reset(data); !d.plain.read(&short, data, 0, limits) {
			continue
		}
		general.Reset(data)
		d.base, d.varied, taken = 0, true, taken+1
		if _, err := d.addBatch(&general, data, 0); err != nil || !slices.Equal(packed(&short), packed(&general)) {
			t.Fatalf("%q gives\n%q, not\n%q, %v", data, packed(&short), packed(&general), err)
		}
	}
	if taken < 10_000 {
		t.Errorf("the shortcut took only %d pickles", taken)
	}
}

func TestShortcutForSparksLayoutEqualsTheParser(t *testing.T) {
	sound := []byte("...." + arrayStart + "\x00\x00\x00\x02" + firstStart + "\x00\x00\x00\x02]." + laterStart + "\x00\x00\x00\x03]0.")
	binary.BigEndian.PutUint32(sound, uint32(len(sound)-lengthSize))
	var f pickleFinder
	if !f.findAsSparkWrites(sound) {
		t.Fatal("the shortcut is not taken")
	}
	for i := range 8 * len(sound) {
		value := slices.Clone(sound)
		if value[i/8] ^= 1 << (i % 8); f.findAsSparkWrites(value) {
			if want, err := new(javaser.Parser).ByteArrays(value, record.Limits{}); err != nil || !slices.Equal(f.spans, want) {
				t.Errorf("%q gives %v, not %v, %v", value, f.spans, want, err)
			}
		}
	}
}

func TestSkimmingFollowsEveryPickleOfCPython(t *testing.T) {
	for _, c := range pythontest.Cases(t) {
		for _, data := range c.Pickles {
			var s skimmer
			rest := data
			for len(rest) > 0 && s.step(rest[0]) {
				rest = skipOpcode(rest)
			}
			if string(rest) != "." || s.top != 1 || len(s.marks) != 0 {
				t.Errorf("%.100q: stopped at %.20q with %+v", data, rest, s)
			}
		}
	}
}
