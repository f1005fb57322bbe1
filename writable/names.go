package writable

import (
	"strings"
	"sync"
	"unicode"

	"github.com/hfmt/hfmt/record"
)

const hadoopIO = "org.apache.hadoop.io."

const commonNames = "Text, IntWritable, LongWritable, DoubleWritable, FloatWritable, BooleanWritable, BytesWritable, NullWritable, MapWritable"

// Hadoop's own classes, which are in use everywhere and need no compiling.
var (
	nullClass      = newClass(hadoopIO+"NullWritable", null{})
	booleanClass   = newClass(hadoopIO+"BooleanWritable", boolean{})
	byteClass      = newClass(hadoopIO+"ByteWritable", byteShape)
	shortClass     = newClass(hadoopIO+"ShortWritable", shortShape)
	intClass       = newClass(hadoopIO+"IntWritable", intShape)
	longClass      = newClass(hadoopIO+"LongWritable", longShape)
	vintClass      = newClass(hadoopIO+"VIntWritable", &integer{hadoopVarying, 32, record.VInt})
	vlongClass     = newClass(hadoopIO+"VLongWritable", &integer{hadoopVarying, 64, record.VLong})
	floatClass     = newClass(hadoopIO+"FloatWritable", floatShape)
	doubleClass    = newClass(hadoopIO+"DoubleWritable", doubleShape)
	textClass      = newClass(hadoopIO+"Text", textShape)
	utf8Class      = newClass(hadoopIO+"UTF8", &utf{tag: record.LegacyUTF8, plainNUL: true})
	bytesClass     = newClass(hadoopIO+"BytesWritable", bytesShape)
	md5Class       = newClass(hadoopIO+"MD5Hash", md5Shape)
	mapClass       = &Class{name: hadoopIO + "MapWritable", shape: &hadoopMap{reused: true}, kind: record.Map, keepsMaps: true}
	sortedMapClass = &Class{name: hadoopIO + "SortedMapWritable", shape: &hadoopMap{tag: record.Sorted, reused: true}, kind: record.Map, tag: record.Sorted, keepsMaps: true}

	objectClass         = &Class{name: hadoopIO + "ObjectWritable", shape: object{}, fingerprint: "object.."}
	primitiveArrayClass = &Class{name: hadoopIO + "ArrayPrimitiveWritable", shape: primitiveArray{}, kind: record.List, fingerprint: "array..."}
	enumSetClass        = &Class{name: hadoopIO + "EnumSetWritable", shape: &enumSet{}, kind: record.List, tag: record.Set, fingerprint: "enumset."}

	hadoopClasses = []*Class{
		textClass, intClass, longClass, doubleClass, bytesClass, nullClass, mapClass, floatClass, booleanClass,
		byteClass, shortClass, vintClass, vlongClass, utf8Class, md5Class, sortedMapClass,
		objectClass, primitiveArrayClass, enumSetClass,
	}
)

// These leave their elements' class to a subclass, and so to a layout.
const (
	arrayName   = hadoopIO + "ArrayWritable"
	gridName    = hadoopIO + "TwoDArrayWritable"
	genericName = hadoopIO + "GenericWritable"
)

func hadoopClass[S string | []byte](name S) *Class {
	for _, c := range hadoopClasses {
		if c.name == string(name) {
			return c
		}
	}
	return nil
}

// otherClasses holds the catalog, by name. Each class is compiled when it is first asked for.
var otherClasses struct {
	once   sync.Once
	byName map[string]func() (*Class, error)
}

// builtIn returns the class with exactly this name, or nil.
func builtIn[S string | []byte](name S) *Class {
	if c := hadoopClass(name); c != nil {
		return c
	}
	otherClasses.once.Do(func() {
		otherClasses.byName = map[string]func() (*Class, error){}
		for _, entry := range catalog() {
			otherClasses.byName[entry.name] = sync.OnceValues(entry.compile)
		}
	})
	compile, ok := otherClasses.byName[string(name)]
	if !ok {
		return nil
	}
	c, _ := compile() // a test compiles every entry
	return c
}

// headerName resolves the four aliases that Hadoop's reader accepts.
func headerName(name string) string {
	switch name {
	case "null":
		return nullClass.name
	case "long":
		return longClass.name
	case "UTF8", "MD5Hash":
		return hadoopIO + name
	default:
		return name
	}
}

// fullName resolves a short name. Hadoop's classes come before other projects' of the same name.
func fullName(name string) (full string, known bool) {
	short := strings.ToLower(name)
	switch short {
	case "string", "str":
		short = "text"
	case "bool":
		short = "boolean"
	case "integer":
		short = "int"
	case "binary":
		short = "bytes"
	case "md5":
		short = "md5hash"
	}
	for full := range knownNames {
		simple := strings.ToLower(full[strings.LastIndexByte(full, '.')+1:])
		if full == name || simple == short || simple == short+"writable" && strings.HasPrefix(full, hadoopIO) {
			return full, true
		}
	}
	return name, false
}

func knownNames(yield func(string) bool) {
	for _, c := range hadoopClasses {
		if !yield(c.name) {
			return
		}
	}
	for _, entry := range append([]catalogEntry{{name: arrayName}, {name: gridName}, {name: genericName}}, catalog()...) {
		if !yield(entry.name) {
			return
		}
	}
}

func isJavaName(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || unicode.IsDigit(rune(part[0])) || strings.IndexFunc(part, func(r rune) bool { return !isNameRune(r) }) >= 0 {
			return false
		}
	}
	return true
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$'
}
