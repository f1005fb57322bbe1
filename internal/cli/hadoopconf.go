package cli

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/hfmt/hfmt/internal/input"
)

// definition is one -D KEY=VALUE.
type definition struct{ key, value string }

// hadoopConf holds the settings that only mean something together.
type hadoopConf struct {
	compress           *bool
	codec, mode        string
	minSplit, maxSplit int64
}

// hadoopSetting is a key's names, new and old, and what its value does.
type hadoopSetting struct {
	names []string
	set   func(string) error
}

// hadoopSettings lists the keys that hfmt knows. A flag wins over a key that says the same.
func (s *settings) hadoopSettings(conf *hadoopConf) []hadoopSetting {
	const fileIn, fileOut = "mapreduce.input.fileinputformat.", "mapreduce.output.fileoutputformat."
	spec := &s.spec
	return []hadoopSetting{
		{[]string{fileIn + "inputdir", "mapred.input.dir"}, func(v string) error { spec.Inputs = []string{v}; return nil }},
		{[]string{fileOut + "outputdir", "mapred.output.dir"}, unlessSet(&spec.Output)},
		{[]string{"mapreduce.job.inputformat.class", "mapred.input.format.class"}, unlessSet(&s.inputFormat)},
		{[]string{"mapreduce.job.outputformat.class", "mapred.output.format.class"}, unlessSet(&s.outputFormat)},
		{[]string{"mapreduce.job.output.key.class", "mapred.output.key.class"}, unlessSet(&spec.Write.KeyClass)},
		{[]string{"mapreduce.job.output.value.class", "mapred.output.value.class"}, unlessSet(&spec.Write.ValueClass)},
		{[]string{fileOut + "compress", "mapred.output.compress"}, func(v string) error {
			on, err := strconv.ParseBool(strings.ToLower(v))
			conf.compress = &on
			return err
		}},
		{[]string{fileOut + "compress.codec", "mapred.output.compression.codec"}, unlessSet(&conf.codec)},
		{[]string{fileOut + "compress.type", "mapred.output.compression.type", "io.seqfile.compression.type"}, unlessSet(&conf.mode)},
		{[]string{"io.seqfile.compress.blocksize"}, unlessNumbered(&spec.Write.BlockSize, sizeValue(&spec.Write.BlockSize, maxArray/2))},
		{[]string{fileIn + "split.minsize", "mapred.min.split.size"}, func(v string) (err error) {
			conf.minSplit, err = strconv.ParseInt(v, 10, 64)
			return err
		}},
		{[]string{fileIn + "split.maxsize", "mapred.max.split.size"}, sizeValue(&conf.maxSplit, math.MaxInt64).set},
		{[]string{"mapreduce.job.reduces", "mapred.reduce.tasks"}, func(v string) error {
			if v == "0" {
				return nil
			}
			return unlessNumbered(&spec.Running.Partitions, countValue(&spec.Running.Partitions, maxPartitions))(v)
		}},
		{[]string{"textinputformat.record.delimiter"}, unlessSet(&spec.Read.Delimiter)},
		{[]string{"mapreduce.input.keyvaluelinerecordreader.key.value.separator", "key.value.separator.in.input.line"}, func(v string) error {
			return unlessSet(&spec.Read.Separator)(v[:min(1, len(v))]) // Hadoop uses no more
		}},
		{[]string{"mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"}, unlessSet(&spec.Write.Separator)},
		{[]string{fileIn + "input.dir.recursive", "mapred.input.dir.recursive"}, func(v string) error {
			if !strings.EqualFold(v, "true") {
				return usageErrorf("hfmt always reads subdirectories; leave them out with a glob")
			}
			return nil
		}},
	}
}

func unlessSet(dst *string) func(string) error {
	return func(value string) error {
		*dst = cmp.Or(*dst, value)
		return nil
	}
}

func unlessNumbered(dst *int, value parsed) func(string) error {
	if *dst != 0 {
		return func(string) error { return nil }
	}
	return value.set
}

// notHadoopKeys are PySpark arguments that tutorials put in a conf, where Hadoop ignores them.
var notHadoopKeys = map[string]string{
	"inputFormatClass":  "--input-format",
	"outputFormatClass": "--output-format",
	"keyClass":          "--key-class",
	"valueClass":        "--value-class",
}

func (a *app) applyHadoopNames() error {
	if len(a.defines) > 0 {
		if err := a.applyDefinitions(); err != nil {
			return err
		}
	}
	return a.applyFormatClasses()
}

func (a *app) applyDefinitions() error {
	var conf hadoopConf
	known := a.hadoopSettings(&conf)
	byName := map[string]int{}
	for i, setting := range known {
		for _, name := range setting.names {
			byName[name] = i
		}
	}
	last := make([]*definition, len(known)) // as in Hadoop, the last value wins
	for _, d := range a.defines {
		if i, found := byName[d.key]; found {
			last[i] = &d
		} else if flag, found := notHadoopKeys[d.key]; found {
			return usageErrorf("-D %s is not a Hadoop key, and Hadoop ignores it; use %s", d.key, flag)
		} else {
			return usageErrorf("-D %s is not a key that hfmt knows; drop it, or see 'hfmt help keys'", d.key)
		}
	}
	for i, d := range last {
		if d == nil {
			continue
		}
		if err := known[i].set(d.value); err != nil {
			return usageErrorf("-D %s=%s: %v", d.key, d.value, err)
		}
	}
	a.applyConf(conf)
	return nil
}

func (a *app) applyConf(conf hadoopConf) {
	if conf.minSplit > 0 || conf.maxSplit > 0 {
		bounded := max(conf.minSplit, min(cmp.Or(conf.maxSplit, math.MaxInt64), input.DefaultSplitSize))
		a.spec.Read.SplitSize = cmp.Or(a.spec.Read.SplitSize, bounded)
	}
	write := &a.spec.Write
	switch {
	case write.Codec != "" || write.Compression != "":
		write.Compression = cmp.Or(write.Compression, strings.ToLower(conf.mode))
	case conf.compress == nil:
		if conf.codec != "" || conf.mode != "" {
			a.say("as in Hadoop, the compression keys do nothing without -D mapreduce.output.fileoutputformat.compress=true")
		}
	case !*conf.compress || strings.EqualFold(conf.mode, "none"):
		write.Codec = "none"
	default:
		write.Codec = cmp.Or(conf.codec, "deflate")
		write.DefaultCompression = strings.ToLower(cmp.Or(conf.mode, "record"))
	}
}

// hadoopKeysHelp lists the keys that -D takes.
func hadoopKeysHelp() string {
	var text strings.Builder
	text.WriteString("-D takes these keys, each by any of its names. A flag that says the same wins.\n\n")
	for _, setting := range new(settings).hadoopSettings(&hadoopConf{}) {
		text.WriteString("  " + strings.Join(setting.names, ", ") + "\n")
	}
	return text.String()
}
