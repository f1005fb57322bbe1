package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

// needsClasses asks for the type of each side whose class the user did not name.
func needsClasses(opts *WriteOptions, _ *record.Schema) (needs fit.Needs) {
	if opts.KeyClass == "" {
		needs.Key = fit.Shallow
	}
	if opts.ValueClass == "" {
		needs.Value = fit.Shallow
	}
	return needs
}

// framingOptions checks the options for any format that is stored in a SequenceFile.
func framingOptions(opts *WriteOptions) (*sequencefile.WriterOptions, error) {
	compressor, err := codec.Lookup(opts.Codec)
	if err != nil {
		return nil, err
	}
	framing := &sequencefile.WriterOptions{
		Codec: compressor, Compression: sequencefile.Compression(strings.ToLower(opts.Compression)),
		Metadata: opts.Metadata, BlockSize: opts.BlockSize, Sync: opts.Sync, Concurrency: opts.Jobs,
	}
	if namesNone(opts.Codec) && opts.Compression != "" && !namesNone(opts.Compression) {
		return nil, record.Errorf(record.ErrUsage, "--codec none contradicts --compression %s", opts.Compression)
	}
	return framing, framing.Check()
}

// writableOutput is what the parts of one output share.
type writableOutput struct {
	key, value *writable.Class
	framing    *sequencefile.WriterOptions
	opts       *WriteOptions
	refusals   []refusal
}

// refusal is a kind of key or value that no class holds. It waits for the first record with one, so as to name it.
type refusal struct {
	ofKey bool
	kind  record.Kind
	err   error
}

func (r refusal) check(b *record.Batch) error {
	fault := b.Decode()
	for i := range b.Rows.Len() {
		if rec := b.Rows.At(i); r.ofKey && rec.Key.Kind() == r.kind || !r.ofKey && rec.Value.Kind() == r.kind {
			return b.Fail(i, r.err)
		}
	}
	return fault
}

func newWritableOutput(opts *WriteOptions, schema *record.Schema) (*writableOutput, error) {
	schema = cmp.Or(schema, &record.Schema{})
	var refusals []refusal
	class := func(role, name, layout string, t *record.Type) (*writable.Class, error) {
		c, err := writable.Choose(name, layout, t, opts.Lossy)
		if err == nil || name != "" {
			return c, err
		}
		err = fmt.Errorf("the %ss: %w; name a class with --%[1]s-class, or write them as Text with --lossy", role, err)
		if !errors.Is(err, record.ErrLossy) || t.Kind == record.Null || t.Kind == record.Bytes {
			return nil, err
		}
		refused := refusal{role == "key", t.Kind, err}
		if t.Tag == record.Tuple {
			refused.kind = record.List
		}
		refusals = append(refusals, refused)
		return writable.Choose("", "", stringType, false)
	}
	framing, err := framingOptions(opts)
	key, keyErr := class("key", opts.KeyClass, opts.KeyLayout, schema.Key)
	value, valueErr := class("value", opts.ValueClass, opts.ValueLayout, schema.Value)
	return &writableOutput{key, value, framing, opts, refusals}, cmp.Or(err, keyErr, valueErr)
}

func sequenceTarget(opts *WriteOptions, schema *record.Schema) (*Target, error) {
	out, err := newWritableOutput(opts, schema)
	if err != nil {
		return nil, err
	}
	newWriter := func(w io.Writer) (Writer, error) {
		return out.writer(sequencefile.NewWriter(w, out.key.Name(), out.value.Name(), out.framing))
	}
	return &Target{NewEncoder: out.newEncoder, NewWriter: newWriter}, nil
}

// mapTarget must be given each part's records in the order of their keys.
func mapTarget(opts *WriteOptions, schema *record.Schema) (*Target, error) {
	out, err := newWritableOutput(opts, schema)
	if err != nil {
		return nil, err
	}
	newWriter := func(files []io.Writer) (Writer, error) {
		return out.writer(sequencefile.NewMapWriter(files[0], files[1], out.key.Name(), out.value.Name(), &sequencefile.MapOptions{WriterOptions: *out.framing}))
	}
	if _, err := newWriter([]io.Writer{io.Discard, io.Discard}); err != nil {
		return nil, fmt.Errorf("%w; name another class with --key-class, or write --to sequencefile", err)
	}
	members := []string{sequencefile.MapDataName, sequencefile.MapIndexName}
	return &Target{NewEncoder: out.newEncoder, Members: members, NewMembersWriter: newWriter}, nil
}

func (o *writableOutput) newEncoder() Encoder {
	return &writableEncoder{encoder: writable.Encoder{Key: o.key, Value: o.value, Lossy: o.opts.Lossy, Limits: o.opts.Limits}, refusals: o.refusals}
}

type writableEncoder struct {
	encoder  writable.Encoder
	stored   *record.Batch
	refusals []refusal
}

func (e *writableEncoder) Encode(b *record.Batch) (err error) {
	for _, r := range e.refusals {
		if err := r.check(b); err != nil {
			return err
		}
	}
	e.stored, err = e.encoder.Encode(b)
	return err
}

// batchWriter is the writer of a SequenceFile or of a MapFile.
type batchWriter interface {
	WriteBatch(*record.Batch) error
	Close() error
}

func (o *writableOutput) writer(w batchWriter, err error) (Writer, error) {
	if err != nil {
		return nil, err
	}
	return &writableWriter{w, writable.NewMapIDs(o.key, o.value, o.opts.Limits)}, nil
}

type writableWriter struct {
	batchWriter
	ids *writable.MapIDs
}

func (w *writableWriter) Write(e Encoder) error {
	b, err := w.ids.Reconcile(e.(*writableEncoder).stored)
	if err != nil {
		return err
	}
	return w.WriteBatch(b)
}
