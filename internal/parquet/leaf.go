package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// leaf is a stored column.
//
// In memory its values are plain-encoded, except that a boolean takes a whole byte.
type leaf struct {
	tabular.Scalar
	physical format.Type
	width    int // of a value; 0: each follows its length
	unsigned bool
	path     []string
	max      levels
}

const (
	lengthSize = 4
	int96Size  = 12
)

func (l *leaf) name() string { return strings.Join(l.path, ".") }

// newLeaf returns a leaf even with an error.
func newLeaf(e *format.SchemaElement) (*leaf, error) {
	l := &leaf{physical: e.Type.V}
	l.Type = &record.Type{Kind: record.Bytes}
	switch {
	case !e.Type.Valid:
		return l, record.Errorf(record.ErrUnsupported, "a group has no fields")
	case l.physical == format.Boolean:
		l.Kind, l.width = record.Bool, 1
	case l.physical == format.Int32:
		l.Kind, l.Tag, l.width = record.Int, record.Int32, 4
	case l.physical == format.Int64:
		l.Kind, l.Tag, l.width = record.Int, record.Int64, 8
	case l.physical == format.Int96:
		l.Scalar, l.width = tabular.Moment(record.Timestamp, true, tabular.Micros), int96Size
	case l.physical == format.Float:
		l.Kind, l.Tag, l.width = record.Float, record.Float32, 4
	case l.physical == format.Double:
		l.Kind, l.width = record.Float, 8
	case l.physical == format.FixedLenByteArray && e.TypeLength.V > 0:
		l.width, l.Size = int(e.TypeLength.V), int(e.TypeLength.V)
	case l.physical != format.ByteArray:
		return l, tabular.Corrupt("its physical type is invalid")
	}
	if logical := logicalType(e); !l.annotate(logical) {
		return l, record.Errorf(record.ErrUnsupported, "the type %s on %s is not one that hfmt reads", logical, l.physical)
	}
	return l, nil
}

// annotate applies a logical type, and reports whether it goes with the physical one.
func (l *leaf) annotate(logical format.LogicalTypeValue) bool {
	isInt, isBytes := l.Kind == record.Int, l.Kind == record.Bytes
	switch t := logical.(type) {
	case *format.NullType:
		*l.Type = record.Type{}
	case *format.StringType, *format.EnumType, *format.JsonType:
		l.Kind = record.String
		return isBytes
	case *format.UUIDType:
		l.Kind, l.UUID = record.String, true
		return l.Size == tabular.UUIDSize
	case *format.Float16Type:
		l.Kind, l.Tag = record.Float, record.Float32
		return l.Size == 2
	case *format.DateType:
		*l.Type = record.Type{Kind: record.Date}
		return isInt
	case *format.DecimalType:
		*l.Type = record.Type{Kind: record.Decimal, Precision: int(t.Precision), Scale: int(t.Scale)}
		return (isInt || isBytes) && t.Scale >= 0 && t.Precision >= max(1, t.Scale) && t.Precision <= record.MaxPrecision
	case *format.TimeType:
		return isInt && l.annotateMoment(record.Time, false, t.Unit)
	case *format.TimestampType:
		return isInt && l.annotateMoment(record.Timestamp, t.IsAdjustedToUTC, t.Unit)
	case *format.IntType:
		return isInt && l.annotateInt(t)
	}
	return true
}

func (l *leaf) annotateMoment(kind record.Kind, zoned bool, unit format.TimeUnit) bool {
	if unit.Value != nil {
		l.Scalar = tabular.Moment(kind, zoned, tabular.Nanos/int64(unit.Value.Duration()))
	}
	return unit.Value != nil
}

// annotateInt gives an unsigned integer the next wider type, as Spark does.
func (l *leaf) annotateInt(t *format.IntType) bool {
	bits := int(t.BitWidth)
	if l.unsigned = !t.IsSigned; l.unsigned {
		bits *= 2
	}
	switch bits {
	case 8:
		l.Tag = record.Int8
	case 16:
		l.Tag = record.Int16
	case 32:
		l.Tag = record.Int32
	case 64:
		l.Tag = record.Int64
	default:
		*l.Type = record.Type{Kind: record.Decimal, Precision: 20}
	}
	return int(t.BitWidth) == 8*l.width || l.width == 4 && (t.BitWidth == 8 || t.BitWidth == 16)
}

// logicalType returns an element's annotation, which older writers give only as a converted type.
func logicalType(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch c := e.ConvertedType.V; c {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (c - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (c - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}
