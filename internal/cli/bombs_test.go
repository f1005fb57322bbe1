//go:build !race

// The race detector makes pools drop their items at random.

package cli_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

var bombDirectory = flag.String("bombs", "", "write files that are past the default limits to this directory, to be timed under ulimit")

// bomb is a small file that is past a limit.
type bomb struct {
	name, flag string
	data       []byte
}

const hadoopIO = "org.apache.hadoop.io."

func sequenceHeader(t *testing.T, valueClass string, mode sequencefile.Compression, c *codec.Codec) []byte {
	var header bytes.Buffer
	w, err := sequencefile.NewWriter(&header, hadoopIO+"NullWritable", hadoopIO+valueClass, &sequencefile.WriterOptions{Compression: mode, Codec: c})
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return header.Bytes()
}

// withSize puts a Java int before b.
func withSize(b []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(b))), b...)
}

func oneValue(header, value []byte) []byte {
	return slices.Concat(header, binary.BigEndian.AppendUint32(nil, uint32(len(value))), make([]byte, 4), value)
}

func oneBlock(header []byte, c *codec.Codec, values []byte) []byte {
	file := slices.Concat(header, []byte("\xff\xff\xff\xff"), header[len(header)-16:], []byte{1})
	for _, section := range [][]byte{c.Compress(nil, []byte{0}), c.Compress(nil, nil), c.Compress(nil, []byte{1}), values} {
		file = append(writable.AppendVInt(file, int64(len(section))), section...)
	}
	return file
}

func avroFile(schema, codecName string, block []byte) []byte {
	file := []byte("Obj\x01\x04")
	for _, text := range []string{"avro.schema", schema, "avro.codec", codecName} {
		file = append(binary.AppendVarint(file, int64(len(text))), text...)
	}
	const sync = "sixteen bytes..."
	return slices.Concat(file, []byte("\x00"+sync+"\x02"), binary.AppendVarint(nil, int64(len(block))), block, []byte(sync))
}

// sizeBombs hold copies of plain.
func sizeBombs(t *testing.T, name string, plain []byte, copies int) (bombs []bomb) {
	add := func(file, flag string, data []byte) { bombs = append(bombs, bomb{name + "-" + file, flag, data}) }
	for _, c := range codec.All() {
		stream := bytes.Repeat(c.Compress(nil, plain), copies)
		if c != codec.Lzop { // it is for whole files only
			add("record-"+c.Name(), "--max-record-size", oneValue(sequenceHeader(t, "BytesWritable", "record", c), stream))
			add("block-"+c.Name(), "--max-block-size", oneBlock(sequenceHeader(t, "BytesWritable", "block", c), c, stream))
		}
		add("line"+c.Extension(), "--max-record-size", stream)
		if avroName := map[*codec.Codec]string{codec.Bzip2: "bzip2", codec.Zstd: "zstandard"}[c]; avroName != "" {
			add(avroName+".avro", "--max-block-size", avroFile(`"bytes"`, avroName, stream))
		}
	}
	var deflated, xzipped bytes.Buffer
	deflater, _ := flate.NewWriter(&deflated, flate.BestCompression)
	xzipper, _ := xz.NewWriter(&xzipped)
	_, _ = deflater.Write(plain)
	_, _ = xzipper.Write(plain)
	_, _ = deflater.Flush(), xzipper.Close()
	add("deflate.avro", "--max-block-size", avroFile(`"bytes"`, "deflate", append(bytes.Repeat(deflated.Bytes(), copies), 3, 0)))
	add("xz.avro", "--max-block-size", avroFile(`"bytes"`, "xz", bytes.Repeat(xzipped.Bytes(), copies)))

	// One raw Snappy block: a byte, and copies of 64.
	size := copies * len(plain)
	raw := slices.Concat(binary.AppendUvarint(nil, uint64(size+1)), []byte("\x00x"), bytes.Repeat([]byte("\xfe\x01\x00"), size/64))
	add("snappy.avro", "--max-block-size", avroFile(`"bytes"`, "snappy", append(raw, "CRC!"...)))
	add("chunk.snappy", "--max-block-size", append(binary.BigEndian.AppendUint32(nil, uint32(size+1)), withSize(raw)...))
	return bombs
}

// javaArrays returns a stream of Object[]s, each inside the last. If shared, each has the next one twice.
func javaArrays(depth int, shared bool) []byte {
	const class, sameClass, firstHandle = "\x72\x00\x13[Ljava.lang.Object;\x90\xce\x58\x9f\x10\x73\x29\x6c\x02\x00\x00\x78\x70", "\x71\x00\x7e\x00\x00", 0x7e0000
	length := "\x00\x00\x00\x01"
	if shared {
		length = "\x00\x00\x00\x02"
	}
	stream := []byte("\xac\xed\x00\x05\x75" + class + "\x00\x00\x00\x01" + strings.Repeat("\x75"+sameClass+length, depth) + "\x70")
	for inner := depth; shared && inner > 0; inner-- {
		if inner == depth {
			stream = append(stream, 0x70)
		} else {
			stream = binary.BigEndian.AppendUint32(append(stream, 0x71), uint32(firstHandle+2+inner))
		}
	}
	return stream
}

// shapeBombs are past the limits on nesting and on expansion.
func shapeBombs(t *testing.T, depth int) []bomb {
	const (
		mapInMap  = "\x00\x00\x00\x00\x01\x89\x87" // no classes and one entry: a NullWritable and a MapWritable
		chain     = `{"type":"record","name":"R","fields":[{"name":"next","type":["null","R"]}]}`
		manyNulls = `{"type":"array","items":"null"}`
	)
	objects := sequenceHeader(t, "BytesWritable", "none", nil)
	return []bomb{
		{"arrays.jsonl", "--max-depth", bytes.Repeat([]byte("["), depth)},
		{"objects.jsonl", "--max-depth", bytes.Repeat([]byte(`{"a":`), depth)},
		{"maps.seq", "--max-depth", oneValue(sequenceHeader(t, "MapWritable", "none", nil), bytes.Repeat([]byte(mapInMap), depth))},
		{"deep-objects", "--max-depth", oneValue(objects, withSize(javaArrays(depth, false)))},
		{"shared-objects", "--max-expansion", oneValue(objects, withSize(javaArrays(60, true)))},
		{"chain.avro", "--max-depth", avroFile(chain, "null", bytes.Repeat([]byte{2}, depth))},
		{"nulls.avro", "--max-expansion", avroFile(manyNulls, "null", append(binary.AppendVarint(nil, 1<<40), 0))},
	}
}

// Package parquet has the bombs of its format, which are made from its own structures.
func TestBombsAreRefusedInLittleMemory(t *testing.T) {
	const piece = 2 << 20
	limit, directory := 128<<20, t.TempDir()
	if *bombDirectory != "" {
		limit, directory = record.DefaultMaxRecordSize, *bombDirectory
	}
	copies := limit / piece * 3 / 2
	bombs := append(shapeBombs(t, 100_000), sizeBombs(t, "phrase", bytes.Repeat([]byte("one, two"), piece/8), copies)...)
	if *bombDirectory != "" {
		bombs = append(bombs, sizeBombs(t, "run", make([]byte, piece), copies)...)
	}
	for _, b := range bombs {
		path := filepath.Join(directory, b.name)
		if err := os.WriteFile(path, b.data, 0o666); err != nil {
			t.Fatal(err)
		}
		if *bombDirectory != "" {
			continue
		}
		t.Run(b.name, func(t *testing.T) {
			var status int
			var stderr string
			cost := testkit.Allocated(func() {
				status, _, stderr = run(t, nil, "verify", "--max-record-size", strconv.Itoa(limit), "--max-block-size", strconv.Itoa(limit), path)
			})
			if status != 1 || !strings.Contains(stderr, b.flag) || cost > uint64(limit/4*3) {
				t.Errorf("status %d at a cost of %d MB: %s", status, cost>>20, stderr)
			}
		})
	}
}
