package writable

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// Nutch's classes. Its strings were writeUTF's until 0.9, and Text's since.
const (
	crawlDatumLayout = `
		version:byte
		status:enum<byte>(db_unfetched=1, db_fetched, db_gone, db_redir_temp, db_redir_perm, db_notmodified,
				db_duplicate, db_orphan, db_parse_failed,
				fetch_success=0x21, fetch_retry, fetch_redir_temp, fetch_redir_perm, fetch_gone, fetch_notmodified,
				signature=0x41, injected, linked, parse_metadata, parse_failed) if version >= 5
			else enum<byte>(signature, db_unfetched, db_fetched, db_gone, linked, fetch_success, fetch_retry, fetch_gone)
		fetch_time:millis
		retries:byte
		fetch_interval:int if version >= 6 else float
		score:float
		modified_time:millis if version >= 3
		signature:bytes(ubyte) if version >= 3
		metadata:optional<MapWritable> if version >= 7
			else optional<either<nutchmap<text>, nutchmap<utf>>> if version >= 5
			else optional<either<nutchmap<utf>, nutchmap<text>>> if version == 4`

	parseTextLayout = `version:byte, text:gzip<text(rest)> if version == 1 else text`

	statusArguments      = `args:list<gzip<text(rest)> if version == 1 else text(int?)>(int?)`
	parseStatusLayout    = `version:byte, major_code:byte, minor_code:short, ` + statusArguments
	protocolStatusLayout = `version:byte, code:byte, last_modified:millis, ` + statusArguments

	inlinksLayout = `either<
		{form:label("1.21"), links:list<{url:text, anchor:text, metadata:optional<MapWritable>}>},
		{form:label("0.9"), links:list<{url:text, anchor:text, metadata:null}>},
		{form:label("0.8"), links:list<{url:utf, anchor:utf, metadata:null}>}>`
)

func contentLayout() string {
	const body = `url:STR, base_url:STR, content:bytes, content_type:STR, metadata:map<STR, list<STR>>`
	return `either<{version:int = -1, ` + strings.ReplaceAll(body, "STR", "text") + `},
		zlib<{version:byte, ` + strings.ReplaceAll(body, "STR", "text if version >= 2 else utf") + `}>>`
}

func parseDataLayout() string {
	const body = `{form:label("FORM"), version:byte, status:ParseStatus, title:STR,
		outlinks:list<{url:STR, anchor:STR, metadata:LINK}>,
		content_metadata:map<STR, list<STR>>, parse_metadata:map<STR, list<STR>> if version >= 4}`
	form := func(name, link string) string {
		return strings.NewReplacer("FORM", name, "LINK", link, "STR", "text if version >= 5 else utf").Replace(body)
	}
	return "either<" + form("1.8", "optional<MapWritable>") + "," + form("0.8", "null") + ">"
}

// nutchMap is the MapWritable that Nutch had before Hadoop did. Each entry has both its ids first.
type nutchMap struct {
	class *Class // of its strings: Text or UTF8
}

// nutchFixedIDs is how many ids a nutchMap sets aside.
const nutchFixedIDs = 14

func (s *nutchMap) fixedClasses() [nutchFixedIDs]*Class {
	return [...]*Class{
		nullClass, longClass, s.class, md5Class, nil, builtIn(nutch + "protocol.Content"), builtIn(nutch + "parse.ParseText"),
		builtIn(nutch + "parse.ParseData"), nil, bytesClass, floatClass, intClass, objectClass, builtIn(nutch + "protocol.ProtocolStatus"),
	}
}

func (*nutchMap) valueType() *record.Type { return mapClass.valueType() }

func (s *nutchMap) read(d *decoder) {
	count := d.Count()
	var table []listing
	for n := d.tableSize(count); n > 0 && d.err == nil; n-- {
		l := listing{id: d.Int8()}
		if s.class == textClass {
			l.name = d.take(d.VInt())
		} else {
			l.name = d.utf()
		}
		table = append(table, l)
	}
	fixed := s.fixedClasses()
	ref := d.begin(record.Map, record.Plain)
	for i := 0; i < count && d.err == nil; i++ {
		for _, c := range [...]*Class{d.nutchClass(fixed[:], table), d.nutchClass(fixed[:], table)} {
			if d.err == nil {
				d.member(c)
			}
		}
	}
	d.end(ref, count)
}

func (d *decoder) tableSize(entries int) int8 {
	if entries == 0 {
		return 0
	}
	return d.Int8()
}

// nutchClass looks in the table first, since releases differ in where its ids start.
func (d *decoder) nutchClass(fixed []*Class, table []listing) *Class {
	id := d.Int8()
	for _, l := range table {
		if l.id == id {
			fixed = nil
		}
	}
	return d.classWithID(id, fixed, table)
}

func (s *nutchMap) write(e *encoder, v record.Value) {
	entriesStart, tableStart := len(e.entries), len(e.classes)
	if fixed := s.fixedClasses(); e.descend() && e.hasEntries(v) {
		fixed[slices.Index(fixed[:], s.class)] = textClass // strings take its id, whichever class that stands for
		e.gather(v, fixed[:], tableStart, firstFixedID+nutchFixedIDs)
	}
	entries, table := e.entries[entriesStart:], e.classes[tableStart:]
	if e.Int32(int32(len(entries))); len(entries) > 0 {
		e.Int8(int8(len(table)))
	}
	for _, l := range table {
		if e.Int8(l.id); s.class == textClass {
			e.Text(l.class.name)
		} else {
			e.UTF(l.class.name)
		}
	}
	for _, next := range entries {
		e.Int8(next[0].id)
		e.Int8(next[1].id)
		for _, m := range next {
			if m.class == textClass {
				m.class = s.class
			}
			m.class.write(e, m.value)
		}
	}
	e.pop(entriesStart, tableStart)
}
