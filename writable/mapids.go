package writable

import (
	"bytes"
	"math"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// MapIDs keeps the class ids of MapWritables consistent across one file. Hadoop
// reads every record into one map object, which remembers ids and throws if a
// later record gives one another meaning. Maps inside that map are new objects,
// and are free to differ.
type MapIDs struct {
	key, value mapColumn
	limits     record.Limits
	out        record.Batch
	tree       record.Tree
	sites      []mapSite
}

// mapColumn is what a reader would remember of the keys, or of the values.
type mapColumn struct {
	class  *Class // nil: it holds no maps
	tables map[*hadoopMap]*fileTable
}

// mapSite is where a map's class table and class ids are, in a Writable's bytes.
type mapSite struct {
	shape      *hadoopMap
	start, end int
	ids        []int
}

func (d *decoder) siteCount() int {
	if d.maps == nil {
		return 0
	}
	return len(*d.maps)
}

func (d *decoder) dropSites(from int) {
	if d.maps != nil {
		*d.maps = (*d.maps)[:from]
	}
}

// fileTable lists the classes with the ids 1, 2, ... as a map stores them, after their count.
type fileTable struct {
	listings []byte
	ends     []int
}

// NewMapIDs returns the state for one file, or nil if its classes hold no maps.
// To append to a file, first give [MapIDs.Reconcile] the batches that it has.
func NewMapIDs(key, value *Class, limits record.Limits) *MapIDs {
	if !key.keepsMaps && !value.keepsMaps {
		return nil
	}
	return &MapIDs{key: newMapColumn(key), value: newMapColumn(value), limits: limits}
}

func newMapColumn(c *Class) mapColumn {
	if !c.keepsMaps {
		return mapColumn{}
	}
	if c.Opaque() {
		c = mapClass // a sorted map is stored alike
	}
	return mapColumn{c, map[*hadoopMap]*fileTable{}}
}

// Reconcile takes the stored bytes of the file's next records. It returns b
// itself if their ids agree with the records before, which is quick to check.
// Otherwise it returns a batch, valid until the next call, in which the maps
// that conflict have other ids. A nil MapIDs returns b.
func (m *MapIDs) Reconcile(b *record.Batch) (*record.Batch, error) {
	if m == nil {
		return b, nil
	}
	agreed := 0
	for agreed < len(b.Values) && m.agrees(&m.key, b.Key(agreed)) && m.agrees(&m.value, b.Value(agreed)) {
		agreed++
	}
	if agreed == len(b.Values) {
		return b, nil
	}
	out := &m.out
	out.Derive(b)
	for i := range b.Values {
		key, err := m.appendAgreeing(&m.key, b.Key(i))
		if err != nil {
			return nil, b.Fail(i, err)
		}
		value, err := m.appendAgreeing(&m.value, b.Value(i))
		if err != nil {
			return nil, b.Fail(i, err)
		}
		out.Keys, out.Values = append(out.Keys, key), append(out.Values, value)
	}
	return out, nil
}

func (c *mapColumn) table(s *hadoopMap) *fileTable {
	if c.tables[s] == nil {
		c.tables[s] = new(fileTable)
	}
	return c.tables[s]
}

// agrees reports whether data needs no rewriting, and if so learns its ids.
func (m *MapIDs) agrees(c *mapColumn, data []byte) bool {
	if c.class == nil {
		return true
	}
	if s, ok := c.class.shape.(*hadoopMap); ok {
		return len(data) > 0 && data[0] == 0 || c.table(s).admit(data)
	}
	return m.findSites(c.class, data) == nil && !slices.ContainsFunc(m.sites, func(site mapSite) bool {
		return !c.table(site.shape).admit(data[site.start:])
	})
}

func (m *MapIDs) findSites(c *Class, data []byte) error {
	m.tree.Reset(data)
	d := newDecoder(&m.tree, m.limits)
	defer d.release()
	m.sites, d.maps = m.sites[:0], &m.sites
	_, err := d.decode(c, data)
	return err
}

// admit reports whether the table that starts data is a prefix of the file's, or extends it, which it then does.
func (t *fileTable) admit(data []byte) bool {
	if len(data) == 0 {
		return false
	}
	count := int(data[0])
	known := t.prefix(min(count, len(t.ends)))
	if !bytes.HasPrefix(data[1:], known) {
		return false
	}
	in := Input{data: data, at: 1 + len(known)}
	for next := len(t.ends) + 1; next <= count; next++ {
		id, name := in.Int8(), in.utf()
		if in.err != nil || int(id) != next || t.idOf(name) != next {
			return false
		}
	}
	return true
}

func (t *fileTable) prefix(count int) []byte {
	if count == 0 {
		return nil
	}
	return t.listings[:t.ends[count-1]]
}

// idOf returns a class's id in this file, and gives it the next if it has none.
func (t *fileTable) idOf(name []byte) int {
	for i, c := range fixedClasses() {
		if c != nil && c.name == string(name) {
			return firstFixedID + i
		}
	}
	const idAndLength = 3
	for i, end := range t.ends {
		if bytes.Equal(t.listings[len(t.prefix(i))+idAndLength:end], name) {
			return i + 1
		}
	}
	t.listings = append(append(t.listings, byte(len(t.ends)+1), byte(len(name)>>8), byte(len(name))), name...)
	t.ends = append(t.ends, len(t.listings))
	return len(t.ends)
}

func (m *MapIDs) appendAgreeing(c *mapColumn, data []byte) (record.Span, error) {
	out := m.out.Data
	start, copied := len(out), 0
	if !m.agrees(c, data) {
		if err := m.findSites(c.class, data); err != nil {
			return record.Span{}, err
		}
		for _, site := range m.sites {
			var err error
			out = append(out, data[copied:site.start]...)
			if out, copied, err = c.table(site.shape).renumber(out, data, site); err != nil {
				return record.Span{}, err
			}
		}
	}
	m.out.Data = append(out, data[copied:]...)
	return record.Span{Start: uint32(start), End: uint32(len(m.out.Data))}, nil
}

// renumber appends a map with the file's ids, as far as its last id, and returns where in data it stopped.
// The new table has no gaps, since Hadoop writes a map that it has read with the ids from 1 to their count.
func (t *fileTable) renumber(dst, data []byte, site mapSite) (out []byte, copied int, err error) {
	var room [4]listing
	var ids [256]byte
	for i := range ids {
		ids[i] = byte(i)
	}
	count := 0
	for _, l := range readTable(&Input{data: data, at: site.start}, room[:0]) {
		id := t.idOf(l.name)
		ids[byte(l.id)], count = byte(id), max(count, id)
	}
	if count > math.MaxInt8 {
		return nil, 0, record.Errorf(record.ErrLossy, "the file's maps hold more than %d classes, which is all that Hadoop has ids for", math.MaxInt8)
	}
	dst, copied = append(append(dst, byte(count)), t.prefix(count)...), site.end
	for _, at := range site.ids {
		dst, copied = append(append(dst, data[copied:at]...), ids[data[at]]), at+1
	}
	return dst, copied, nil
}
