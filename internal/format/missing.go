package format

import (
	"maps"
	"net/url"
	"strings"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/record"
)

// nullKeys are the entries in a table's metadata that list the fields whose nulls have each tag.
var nullKeys = [...]struct {
	tag record.Tag
	key string
}{{record.Missing, "hfmt.missing"}, {record.MaybeMissing, "hfmt.maybe-missing"}}

// eachField visits the fields at every level of t, with paths such as /value/*/name.
func eachField(path string, t *record.Type, visit func(path string, t *record.Type)) {
	if t == nil {
		return
	}
	for _, f := range t.Fields {
		inner := path + "/" + url.PathEscape(f.Name)
		visit(inner, f.Type)
		eachField(inner, f.Type, visit)
	}
	if t.Kind == record.List || t.Kind == record.Map {
		eachField(path+"/?", t.Key, visit)
		eachField(path+"/*", t.Elem, visit)
	}
}

// withNullTags returns metadata with the entries that [restoreNullTags] reads.
func withNullTags(metadata map[string]string, s *record.Schema) map[string]string {
	paths := map[record.Tag][]string{}
	eachField("", record.StructOf(record.Row, s.Columns()), func(path string, t *record.Type) {
		paths[t.NullTag] = append(paths[t.NullTag], path)
	})
	all := map[string]string{}
	maps.Copy(all, metadata)
	for _, null := range nullKeys {
		if listed := paths[null.tag]; listed != nil {
			all[null.key] = strings.Join(listed, ",")
		}
	}
	return all
}

// restoreNullTags gives a table's types and nulls the tags that its metadata lists.
func restoreNullTags(file *File, metadata map[string]string) *File {
	tags := map[string]record.Tag{}
	for _, null := range nullKeys {
		if listed := metadata[null.key]; listed != "" {
			for path := range strings.SplitSeq(listed, ",") {
				tags[path] = null.tag
			}
		}
	}
	if len(tags) == 0 {
		return file
	}
	eachField("", record.StructOf(record.Row, file.Schema.Columns()), func(path string, t *record.Type) { t.NullTag = tags[path] })
	schema := file.Schema
	tagAll := func(b *record.Batch) error { //nolint:unparam // AfterDecode takes this form
		for i := range b.Rows.Len() {
			rec := b.Rows.At(i)
			tagNulls(&b.Rows.Tree, rec.Key, schema.Key)
			tagNulls(&b.Rows.Tree, rec.Value, schema.Value)
		}
		return nil
	}
	eachBatch(file, func(b *record.Batch, _ bool) error { return batches.AfterDecode(b, tagAll) })
	return file
}

func tagNulls(tree *record.Tree, v record.Value, t *record.Type) {
	switch kind := v.Kind(); {
	case t == nil:
	case kind == record.Null:
		tree.Retag(tree.Adopt(v), t.NullTag)
	case kind == record.List:
		for element := range v.Elements() {
			tagNulls(tree, element, t.Elem)
		}
	case kind == record.Map:
		for key, value := range v.Entries() {
			tagNulls(tree, key, t.Key)
			tagNulls(tree, value, t.Elem)
		}
	case kind == record.Struct && v.Len() == len(t.Fields):
		name := v.First()
		for _, f := range t.Fields {
			tagNulls(tree, name.Next(), f.Type)
			name = name.Next().Next()
		}
	}
}
