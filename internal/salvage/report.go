package salvage

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// Range is the bytes of a file from Start up to End.
type Range struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Loss is bytes whose records were not kept. It is empty where bytes are missing from a file's end.
type Loss struct {
	Range
	Reason string `json:"reason"`

	cut bool // the reason is that the file ends early
}

// Report says what became of one file.
type Report struct {
	Path    string `json:"path"`
	Size    int64  `json:"size"`
	Records int64  `json:"records"` // kept
	Lost    []Loss `json:"lost"`
	// Proven says that checksums vouch for the content of the records kept.
	Proven bool `json:"proven"`
	// Joined is how many more SequenceFiles were found after the first.
	Joined int `json:"joined"`
	// StaleSidecar says that a .crc file matched nowhere, and was ignored.
	StaleSidecar bool `json:"stale_crc"`
}

// lose notes a loss. Those that touch become one, with the first one's reason.
func (r *Report) lose(start, end int64, cause error) {
	if last := len(r.Lost) - 1; last >= 0 && r.Lost[last].Start <= start && start <= r.Lost[last].End {
		r.Lost[last].End = max(r.Lost[last].End, end)
		return
	}
	r.Lost = append(r.Lost, Loss{Range{start, end}, bare(cause).Error(), errors.Is(cause, record.ErrTruncated)})
}

// bare returns err without its place.
func bare(err error) error {
	if located, ok := errors.AsType[*record.Error](err); ok {
		return located.Err
	}
	return err
}

// loseAll notes a loss in place of the smaller ones within it.
func (r *Report) loseAll(all Range, cause error) {
	r.Lost = slices.DeleteFunc(r.Lost, func(l Loss) bool { return all.Start <= l.Start && l.End <= all.End })
	r.Lost = append(r.Lost, Loss{Range: all, Reason: cause.Error()})
	slices.SortStableFunc(r.Lost, func(a, b Loss) int { return cmp.Compare(a.Start, b.Start) })
}

func (r *Report) endsCut() bool {
	last := len(r.Lost) - 1
	return last >= 0 && r.Lost[last].cut && r.Lost[last].End == r.Size
}

// LostBytes returns the size of all losses.
func (r *Report) LostBytes() (n int64) {
	for _, loss := range r.Lost {
		n += loss.End - loss.Start
	}
	return n
}

// isDamage tells a fault of the data from one of the disk, the network or the command line.
func isDamage(err error) bool {
	return slices.ContainsFunc([]error{record.ErrCorrupt, record.ErrTruncated, record.ErrLimit, record.ErrUnsupported, record.ErrLossy},
		func(cause error) bool { return errors.Is(err, cause) })
}
