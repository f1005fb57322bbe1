package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// describe appends the flattened schema of a field, laid out as Spark lays it out.
func describe(flat []format.SchemaElement, name string, t *record.Type, repetition format.FieldRepetitionType) ([]format.SchemaElement, error) {
	e := format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition)}
	entry := format.SchemaElement{RepetitionType: thrift.New(format.Repeated)}
	switch t.Kind {
	case record.List:
		e.NumChildren, e.ConvertedType, e.LogicalType.Value = thrift.New[int32](1), thrift.New(deprecated.List), &format.ListType{}
		entry.Name, entry.NumChildren = "list", thrift.New[int32](1)
		return describe(append(flat, e, entry), "element", t.Elem, format.Optional)
	case record.Map:
		e.NumChildren, e.ConvertedType, e.LogicalType.Value = thrift.New[int32](1), thrift.New(deprecated.Map), &format.MapType{}
		entry.Name, entry.NumChildren = "key_value", thrift.New[int32](2)
		key := t.Key
		if key.Kind == record.Null { // every map is empty, but a key's type cannot be null
			key = &record.Type{Kind: record.String}
		}
		flat, err := describe(append(flat, e, entry), "key", key, format.Required)
		if err != nil {
			return nil, err
		}
		return describe(flat, "value", t.Elem, format.Optional)
	case record.Struct:
		return describeGroup(flat, e, t.Fields)
	default:
		describeScalar(&e, t)
		return append(flat, e), nil
	}
}

func describeGroup(flat []format.SchemaElement, e format.SchemaElement, fields []record.Field) (_ []format.SchemaElement, err error) {
	if len(fields) == 0 {
		return nil, record.Errorf(record.ErrLossy, "Parquet cannot hold a struct with no fields; write avro or jsonl")
	}
	e.NumChildren.Set(int32(len(fields)))
	flat = append(flat, e)
	for _, f := range fields {
		if flat, err = describe(flat, f.Name, f.Type, format.Optional); err != nil {
			return nil, record.InField(f.Name, err)
		}
	}
	return flat, nil
}

func describeScalar(e *format.SchemaElement, t *record.Type) {
	physical := format.Int32
	annotate := func(logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
		e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
	}
	switch bits := t.Tag.Bits(); {
	case t.Kind == record.Null:
		e.LogicalType.Value = &format.NullType{}
	case t.Kind == record.Bool:
		physical = format.Boolean
	case t.Kind == record.Int && bits == 64:
		physical = format.Int64
	case t.Kind == record.Int && bits < 32:
		annotate(&format.IntType{BitWidth: int8(bits), IsSigned: true}, deprecated.Int8+deprecated.ConvertedType(bits/16))
	case t.Kind == record.Float && bits == 32:
		physical = format.Float
	case t.Kind == record.Float:
		physical = format.Double
	case t.Kind == record.String:
		physical = format.ByteArray
		annotate(&format.StringType{}, deprecated.UTF8)
	case t.Kind == record.Bytes:
		physical = format.ByteArray
	case t.Kind == record.Date:
		annotate(&format.DateType{}, deprecated.Date)
	case t.Kind == record.Decimal:
		annotate(&format.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}, deprecated.Decimal)
		physical = describeDecimal(e, t)
	case t.Kind == record.Time || t.Kind == record.Timestamp:
		physical = format.Int64
		describeMoment(e, t)
	}
	e.Type.Set(physical)
}

func describeDecimal(e *format.SchemaElement, t *record.Type) format.Type {
	e.Precision.Set(int32(t.Precision))
	e.Scale.Set(int32(t.Scale))
	switch size := tabular.DecimalSize(t.Precision); {
	case size <= 4:
		return format.Int32
	case size <= 8:
		return format.Int64
	default:
		e.TypeLength.Set(int32(size))
		return format.FixedLenByteArray
	}
}

func describeMoment(e *format.SchemaElement, t *record.Type) {
	unit := format.TimeUnit{Value: &format.MicroSeconds{}}
	if t.Scale == record.NanoScale {
		unit.Value = &format.NanoSeconds{}
	} else if t.Kind == record.Timestamp && t.Tag != record.Plain {
		e.ConvertedType.Set(deprecated.TimestampMicros)
	}
	e.LogicalType.Value = &format.TimeType{Unit: unit}
	if t.Kind == record.Timestamp {
		e.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: t.Tag != record.Plain, Unit: unit}
	}
}
