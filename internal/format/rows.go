package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/record"
)

// hiveDummyKey is the class of the key, one meaningless byte, in the SequenceFiles of early Hive versions.
const hiveDummyKey = "org.apache.hadoop.hive.ql.exec.ByteWritable"

// ValueForms are the choices for [ReadOptions.ValueAs].
var ValueForms = []string{"text", "json"}

// OpenRecords is Open, and then takes apart what the values hold, as opts.ValueAs and opts.Columns ask.
func (f *Format) OpenRecords(in *Input, opts *ReadOptions) (*File, error) {
	splits := opts.Columns != "" && !f.SplitsRows
	if !splits && opts.ValueAs == "" {
		return f.Open(in, opts)
	}
	stored := *opts
	stored.Only = nil // it names the columns of the result
	file, err := f.Open(in, &stored)
	if err != nil {
		return nil, err
	}
	unpack := &delimited.Unpacking{Text: opts.ValueAs != "", JSON: strings.EqualFold(opts.ValueAs, "json"), Limits: opts.Limits}
	if unpack.Text && !slices.Contains(ValueForms, strings.ToLower(opts.ValueAs)) {
		return nil, record.Errorf(record.ErrUsage, "--value-as takes text or json, not %q", opts.ValueAs)
	}
	if unpack.Charset, err = opts.charset(); err != nil {
		return nil, err
	}
	if splits {
		if unpack.Rows, err = opts.rowOptions(); err != nil {
			return nil, err
		}
		if unpack.KeyIsField = f == kvText || f == scalaText; f == kvText {
			unpack.Rows.Separator = cmp.Or(opts.Separator, "\t")
		}
	}
	if file.Schema, err = settleUnpacking(unpack, in, file); err != nil {
		return nil, err
	}
	if splits || unpack.JSON {
		file.Notes = nil // they are about classes, which the rows no longer have
	}
	eachBatch(file, func(b *record.Batch, _ bool) error { return unpack.Attach(b) })
	return file, nil
}

// ShownAs returns the format whose form suits the records that OpenRecords gives: rows have names, which JSON shows.
func (f *Format) ShownAs(opts *ReadOptions) *Format {
	if !f.SplitsRows && (opts.Columns != "" || strings.EqualFold(opts.ValueAs, "json")) {
		return jsonLines
	}
	return f
}

// settleUnpacking shows unpack what the file's keys are, and returns the schema that results.
func settleUnpacking(unpack *delimited.Unpacking, in *Input, file *File) (*record.Schema, error) {
	schema := file.Schema
	if schema != nil && (schema.Key == nil || schema.Key.Class == hiveDummyKey) && (unpack.Rows != nil || unpack.JSON) {
		return unpack.Settle(&record.Schema{Value: schema.Value}, record.Record{})
	}
	start, err := newPreview(in, file)
	if err != nil {
		return nil, err
	}
	defer start.close()
	return unpack.Settle(schema, start.firstRecord())
}
