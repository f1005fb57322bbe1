// Command hfmt reads, writes and converts the file formats of Hadoop and Spark.
package main

import (
	"os"

	"github.com/hfmt/hfmt/internal/cli"
)

func main() { os.Exit(cli.Main()) }
