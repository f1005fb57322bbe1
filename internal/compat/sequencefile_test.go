//go:build compat

package compat

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/testbed"
	"github.com/hfmt/hfmt/sequencefile"
)

// sequenceJudge is one JVM that runs the commands of testdata/SequenceFiles.java.
type sequenceJudge struct {
	commands io.Writer
	answers  *bufio.Scanner
}

func startSequenceJudge(t *testing.T) *sequenceJudge {
	t.Helper()
	classes := t.TempDir()
	jars := filepath.Join(os.Getenv("SPARK_JARS"), "*")
	sources, _ := filepath.Glob(filepath.Join(testbed.Root(), "testdata/generate/sequencefile/*Codec.java"))
	javac := append([]string{"-proc:none", "-cp", jars, "-d", classes, "testdata/SequenceFiles.java"}, sources...)
	output(t, exec.CommandContext(t.Context(), filepath.Join(os.Getenv("JAVA_HOME"), "bin", "javac"), javac...))
	java := testbed.Java(t.Context(), "-cp", classes+string(os.PathListSeparator)+jars, "SequenceFiles")
	commands, inErr := java.StdinPipe()
	answers, outErr := java.StdoutPipe()
	if err := java.Start(); err != nil || inErr != nil || outErr != nil {
		t.Fatal(err, inErr, outErr)
	}
	t.Cleanup(func() { _ = java.Wait() }) // the test's context has ended it
	return &sequenceJudge{commands, bufio.NewScanner(answers)}
}

func (j *sequenceJudge) expect(t *testing.T, want string, command ...string) {
	t.Helper()
	fmt.Fprintln(j.commands, strings.Join(command, "\t"))
	if j.answers.Scan(); j.answers.Text() != want {
		t.Errorf("%s: Hadoop says %q, want %q", command, j.answers.Text(), want)
	}
}

type namedBytes struct {
	name  string
	bytes []byte
}

// sequenceRecords returns records in key order. Some are empty, and some larger than a codec's chunk.
func sequenceRecords(count int) []namedBytes {
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]namedBytes, count)
	for i := range records {
		value := bytes.Repeat(fmt.Appendf(nil, "%x ", random.Uint32()), random.IntN(40))
		for i%(count/2) == count/4 && len(value) < 300_000 {
			value = append(value, byte(random.Uint32()))
		}
		records[i] = namedBytes{fmt.Sprintf("clé %06d", i), value}
	}
	return records
}

func sequenceDigest(records []namedBytes) string {
	sum := md5.New()
	for _, r := range records {
		sum.Write(append([]byte(r.name), r.bytes...))
	}
	return fmt.Sprintf("%d %x", len(records), sum.Sum(nil))
}

type sequenceOpener func(string, *sequencefile.WriterOptions) (*sequencefile.PairWriter[string, []byte], error)

func writeSequence(t *testing.T, open sequenceOpener, path string, opts *sequencefile.WriterOptions, records []namedBytes) {
	t.Helper()
	w, err := open(path, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		_ = w.Write(r.name, r.bytes) // Close has the error
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

// expectSequence checks that hfmt reads the records from path, and returns its header.
func expectSequence(t *testing.T, path string, want []namedBytes) sequencefile.Header {
	t.Helper()
	r, err := sequencefile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	var got []namedBytes
	for name, value := range sequencefile.Pairs[string, []byte](r) {
		got = append(got, namedBytes{name, value})
	}
	if r.Err() != nil || r.Close() != nil || sequenceDigest(got) != sequenceDigest(want) {
		t.Errorf("%s: read %d records, %v; want the %d that were written", path, len(got), r.Err(), len(want))
	}
	return r.Header()
}

func expectSameBytes(t *testing.T, ours, hadoops string) {
	t.Helper()
	got, gotErr := os.ReadFile(ours)
	want, wantErr := os.ReadFile(hadoops)
	if gotErr != nil || wantErr != nil || !bytes.Equal(got, want) {
		t.Errorf("%s differs from Hadoop's (%v, %v)", ours, gotErr, wantErr)
	}
}

func TestSequenceFiles(t *testing.T) {
	hadoop, dir := startSequenceJudge(t), t.TempDir()
	at := func(name ...string) string { return filepath.Join(dir, strings.Join(name, "-")) }
	create, appendTo := sequencefile.Create[string, []byte], sequencefile.Append[string, []byte]
	many, few := sequenceRecords(6000), sequenceRecords(200)
	writeSequence(t, create, at("many"), nil, many)
	writeSequence(t, create, at("few"), nil, few)

	for _, c := range codec.All() {
		for mode, records := range map[string][]namedBytes{"block": many, "record": few} {
			t.Run(c.Name()+" "+mode, func(t *testing.T) {
				source := at(map[string]string{"block": "many", "record": "few"}[mode])
				ours, theirs := at(c.Name(), mode, "ours.seq"), at(c.Name(), mode, "theirs.seq")
				hfmt(t, "convert", source, ours, "--codec", c.Name(), "--compression", mode)
				hadoop.expect(t, sequenceDigest(records), "digest", ours, "1000000000")
				hadoop.expect(t, sequenceDigest(records), "digest", ours, "70001")
				if c == codec.Lzop {
					return // Hadoop cannot read back what it writes with LzopCodec
				}
				hadoop.expect(t, "done", "copy", source, theirs, mode, c.Class())
				expectSequence(t, theirs, records)
				if got := hfmt(t, "count", theirs, "--split-size", "70001"); got != fmt.Sprintln(len(records)) {
					t.Errorf("counted %s", got)
				}
			})
		}
	}

	t.Run("byte for byte, also when appending", func(t *testing.T) {
		hadoop.expect(t, "done", "copy", at("many"), at("theirs.seq"), "none")
		sync := expectSequence(t, at("theirs.seq"), many).Sync
		hfmt(t, "convert", at("many"), at("ours.seq"), "--sync", hex.EncodeToString(sync[:]))
		expectSameBytes(t, at("ours.seq"), at("theirs.seq"))
		hadoop.expect(t, "done", "copy", at("few"), at("theirs.seq"), "none")
		writeSequence(t, appendTo, at("ours.seq"), nil, few)
		expectSameBytes(t, at("ours.seq"), at("theirs.seq"))
	})

	for mode, c := range map[sequencefile.Compression]*codec.Codec{"none": nil, "record": codec.Deflate, "block": codec.Snappy} {
		t.Run("append "+string(mode), func(t *testing.T) {
			path := at("append", string(mode))
			writeSequence(t, create, path, &sequencefile.WriterOptions{Codec: c, Compression: mode}, few[:50])
			writeSequence(t, appendTo, path, nil, nil)
			writeSequence(t, appendTo, path, nil, few[50:])
			hadoop.expect(t, sequenceDigest(few), "digest", path, "5000")
			hadoop.expect(t, "done", "copy", at("few"), path, string(mode), c.Class())
			expectSequence(t, path, append(few[:len(few):len(few)], few...))
		})
		t.Run("mapfile "+string(mode), func(t *testing.T) {
			parts := at("map", string(mode))
			hfmt(t, "convert", at("many"), parts, "--sort-by-key", "--desc", "--to", "mapfile", "--partitions", "3",
				"--codec", c.Name(), "--compression", string(mode), "--block-size", "20000")
			hadoop.expect(t, "6000 found", "lookupparts", at("many"), parts)
		})
	}

	t.Run("Hadoop's MapFile", func(t *testing.T) {
		hadoop.expect(t, "done", "copymap", at("many"), at("theirmap"))
		sync := expectSequence(t, at("theirmap"), many).Sync
		hfmt(t, "convert", at("many"), at("ourmap"), "--to", "mapfile", "--sync", hex.EncodeToString(sync[:]))
		ours := filepath.Join(at("ourmap"), "part-00000")
		hadoop.expect(t, "6000 found", "lookup", at("many"), ours)
		expectSameBytes(t, filepath.Join(ours, "data"), filepath.Join(at("theirmap"), "data"))
		if got, want := hfmt(t, "cat", filepath.Join(ours, "index")), hfmt(t, "cat", filepath.Join(at("theirmap"), "index")); got != want {
			t.Errorf("the index is\n%s\nand Hadoop's\n%s", got, want)
		}
		if got, want := hfmt(t, "get", at("theirmap"), many[5000].name), fmt.Sprintf("%s\t% x\n", many[5000].name, many[5000].bytes); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
