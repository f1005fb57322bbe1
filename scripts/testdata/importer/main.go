// Command importer uses hfmt from another module: it counts a SequenceFile's records, and saves them as Parquet.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/sequencefile"
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, src, dst string) error {
	r, err := sequencefile.Open(src)
	if err != nil {
		return err
	}
	defer r.Close()
	records := 0
	for range sequencefile.Pairs[string, int32](r) {
		records++
	}
	if err := r.Err(); err != nil {
		return err
	}
	if err := dataset.SequenceFile[string, int32](src, nil).Save(ctx, "parquet", dst, nil); err != nil {
		return err
	}
	saved, err := dataset.Read[dataset.Pair[string, int32]]("parquet", dst, nil).Count(ctx)
	fmt.Printf("%d records; %d saved\n", records, saved)
	return err
}
