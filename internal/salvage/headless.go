package salvage

import (
	"bytes"
	"context"
	"slices"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

// lendHeaders gives each file that lost its header a model for one: a neighbour's,
// or else the output's, if its classes are named. It returns those files.
func lendHeaders(files []*file, out *format.WriteOptions) (headless []*file) {
	const headerRoom = 256 // a smaller file has no mark to go on from
	beside := map[string]*sequencefile.Header{}
	for _, f := range slices.Backward(files) {
		if len(f.members) > 0 {
			beside[f.Root] = &f.members[0].header
		}
	}
	for _, f := range files {
		if !f.headless {
			continue
		}
		if f.model = beside[f.Root]; f.model == nil {
			f.model = namedHeader(out)
		}
		if f.model != nil {
			headless = append(headless, f)
		} else if len(f.report.Lost) > 0 && f.Size > headerRoom {
			f.report.Lost[0].Reason += "; if only its header is lost, name a sound file of its kind with --like"
		}
	}
	return headless
}

func namedHeader(out *format.WriteOptions) *sequencefile.Header {
	key, keyErr := writable.Lookup(out.KeyClass, out.KeyLayout)
	value, valueErr := writable.Lookup(out.ValueClass, out.ValueLayout)
	if out.KeyClass == "" || out.ValueClass == "" || keyErr != nil || valueErr != nil {
		return nil
	}
	return &sequencefile.Header{KeyClass: key.Name(), ValueClass: value.Name(), Codec: out.Codec, Compression: sequencefile.Compression(out.Compression)}
}

// restoreHeader looks before end for a sync mark whose run is whole under a
// header like the model, and returns that header, placed just before the mark.
func (f *file) restoreHeader(ctx context.Context, whole view, end int64) (restored patch) {
	const escape, markSize, mostTries = "\xff\xff\xff\xff", 20, 10_000
	tries := 0
	whole.findWhere([]byte(escape), 0, end, func(offset int64, ahead []byte) bool {
		if bytes.HasPrefix(ahead, []byte(escape+escape)) {
			return false
		}
		if mark := whole.peek(offset, markSize); len(mark) == markSize {
			head := headerBytes(f.model, [16]byte(mark[len(escape):]))
			if p := (patch{offset - int64(len(head)), head}); p.offset >= 0 && f.startsWholeRun(whole, p) {
				restored = p
			}
		}
		tries++
		return restored.bytes != nil || tries == mostTries || ctx.Err() != nil
	})
	return restored
}

// headerBytes returns nil if the model is not one that can be written.
func headerBytes(model *sequencefile.Header, sync [16]byte) []byte {
	c, err := codec.Lookup(model.Codec)
	if err != nil {
		return nil
	}
	var head bytes.Buffer
	w, err := sequencefile.NewWriter(&head, model.KeyClass, model.ValueClass, &sequencefile.WriterOptions{Codec: c, Compression: model.Compression, Sync: sync})
	if err != nil || w.Close() != nil {
		return nil
	}
	return head.Bytes()
}

func (f *file) startsWholeRun(whole view, head patch) bool {
	w, err := f.newWalker(whole.with(head), head.offset)
	if err != nil {
		return false
	}
	r := w.readRun(stretch{Range: Range{Start: w.header.Size}})
	return r.cause == nil && r.records > 0
}
