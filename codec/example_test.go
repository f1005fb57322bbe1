package codec_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/hfmt/hfmt/codec"
)

func Example() {
	var file bytes.Buffer
	c := codec.ForPath("part-00000.snappy")
	w := c.NewWriter(&file, codec.WriterOptions{})
	fmt.Fprintln(w, "a line for Hadoop")
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, c.NewReader(&file, codec.ReaderOptions{})); err != nil {
		log.Fatal(err)
	}
	// Output: a line for Hadoop
}

func ExampleCodec_Decompress() {
	stored := codec.LZ4.Compress(nil, []byte("hello"))
	plain, err := codec.LZ4.Decompress(nil, stored, 1<<20)
	fmt.Println(string(plain), err)
	_, err = codec.LZ4.Decompress(nil, stored[:10], 1<<20)
	fmt.Println(err)
	// Output:
	// hello <nil>
	// the lz4 stream is truncated
}
