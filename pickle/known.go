package pickle

import "bytes"

// known is a class or function whose meaning the decoder knows.
type known uint8

const (
	unknown known = iota
	knownSet
	knownFrozenSet
	knownReconstructor
	knownDecimal
	knownOrderedDict
	knownDefaultDict
	knownCounter
	knownDeque
	knownArray
	knownArrayReconstructor

	knownDate
	knownTime
	knownDateTime
	knownTimeDelta
	knownTimeZone
	knownZoneInfo
	knownUTC
	knownPytzZone
	knownPytzOffset
	knownDateutilOffset

	knownRow
	knownCreateRow
	knownRestoreNamedTuple
	knownResultIterable
	knownDenseVector
	knownSparseVector
	knownLabeledPoint

	knownDType
	knownNDArray
	knownNumPyScalar
	knownNumPyFromBuffer
	knownNumPyReconstruct

	// The machine stands in for these as it goes.
	knownBytes
	knownByteArray
	knownEncode
	knownGetattr
	knownSkeletonClass
	knownSkeletonEnum
	knownMakeFunction
	knownSetState
	knownNamedTupleClass

	firstHelper = knownBytes
)

// knownGlobal looks up a module and a name, which have a line feed between them.
func knownGlobal(global []byte) known {
	module, name, _ := bytes.Cut(global, []byte("\n"))
	switch string(module) {
	case "numpy", "numpy.core.multiarray", "numpy._core.multiarray", "numpy.core.numeric", "numpy._core.numeric":
		module = []byte("numpy")
	case "pyspark.ml.linalg", "pyspark.mllib.linalg":
		module = []byte("linalg")
	default:
		if bytes.HasSuffix(module, []byte("cloudpickle")) || bytes.HasSuffix(module, []byte("cloudpickle_fast")) {
			module = []byte("cloudpickle")
		}
	}
	for i := range knownGlobals {
		if k := &knownGlobals[i]; string(name) == k.name && string(module) == k.module {
			return k.known
		}
	}
	return unknown
}

var knownGlobals = [...]struct {
	module, name string
	known        known
}{
	{"pyspark.sql.types", "_create_row", knownCreateRow},
	{"pyspark.sql.types", "Row", knownRow},
	{"pyspark.serializers", "_restore", knownRestoreNamedTuple},
	{"pyspark.resultiterable", "ResultIterable", knownResultIterable},
	{"pyspark.mllib.regression", "LabeledPoint", knownLabeledPoint},
	{"linalg", "DenseVector", knownDenseVector},
	{"linalg", "SparseVector", knownSparseVector},
	{"datetime", "date", knownDate},
	{"datetime", "time", knownTime},
	{"datetime", "datetime", knownDateTime},
	{"datetime", "timedelta", knownTimeDelta},
	{"datetime", "timezone", knownTimeZone},
	{"zoneinfo", "ZoneInfo._unpickle", knownZoneInfo},
	{"pytz", "_UTC", knownUTC},
	{"pytz", "_p", knownPytzZone},
	{"pytz", "FixedOffset", knownPytzOffset},
	{"dateutil.tz.tz", "tzutc", knownUTC},
	{"dateutil.tz.tz", "tzoffset", knownDateutilOffset},
	{"decimal", "Decimal", knownDecimal},
	{"builtins", "set", knownSet},
	{"builtins", "frozenset", knownFrozenSet},
	{"builtins", "bytes", knownBytes},
	{"builtins", "bytearray", knownByteArray},
	{"builtins", "getattr", knownGetattr},
	{"_codecs", "encode", knownEncode},
	{"copyreg", "_reconstructor", knownReconstructor},
	{"collections", "OrderedDict", knownOrderedDict},
	{"collections", "defaultdict", knownDefaultDict},
	{"collections", "Counter", knownCounter},
	{"collections", "deque", knownDeque},
	{"collections", "namedtuple", knownNamedTupleClass},
	{"array", "array", knownArray},
	{"array", "_array_reconstructor", knownArrayReconstructor},
	{"numpy", "dtype", knownDType},
	{"numpy", "ndarray", knownNDArray},
	{"numpy", "scalar", knownNumPyScalar},
	{"numpy", "_frombuffer", knownNumPyFromBuffer},
	{"numpy", "_reconstruct", knownNumPyReconstruct},
	{"cloudpickle", "_make_skeleton_class", knownSkeletonClass},
	{"cloudpickle", "_make_skeleton_enum", knownSkeletonEnum},
	{"cloudpickle", "_make_function", knownMakeFunction},
	{"cloudpickle", "_class_setstate", knownSetState},
	{"cloudpickle", "_function_setstate", knownSetState},
}

// appendPython3Name appends a global, renaming those of Python 2 that data may
// hold. Python does that itself only for protocols older than the one written here.
func appendPython3Name(dst, module, name []byte) []byte {
	switch string(module) {
	case "__builtin__", "exceptions":
		dst = append(dst, "builtins"...)
		switch string(name) {
		case "unicode":
			return append(dst, "\nstr"...)
		case "long":
			return append(dst, "\nint"...)
		case "xrange":
			return append(dst, "\nrange"...)
		}
	case "copy_reg":
		dst = append(dst, "copyreg"...)
	case "UserDict", "UserList", "UserString":
		dst = append(dst, "collections"...)
	default:
		dst = append(dst, module...)
	}
	return append(append(dst, '\n'), name...)
}
