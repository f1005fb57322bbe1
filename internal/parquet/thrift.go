package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// unmarshal decodes the Thrift struct at the start of data, and returns its length. v may refer to data.
func unmarshal(data []byte, v any) (int, error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	if err := skipThrift(r, thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	r.ResetBytes(data)
	err := thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

func marshal(v any) ([]byte, error) { return thrift.Marshal(new(thrift.CompactProtocol), v) }

var errThrift = errors.New("it is not a Thrift structure of Parquet's")

// skipThrift passes over a value. It runs ahead of the library, which
// would follow nesting until the stack overflowed.
func skipThrift(r thrift.Reader, t thrift.Type, depth int) (err error) {
	const maxDepth = 32
	switch {
	case depth > maxDepth:
		return errThrift
	case t == thrift.TRUE || t == thrift.FALSE || t == thrift.I8:
		_, err = r.ReadInt8()
	case t == thrift.I16 || t == thrift.I32 || t == thrift.I64:
		_, err = r.ReadInt64()
	case t == thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case t == thrift.BINARY:
		_, err = r.ReadBytes()
	case t == thrift.LIST:
		var list thrift.List
		for list, err = r.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = skipThrift(r, list.Type, depth+1)
		}
	case t == thrift.STRUCT:
		return skipFields(r, depth)
	default:
		return errThrift
	}
	return err
}

func skipFields(r thrift.Reader, depth int) error {
	for {
		field, err := r.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // a boolean is in its field's type
			if err := skipThrift(r, field.Type, depth+1); err != nil {
				return err
			}
		}
	}
}
