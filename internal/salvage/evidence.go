package salvage

import (
	"io"
	"sort"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

var (
	errChecksum = record.Errorf(record.ErrCorrupt, "the bytes do not match the .crc file beside them")
	errShorter  = record.Errorf(record.ErrTruncated, "the file is truncated: the .crc file beside it goes on")
)

// evidence is what a .crc sidecar shows.
type evidence struct {
	bad     []Range // in order
	covered int64
	cut     bool
	// badEnd is the last chunk, if it differs. A cut within it would also do that.
	badEnd []Range
}

func readEvidence(f storage.File, report *Report) (e evidence, err error) {
	if f.NoSidecar || storage.IsRemote(f.Path) {
		return e, nil
	}
	found, err := crc.Examine(storage.LocalPath(f.Path))
	if err != nil {
		return e, err
	}
	const fewestToJudge = 3
	if n := int64(len(found.Bad)); n >= fewestToJudge && n*found.Chunk >= found.Covered {
		report.StaleSidecar = true
		return e, nil
	}
	e.covered, e.cut = found.Covered, found.Cut
	for _, start := range found.Bad {
		switch end, last := min(start+found.Chunk, f.Size), len(e.bad)-1; {
		case last >= 0 && e.bad[last].End == start:
			e.bad[last].End = end
		case end == f.Size:
			e.badEnd = []Range{{start, end}}
		default:
			e.bad = append(e.bad, Range{start, end})
		}
	}
	return e, nil
}

// shifted returns the ranges that end after base, counted from there.
func shifted(ranges []Range, base int64) (rest []Range) {
	for _, r := range ranges {
		if r.End > base {
			rest = append(rest, Range{r.Start - base, r.End - base})
		}
	}
	return rest
}

// fenced reads a file up to a bad range, and fails there.
type fenced struct {
	at  io.ReaderAt
	bad []Range
}

func (f fenced) ReadAt(p []byte, offset int64) (int, error) {
	i := sort.Search(len(f.bad), func(i int) bool { return f.bad[i].End > offset })
	if i == len(f.bad) || f.bad[i].Start >= offset+int64(len(p)) {
		return f.at.ReadAt(p, offset)
	}
	n, err := f.at.ReadAt(p[:max(f.bad[i].Start-offset, 0)], offset)
	if err == nil {
		err = &record.Error{Offset: offset + int64(n), Err: errChecksum}
	}
	return n, err
}

// unended reads a file that is known to be cut, so that its last bytes do not pass for a whole line.
type unended struct{ at io.ReaderAt }

func (u unended) ReadAt(p []byte, offset int64) (int, error) {
	n, err := u.at.ReadAt(p, offset)
	if err == io.EOF {
		err = errShorter
	}
	return n, err
}
