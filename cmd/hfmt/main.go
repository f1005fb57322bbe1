// Command hfmt reads, writes and converts the file formats of Hadoop and Spark.
package main

import (
	"os"
	_ "time/tzdata" // pickles name time zones, and not every system has their rules

	"github.com/hfmt/hfmt/internal/cli"
)

func main() { os.Exit(cli.Main()) }
