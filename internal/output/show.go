package output

import (
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
)

// Show prints each record as the tool of its own format would. Records that no
// longer say where they came from, as after a shuffle, are shown as usual would.
func Show(ctx context.Context, src *engine.Source, w io.Writer, usual *format.Format, opts Options) error {
	flow := flow{jobs: opts.Jobs, limit: opts.Limit, newSink: func() sink {
		return &showSink{w: w, usual: usual, opts: &opts.WriteOptions, printers: map[string]format.Printer{}}
	}}
	return flow.run(ctx, src)
}

type showSink struct {
	w        io.Writer
	usual    *format.Format
	opts     *format.WriteOptions
	printers map[string]format.Printer
	lines    []byte
}

func (s *showSink) take(b *record.Batch) (err error) {
	printer := s.printers[b.Format]
	if printer == nil {
		from, err := format.Named(b.Format)
		if err != nil {
			from = s.usual
		}
		printer = from.Show(s.opts)
		s.printers[b.Format] = printer
	}
	s.lines, err = printer.Into(s.lines, b)
	return err
}

func (s *showSink) pass(int) error {
	_, err := s.w.Write(s.lines)
	return err
}
