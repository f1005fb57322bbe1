package query_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/dataset/query"
)

// The struct gives the lines of a text file their columns, and the table its schema.
func Example() {
	type Employee struct {
		Name string `hfmt:"name"`
		Sex  string `hfmt:"sex"`
		Age  int32  `hfmt:"age"`
	}
	staff := dataset.Read[Employee]("text", "../../testdata/sql/staff.txt", &dataset.ReadOptions{Separator: " "})
	older := query.Select[Employee]("select * from staff where age > :age", query.Table("staff", staff), query.Param("age", 16))
	found, err := older.Collect(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found)
	// Output: [{陈小云 女 17} {Bo 男 41}]
}

func ExampleSelect() {
	words := dataset.Parallelize([]string{"fig", "plum", "fig"}, 1)
	counts := query.Select[dataset.Pair[string, int]]("select value, count(*) from words group by value", query.Table("words", words))
	found, err := counts.Collect(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found)
	// Output: [{fig 2} {plum 1}]
}
