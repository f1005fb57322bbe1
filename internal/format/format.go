// Package format is the table of formats: what the engine needs to know to
// recognise, read and write each one. Each format has a file here that adapts its package.
package format

import (
	"io"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/record"
)

// Format is one row of the table.
type Format struct {
	Name       string
	Summary    string   // one line, for help
	Extensions []string // of a file in this format, lower case, with the dot
	// Textual means that a whole file may be compressed, which its last extension then shows.
	Textual bool
	// Fidelity is how much of a value the format keeps.
	Fidelity Fidelity
	// ReadsEmpty means that a file of no bytes holds a record.
	ReadsEmpty bool
	// SplitsRows means that Open itself sees to [ReadOptions.Columns].
	SplitsRows bool
	// TakesSeparator means that reading uses [ReadOptions.Separator] even without Columns.
	TakesSeparator bool
	// HasColumns means that records have named fields, to which a partitioned table's directories add.
	HasColumns bool

	// Marks, if set, reports whether the file's own bytes show it to be in this format.
	Marks func(in *Input, opts *ReadOptions) bool
	// Open reads a file's header. It is nil for a format that is only written.
	Open func(in *Input, opts *ReadOptions) (*File, error)
	// Show returns a printer for the form in which the format's own tool shows records.
	Show func(opts *WriteOptions) Printer

	// Needs, if set, says how much of the schema Target must be given. declared may be nil.
	Needs func(opts *WriteOptions, declared *record.Schema) fit.Needs
	// Target checks the options and prepares to write. It is nil for a format that
	// is only read. schema is nil if nothing was needed and nothing is declared.
	Target func(opts *WriteOptions, schema *record.Schema) (*Target, error)
}

// Fidelity is how much of a value a format keeps.
type Fidelity uint8

// The fidelities, from the most kept to the least.
const (
	KeepsAll      Fidelity = iota
	KeepsLiterals          // the values that Python prints as literals
	KeepsColumns           // values as one schema holds them
	KeepsJSON              // JSON's types
	KeepsCells             // the text of each column
	KeepsLines             // the text of each record
)

// HeadSize is how much of a file's start [Input.Head] gives.
const HeadSize = 4096

// Input is one stored file, or a pipe.
type Input struct {
	Path string
	Head []byte // the first HeadSize bytes; fewer if that is all, or all that a pipe has given yet

	// A file has Size and At, which many goroutines may use. A pipe has neither.
	Size int64
	At   io.ReaderAt
	// Stream returns a new reader of the bytes from the start. A pipe allows
	// that for as long as only a header or so has been read.
	Stream func() io.Reader
	// Spool reads a pipe to its end, and returns a copy that lasts as long as the input.
	Spool func() (at io.ReaderAt, size int64, err error)

	sparkValue *[]byte // once it has been looked for
}

// File is an input whose header has been read.
type File struct {
	Schema *record.Schema // the types that it declares, or nil
	Facts  []Fact         // for info
	Notes  []string       // what the user should hear once, such as how to read an unknown class
	// Splittable says that Read takes any range. Otherwise it is called once, for the whole.
	Splittable bool
	// Read returns the records that the bytes from start up to end own. Ranges
	// that tile the file give each record once. Many goroutines may call it. The
	// caller sets Path, Format and Schema on batches, and the path on errors.
	Read func(start, end int64) (record.Reader, error)
	// Inherit, if set, fills in the options that a copy in the same format keeps.
	Inherit func(opts *WriteOptions)
}

// Fact is one thing that a header says. Value is shown as JSON or as text.
type Fact struct {
	Name  string
	Value any
}

// Target writes one output, which may have many parts.
type Target struct {
	// Extension goes after a part's name.
	Extension string
	// NewEncoder returns the state for encoding one batch at a time.
	NewEncoder func() Encoder
	// NewWriter starts a part. Closing the Writer does not close w.
	NewWriter func(w io.Writer) (Writer, error)
	// HoldsMuch says that a Writer takes so much memory that parts should be written in turn.
	HoldsMuch bool

	// Members, if set, makes each part a directory of these files, and NewMembersWriter starts it.
	Members          []string
	NewMembersWriter func(files []io.Writer) (Writer, error)
}

// Encoder does the share of writing that needs no order, on any core.
type Encoder interface {
	// Encode replaces the encoder's content with b's records. b may not be
	// decoded yet, and stays valid until the content has been written.
	Encode(b *record.Batch) error
}

// Writer writes one part, in order.
type Writer interface {
	// Write takes the content of an Encoder from the same Target, and keeps none of its memory.
	Write(e Encoder) error
	Close() error
}

// Printer appends a batch's records as lines. b may not be decoded yet. One
// goroutine uses a Printer at a time.
type Printer func(dst []byte, b *record.Batch) ([]byte, error)

// Into prints b in the memory of buf. A new buffer starts near the size that it will
// need, since growing by steps would touch five times as much.
func (p Printer) Into(buf []byte, b *record.Batch) ([]byte, error) {
	const mostAdded, most = 1 << 20, 32 << 20
	if buf == nil {
		buf = grow.Untouched(nil, min(len(b.Data)+min(len(b.Data)/2, mostAdded), most))
	}
	return p(buf[:0], b)
}
