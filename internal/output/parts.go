package output

import (
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
)

// mostPartsAtOnce bounds the parts that are written side by side. One file takes writes
// from one core at a time, but each part's writer has blocks in flight for every core.
const mostPartsAtOnce = 4

// parts are the files of one attempt at an output. Each is used by one goroutine at a time.
type parts struct {
	destination *Destination
	target      *format.Target
	all         []part
}

type part struct {
	files    []io.Closer
	writer   format.Writer
	finished bool
}

func (d *Destination) writeParts(ctx context.Context, src *engine.Source, target *format.Target, types typing, ends []int64) error {
	p := &parts{destination: d, target: target}
	defer p.abandon()
	flow := flow{
		jobs: d.Jobs, skip: d.skip, limit: d.Limit, runEnds: ends, endPart: p.finish,
		byPartition: d.Directory && d.Runs == 0 && d.Limit == nil,
		newSink:     func() sink { return &partSink{parts: p, types: types, encoder: target.NewEncoder()} },
	}
	if !target.HoldsMuch {
		flow.partsAtOnce = min(d.Jobs, mostPartsAtOnce)
	}
	if flow.byPartition {
		p.all = make([]part, len(src.Partitions))
	} else {
		p.all = make([]part, len(ends)+1)
	}
	if err := flow.run(ctx, src); err != nil {
		return err
	}
	for i := range p.all {
		if err := p.finish(i); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *parts) writer(i int) (_ format.Writer, err error) {
	part := &p.all[i]
	if part.writer != nil {
		return part.writer, nil
	}
	endings := []string{p.target.Extension}
	if p.target.Members != nil {
		endings = nil
	}
	for _, member := range p.target.Members {
		endings = append(endings, "/"+member)
	}
	var files []io.Writer
	for _, ending := range endings {
		file, err := p.destination.create(i, ending)
		if err != nil {
			return nil, err
		}
		part.files, files = append(part.files, file), append(files, file)
	}
	if p.target.Members != nil {
		part.writer, err = p.target.NewMembersWriter(files)
	} else {
		part.writer, err = p.target.NewWriter(files[0])
	}
	return part.writer, err
}

// finish completes part i, which is written even if it has no records.
func (p *parts) finish(i int) error {
	if p.all[i].finished {
		return nil
	}
	writer, err := p.writer(i)
	if err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	for _, file := range p.all[i].files {
		err = cmp.Or(err, file.Close())
	}
	p.all[i] = part{finished: true}
	return err
}

// abandon closes the files of a failed attempt, without the trailers that would make them look whole.
func (p *parts) abandon() {
	for _, part := range p.all {
		for _, file := range part.files {
			p.destination.Abort()
			_ = file.Close() // the attempt has an error already
		}
	}
}

// partSink encodes a batch and writes it to its part.
type partSink struct {
	parts   *parts
	types   typing
	encoder format.Encoder
}

func (s *partSink) take(b *record.Batch) error {
	if err := s.types.check(b); err != nil {
		return err
	}
	return s.encoder.Encode(b)
}

func (s *partSink) pass(part int) error {
	writer, err := s.parts.writer(part)
	if err != nil {
		return err
	}
	return writer.Write(s.encoder)
}
