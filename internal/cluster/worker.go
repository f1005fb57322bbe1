package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// blockSize is how much Spark moves as one value: enough that it does nothing for each record.
const blockSize = 128 << 10

// Task is one attempt at one task.
type Task struct {
	Version string // of this build
	Index   int    // among the round's tasks
	Attempt string // differs from every other attempt's
	Cores   int
}

// worker is a task at work.
type worker struct {
	Task
	round
	assignment
	store   *storage.Store
	closers []func()
}

// Run does the task that the driver describes on stdin. It stops if stdin is closed early.
func (t Task) Run(ctx context.Context, stdin io.Reader, stdout io.Writer) (err error) {
	w := worker{Task: t}
	if w.round, err = readDescription[round](stdin); err != nil {
		return err
	}
	if w.round.Version != t.Version {
		return record.Errorf(record.ErrUsage, "the worker is hfmt %s, not %s; name the same build with --worker-binary", t.Version, w.round.Version)
	}
	if w.Leg == 0 {
		if w.assignment, err = readDescription[assignment](stdin); err != nil {
			return err
		}
	} else {
		w.First = t.Index
	}
	w.Running.Jobs, w.Running.TempDir = cmp.Or(w.Running.Jobs, t.Cores), ""
	w.Read.Jobs = w.Running.Jobs
	w.store = storage.New(storage.Options{IgnoreChecksums: w.IgnoreChecksums})
	defer w.store.Close()
	defer w.close()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	src, exchange, err := w.open(ctx, blocks(stdin))
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		cancel(errDriverLeft)
	}()
	result, err := w.act(ctx, src, exchange, stdout)
	if err != nil {
		return w.withoutPartialNumber(err)
	}
	data, err := encode(&result)
	return cmp.Or(err, writeFrame(stdout, toReport, data))
}

func readDescription[T any](stdin io.Reader) (v T, err error) {
	_, data, err := readFrame(stdin, nil)
	if err != nil {
		return v, err
	}
	return decode[T](data)
}

func blocks(stdin io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var block []byte
		for {
			address, data, err := readFrame(stdin, block)
			if block = data; err == nil && address == toEnd || !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// open returns the records of the worker's leg, and the exchange that they go to.
func (w *worker) open(ctx context.Context, blocks iter.Seq2[[]byte, error]) (*engine.Source, *shuffle.Op, error) {
	legs, err := w.legs()
	if err != nil {
		return nil, nil, err
	}
	var src *engine.Source
	if w.Leg == 0 {
		plan, err := input.OpenShare(ctx, w.store, w.Inputs, w.Share, w.Read)
		if err != nil {
			return nil, nil, err
		}
		w.closers, src = append(w.closers, plan.Close), plan.SourceOf(w.Share.Splits)
		src.Uniform = false // the schema is that of another share's file
	} else {
		received, err := shuffle.Receive(ctx, blocks, w.Received, *legs[w.Leg-1].exchange, w.Running.Budget())
		if err != nil {
			return nil, nil, err
		}
		w.closers, src = append(w.closers, func() { _ = received.Close() }), received.Source
		w.Running.Memory = received.Beside(w.Running.Budget()).Memory
	}
	return legs[w.Leg].narrow(src), legs[w.Leg].exchange, nil
}

func (w *worker) close() {
	for _, closer := range w.closers {
		closer()
	}
}

func (w *worker) act(ctx context.Context, src *engine.Source, exchange *shuffle.Op, stdout io.Writer) (r report, err error) {
	switch w.Action {
	case sample:
		s := sampler{most: w.Samples}
		_, err = shuffle.Send(ctx, src, w.Index, *exchange, shuffle.Routing{}, w.Running.Budget(), s.add)
		r.Samples = s.samples
	case send:
		s := sender{stdout: stdout}
		if r.Sent, err = shuffle.Send(ctx, src, w.Index, *exchange, w.Route, w.Running.Budget(), s.add); err == nil {
			err = s.flush()
		}
	case count:
		r.Count, err = engine.Count(ctx, src, w.Running.Jobs)
	case survey:
		r.Survey, err = output.Find(ctx, src, w.Output.Needs, w.Running.Jobs, nil)
	case write:
		portion := output.Portion{First: w.First, Jobs: w.Running.Jobs, Skip: w.Skip}
		if w.assignment.Run {
			portion.Take = &w.Take
		}
		r.Parts, err = w.Output.Write(ctx, w.store, w.Attempt, src, portion)
	}
	return r, err
}

// withoutPartialNumber drops a record's number if it was not counted from the start of its file.
func (w *worker) withoutPartialNumber(err error) error {
	located, ok := errors.AsType[*record.Error](err)
	if ok && len(w.Share.Splits) > 0 && w.Share.Splits[0].Start > 0 && located.Path == w.Share.Files[0].File.Path {
		located.Record = 0
	}
	return err
}

// sampler keeps keys at even distances, and doubles the distance when it has too many.
type sampler struct {
	most             int
	samples          []sampled
	distance, passed int64
}

func (s *sampler) add(e shuffle.Entry) error {
	if s.passed += int64(len(e.Stored)); s.passed < s.distance {
		return nil
	}
	s.samples, s.passed = append(s.samples, sampled{bytes.Clone(e.Key), s.passed}), 0
	if len(s.samples) < 2*s.most {
		return nil
	}
	total := int64(0)
	for i := range s.most {
		first, second := s.samples[2*i], s.samples[2*i+1]
		s.samples[i] = sampled{second.Key, first.Weight + second.Weight}
		total += s.samples[i].Weight
	}
	s.samples, s.distance = slices.Clip(s.samples[:s.most]), total/int64(s.most)
	return nil
}

// sender gathers entries, which come in the order of their receivers, into blocks.
type sender struct {
	stdout   io.Writer
	receiver int
	block    []byte
}

func (s *sender) add(e shuffle.Entry) error {
	if e.Receiver != s.receiver || len(s.block) >= blockSize {
		if err := s.flush(); err != nil {
			return err
		}
	}
	s.receiver, s.block = e.Receiver, append(s.block, e.Stored...)
	return nil
}

func (s *sender) flush() error {
	block := s.block
	if s.block = block[:0]; len(block) == 0 {
		return nil
	}
	return writeFrame(s.stdout, s.receiver, block)
}
