package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/hfmt/hfmt/internal/testbed"
)

// clusterCopies is how many times over the cluster reads the logs: enough that starting Spark is the smaller part.
const clusterCopies = 40

var sparkOnLoopback = words("--conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 --conf spark.driver.bindAddress=127.0.0.1")

// clusterRows need the test bed's servers.
func clusterRows() []row {
	snappy := logs.as("block-snappy")
	return []row{
		{name: "cat from HDFS", goal: 5, input: snappy, server: "hdfs", stage: putOnHDFS, hfmt: words("cat IN"), peer: fsText},
		{
			name: "submit to Parquet", goal: 2, input: snappy, server: "spark", stage: linkCopies, once: true, peer: sparkSubmit,
			hfmt: slices.Concat(words("submit --master MASTER"), sparkOnLoopback, words("convert IN OUT --to parquet")),
		},
	}
}

func putOnHDFS(ctx context.Context, in, _ string) (string, error) {
	url := os.Getenv("HFMT_TEST_HDFS") + "/" + filepath.Base(in)
	_, err := testbed.Output(fsShell(ctx, "-put", in, url))
	return url, err
}

func linkCopies(_ context.Context, in, dir string) (string, error) {
	dir = filepath.Join(dir, "copies")
	err := os.Mkdir(dir, 0o755)
	for i := 0; i < clusterCopies && err == nil; i++ {
		err = os.Symlink(in, filepath.Join(dir, fmt.Sprintf("part-%05d", i)))
	}
	return dir, err
}

// sparkSubmit is Spark's own job on the cluster, timed as hfmt is: once, from start to end.
var sparkSubmit = peer{"Spark", func(ctx context.Context, b *bench, in, out string) (time.Duration, digest, error) {
	jar := filepath.Join(b.outputs, "peer.jar")
	if _, err := testbed.Output(exec.CommandContext(ctx, jdkTool("jar"), "cf", jar, "-C", b.classes(), ".")); err != nil {
		return 0, 0, err
	}
	args := slices.Concat([]string{"--master", os.Getenv("HFMT_TEST_SPARK_MASTER")}, sparkOnLoopback,
		words("--driver-java-options -Druns=1 --class Peer"), []string{jar, "table", in, out, "sequencefile", "parquet"})
	used, err := runProcess(exec.CommandContext(ctx, filepath.Join(os.Getenv("SPARK_HOME"), "bin", "spark-submit"), args...), out, true)
	return used.wall, 0, err
}}
