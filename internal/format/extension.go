package format

import (
	"path"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/codec"
)

// ForPath returns the format that a file's extension names, or nil, and the codec that may follow it.
func ForPath(name string) (*Format, *codec.Codec) {
	extension, compressed := splitExtensions(name)
	for _, f := range All {
		if slices.Contains(f.Extensions, extension) {
			return f, compressed
		}
	}
	return nil, compressed
}

// ForDestination is ForPath for a file to be written. Only a format's first
// extension counts: any other name stands for a directory of parts.
func ForDestination(name string) (*Format, *codec.Codec) {
	extension, _ := splitExtensions(name)
	if f, compressed := ForPath(name); f != nil && f.Extensions[0] == extension {
		return f, compressed
	}
	return nil, nil
}

func splitExtensions(name string) (string, *codec.Codec) {
	compressed := codec.ForPath(name)
	if compressed != nil {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return strings.ToLower(path.Ext(name)), compressed
}
