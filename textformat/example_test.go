package textformat_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

func Example() {
	r := textformat.NewReader(strings.NewReader("quince\t3\r\nfig\t12\r\n"), textformat.ReaderOptions{})
	for line, err := range r.All() {
		if err != nil {
			log.Fatal(err)
		}
		key, value := line.Cut("\t")
		fmt.Printf("at %d: %s=%s\n", line.Offset, key, value)
	}
	// Output:
	// at 0: quince=3
	// at 10: fig=12
}

func ExampleNewSplitReader() {
	file := strings.NewReader("ab\ncd\r\nef\n")
	for line, err := range textformat.NewSplitReader(file, 4, file.Size(), textformat.ReaderOptions{}).All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", line.Text)
	}
	// Output: ef
}

func ExampleWriter() {
	w := textformat.NewWriter(os.Stdout, textformat.WriterOptions{Separator: "="})
	if err := w.WriteLine([]byte("# stock")); err != nil {
		log.Fatal(err)
	}
	if err := w.WritePair([]byte("quince"), []byte("3")); err != nil {
		log.Fatal(err)
	}
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # stock
	// quince=3
}

func ExampleParseJSON() {
	var tree record.Tree
	ref, err := textformat.ParseJSON(&tree, []byte(`{"id": 123456789012345678901234567890, "price": 1.50}`), record.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	order := tree.Value(ref)
	text, err := textformat.AppendJSON(nil, order)
	fmt.Println(order.Field("price").Float(), string(text), err)
	// Output: 1.5 {"id":123456789012345678901234567890,"price":1.50} <nil>
}
