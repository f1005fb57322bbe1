package format

import (
	"strings"

	"github.com/hfmt/hfmt/record"
)

// All is the table of formats. Marks are tried in this order, so the formats
// that are special SequenceFiles come before SequenceFile itself.
var All = []*Format{
	pickleFile, objectFile,

	SequenceFile, MapFile,

	Text, kvText, jsonLines, wholeText, binaryFiles,

	pyText, scalaText,

	csvFormat, tsvFormat, Table,

	parquetFiles, avroFiles,
}

// Named returns the format with the given name, in any letter case.
func Named(name string) (*Format, error) {
	var names []string
	for _, f := range All {
		if strings.EqualFold(f.Name, name) {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, record.Errorf(record.ErrUsage, "unknown format %q; there are: %s", name, strings.Join(names, ", "))
}
