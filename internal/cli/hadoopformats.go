package cli

import (
	"maps"
	"slices"
	"strings"
)

// inputFormats gives the format for each InputFormat, by the last part of its class name.
var inputFormats = map[string]string{
	"TextInputFormat":                 "text",
	"CombineTextInputFormat":          "text",
	"NLineInputFormat":                "text",
	"LzoTextInputFormat":              "text",
	"DeprecatedLzoTextInputFormat":    "text",
	"KeyValueTextInputFormat":         "kvtext",
	"SequenceFileInputFormat":         "sequencefile",
	"CombineSequenceFileInputFormat":  "sequencefile",
	"SequenceFileAsBinaryInputFormat": "sequencefile",
	"WholeTextFileInputFormat":        "wholetext",
	"StreamInputFormat":               "binary",
	"ParquetInputFormat":              "parquet",
	"MapredParquetInputFormat":        "parquet",
	"AvroInputFormat":                 "avro",
	"AvroKeyInputFormat":              "avro",
}

// outputFormats does the same for each OutputFormat.
var outputFormats = map[string]string{
	"TextOutputFormat":          "text",
	"SequenceFileOutputFormat":  "sequencefile",
	"MapFileOutputFormat":       "mapfile",
	"ParquetOutputFormat":       "parquet",
	"MapredParquetOutputFormat": "parquet",
	"AvroOutputFormat":          "avro",
	"AvroKeyOutputFormat":       "avro",
}

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// setFormat sets name to the format that class stands for. flag is the other way to set it.
func setFormat(name *string, flag, class string, formats map[string]string) error {
	named, known := formats[simpleName(class)]
	if !known {
		return usageErrorf("hfmt has no format for the class %s; use %s, or one of: %s",
			class, flag, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	if *name != "" && !strings.EqualFold(*name, named) {
		return usageErrorf("%s %s contradicts the class %s; give one of them", flag, *name, class)
	}
	*name = named
	return nil
}

func (s *settings) applyFormatClasses() error {
	if read := &s.spec.Read; s.inputFormat != "" {
		if err := setFormat(&read.Format, "--from", s.inputFormat, inputFormats); err != nil {
			return err
		}
		read.Offsets = read.Offsets || read.Format == "text"
		read.Raw = read.Raw || simpleName(s.inputFormat) == "SequenceFileAsBinaryInputFormat"
	}
	if write := &s.spec.Write; s.outputFormat != "" {
		write.NewAPINames = strings.Contains(s.outputFormat, ".mapreduce.")
		return setFormat(&write.Format, "--to", s.outputFormat, outputFormats)
	}
	return nil
}
