package record_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/hfmt/hfmt/record"
)

func Example() {
	var tree record.Tree
	fruit := tree.Begin(record.Struct, record.Row)
	tree.AddString(record.Plain, "name")
	tree.AddString(record.Plain, "quince")
	tree.AddString(record.Plain, "stock")
	tree.AddInt(record.Int32, 300)
	v := tree.Value(tree.End(fruit, 2))

	for name, value := range v.Entries() {
		fmt.Printf("%s is %s\n", name.Bytes(), value.Describe())
	}
	_, err := v.Field("stock").ToInt(8)
	fmt.Println(errors.Is(err, record.ErrLossy), err)
	// Output:
	// name is the string "quince"
	// stock is the integer 300
	// true the integer 300 does not fit in 8 bits
}

func ExampleParseColumns() {
	columns, err := record.ParseColumns("id long, tags array<string>")
	if err != nil {
		log.Fatal(err)
	}
	for _, column := range columns {
		fmt.Println(column.Name, column.Type)
	}
	// Output:
	// id bigint
	// tags array<string>
}
