package sql

import (
	"cmp"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
)

// Parameter is the value of :name, @name or $name in a query.
type Parameter struct {
	Name  string
	Value record.Value
}

type boundValue struct {
	origin *origin
	cell   cell
}

func matchParameters(stmt *sqlite3.Stmt, given []Parameter) ([]boundValue, error) {
	bound := make([]boundValue, stmt.BindCount())
	for i := range bound {
		name := cmp.Or(stmt.BindName(i+1), "?")
		at := slices.IndexFunc(given, func(p Parameter) bool { return p.Name == name[1:] })
		if at < 0 {
			return nil, record.Errorf(record.ErrUsage, "nothing gives the parameter %s a value", name)
		}
		v := given[at].Value
		from := &origin{name: name, typ: &record.Type{Kind: v.Kind(), Tag: v.Tag(), Open: v.Kind() >= record.List || v.Kind() == record.Decimal}}
		c, err := new(cellMaker).of(from, v)
		if err != nil {
			return nil, record.Errorf(record.ErrUsage, "the parameter %s: %w", name, err)
		} else if v.Kind() == record.Float && !c.isNumber() {
			return nil, record.Errorf(record.ErrUsage, "the parameter %s is NaN; to compare with it, write 'NaN'", name)
		}
		bound[i] = boundValue{from, c}
	}
	return bound, nil
}

func bindParameters(stmt *sqlite3.Stmt, bound []boundValue) (err error) {
	for i, b := range bound {
		switch b.cell.kind {
		case record.Int:
			err = cmp.Or(err, stmt.BindInt64(i+1, b.cell.word))
		case record.Float:
			err = cmp.Or(err, stmt.BindFloat(i+1, b.cell.float()))
		case record.String:
			err = cmp.Or(err, stmt.BindText(i+1, string(b.cell.bytes)))
		case record.Bytes:
			err = cmp.Or(err, stmt.BindBlob(i+1, append([]byte{}, b.cell.bytes...)))
		}
	}
	return err
}
