package format

import "github.com/hfmt/hfmt/record"

// ReadOptions say how to read the inputs. The zero value detects the format. They
// are plain data, so that another process can be given them.
type ReadOptions struct {
	Format string // a name in the table; empty: detect

	KeyLayout, ValueLayout string // the fields of a custom Writable
	Raw                    bool   // show every Writable class as bytes

	Encoding  string // of text; empty: UTF-8
	Delimiter string // between records; empty: LF, CRLF or CR
	Separator string // between fields; empty: the format's own
	Offsets   bool   // key each line by its byte offset
	Lossy     bool   // read bytes that Encoding cannot decode as U+FFFD

	Columns  string // such as "name:string,age:int"
	Header   bool   // skip a header row under Columns
	NoHeader bool

	SkipLines       int    // at the start of each file of lines
	ValueAs         string // one of ValueForms: what values of text or bytes hold
	Null            string // stands for null in a row; empty: the format's own
	Escape          string // protects the next character in a row
	EmptyRows       string // one of EmptyRowWays, for a CSV row of nothing but separators; empty: keep, unless in doubt
	ItemSeparator   string // between the items of a Hive column
	MapKeySeparator string // between a key and its value there

	// Only, if not nil, names the columns that will be used. A reader may leave the others null.
	Only []string
	// CopyPickles says that a pickle file's records will be copied as they are, so its batches should stay whole.
	CopyPickles bool

	Limits record.Limits
	Jobs   int // cores that one reader of an unsplittable file may use
}

// WriteOptions say how to write the output, and are plain data too.
type WriteOptions struct {
	Format string

	Codec       string // a short name or a Hadoop class; "none"; empty: the format's default
	Compression string // none, record or block; empty: block when there is a codec
	BlockSize   int    // bytes gathered for a compressed block; 0: the format's default

	KeyClass, ValueClass   string // short or full names; empty: from the schema
	KeyLayout, ValueLayout string
	Metadata               map[string]string
	Sync                   [16]byte // zero: random

	BatchSize int // elements in a pickle; 0: 10

	Encoding  string
	Delimiter string
	Separator string
	NoHeader  bool
	Excel     bool
	Escape    string // protects a quote in CSV; empty: another quote

	Rows                 int64 // that a table shows; it is given one more, if there is one, to say so
	NoTruncate, Vertical bool  // as for DataFrame.show()

	Lossy  bool // write what Hadoop or Spark would, where that loses something
	Limits record.Limits
	Jobs   int // cores that one writer may compress on
}
