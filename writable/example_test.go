package writable_test

import (
	"fmt"
	"log"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// A layout gives the fields of a class that only a Java program knows.
func Example() {
	class, err := writable.Lookup("com.example.Event", "id:vlong, name:text, tags:list<text>")
	if err != nil {
		log.Fatal(err)
	}
	var tree record.Tree
	ref, err := class.Decode(&tree, []byte("\x07\x05login\x00\x00\x00\x01\x03web"), record.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	event := tree.Value(ref)
	fmt.Printf("%s\n", writable.AppendString(nil, event))
	fmt.Println(event.Field("id").Int())
	// Output:
	// {id=7, name=login, tags=[web]}
	// 7
}

type Point struct{ X, Y int32 }

func (*Point) WritableClass() string { return "com.example.Point" }

func (p *Point) WriteFields(out *writable.Output) {
	out.Int32(p.X)
	out.Int32(p.Y)
}

func (p *Point) ReadFields(in *writable.Input) { p.X, p.Y = in.Int32(), in.Int32() }

func ExampleWritable() {
	codec, err := writable.NewCodec[Point](nil, record.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	data, _ := codec.Append(nil, Point{X: 1, Y: -1})
	fmt.Printf("%s: %x\n", codec.Class().Name(), data)
	fmt.Println(codec.Decode(data))
	// Output:
	// com.example.Point: 00000001ffffffff
	// {1 -1} <nil>
}
