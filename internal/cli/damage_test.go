package cli_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// numberedLines returns lines of 10 bytes each.
func numberedLines(count int) (lines []byte) {
	for i := range count {
		lines = fmt.Appendf(lines, "%09d\n", i)
	}
	return lines
}

func TestSyncMarkInsideAValueAtAnySplitSize(t *testing.T) {
	const filler = "twenty bytes of text"
	_, stored, _ := run(t, []byte("first\n"+filler+" and on\nlast\n"), "cat", "-", "--to", "sequencefile")
	firstRecord := strings.Index(stored, "first") - 9
	mark := "\xff\xff\xff\xff" + stored[firstRecord-16:firstRecord]
	path := save(t, t.TempDir(), "marked.seq", []byte(strings.Replace(stored, filler, mark, 1)))
	for size := 1; size < len(stored); size += 7 {
		if status, count, messages := run(t, nil, "count", path, "--split-size", strconv.Itoa(size)); status != 0 || count != "3\n" {
			t.Errorf("splits of %d: status %d, count %q, %s", size, status, count, messages)
		}
	}
}

func TestSalvageLeavesOutALineThatItsSidecarShowsCut(t *testing.T) {
	lines, dir := numberedLines(300), t.TempDir()
	sums := []byte("crc\x00\x00\x00\x02\x00")
	for chunk := range slices.Chunk(lines, 512) {
		sums = binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE(chunk))
	}
	save(t, dir, ".cut.txt.crc", sums)
	for _, size := range []int{1000, 1004, 1024, 2995} {
		status, kept, messages := run(t, nil, "salvage", save(t, dir, "cut.txt", lines[:size]), "-")
		if whole := string(lines[:size/10*10]); status != 1 || !strings.HasPrefix(whole, kept) || len(kept) < size/512*512-10 {
			t.Errorf("cut at %d: status %d, kept %d bytes, %s", size, status, len(kept), messages)
		}
	}
}

func TestSalvageTakesALostHeaderFromLike(t *testing.T) {
	lines, dir := numberedLines(20_000), t.TempDir()
	_, stored, _ := run(t, lines, "cat", "-", "--to", "sequencefile")
	sound, headless := save(t, dir, "sound.seq", []byte(stored)), save(t, dir, "headless.seq", append(make([]byte, 100), stored[100:]...))
	if _, _, messages := run(t, nil, "salvage", headless, "-"); !strings.Contains(messages, "--like") {
		t.Errorf("no way out in %s", messages)
	}
	status, saved, _ := run(t, nil, "salvage", headless, "-", "--like", sound)
	_, kept, _ := run(t, []byte(saved), "cat", "-", "--to", "text")
	const firstRun = 100<<10/18 + 1 // records before Hadoop's first mark
	if status != 1 || !bytes.HasSuffix(lines, []byte(kept)) || len(kept) < len(lines)-10*firstRun {
		t.Errorf("status %d, kept %d of %d bytes", status, len(kept), len(lines))
	}
}
