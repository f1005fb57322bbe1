// Command bench times hfmt beside Hadoop and Spark, on inputs that they write,
// checks that both gave the same records, and prints the ratios as a table.
//
//	go run ./internal/bench [-suite goals|wide|cluster|all] [-run REGEXP] [-scale N]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var b bench
	suite := flag.String("suite", "goals", "goals, wide, cluster or all")
	pattern := flag.String("run", "", "only the rows whose names match")
	chart := flag.String("chart", "", "also draw the rows that have goals in this SVG file")
	api := flag.String("api", "", "run the named row's Go program on IN OUT, as the benchmark itself does")
	flag.Float64Var(&b.scale, "scale", 1, "multiply the number of records")
	flag.BoolVar(&b.alone, "alone", false, "time hfmt only")
	flag.StringVar(&b.inputs, "inputs", filepath.Join(os.TempDir(), "hfmt-bench"), "where inputs are kept between runs")
	flag.StringVar(&b.outputs, "outputs", "/dev/shm", "a RAM disk for outputs")
	flag.Parse()
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	suites := map[string][]row{"goals": goalRows(), "wide": wideRows(), "cluster": clusterRows()}
	suites["all"] = slices.Concat(suites["goals"], suites["wide"], suites["cluster"])
	if i := slices.IndexFunc(suites["all"], func(r row) bool { return r.name == *api }); i >= 0 {
		return suites["all"][i].api(ctx, flag.Arg(0), flag.Arg(1))
	}
	rows := slices.DeleteFunc(suites[*suite], func(r row) bool { return !wanted.MatchString(r.name) })
	if len(rows) == 0 {
		return fmt.Errorf("no row of the suite %q matches %q", *suite, *pattern)
	}
	if err := b.setUp(ctx); err != nil {
		return err
	}
	defer os.RemoveAll(b.outputs)

	var results []result
	var failures []error
	fmt.Print(tableHead)
	for _, r := range rows {
		measured, err := b.measure(ctx, r)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
			fmt.Printf("| %s | failed |\n", r.name)
			continue
		}
		fmt.Println(measured)
		results = append(results, measured)
	}
	if *chart == "" || len(failures) > 0 {
		return errors.Join(failures...)
	}
	return os.WriteFile(*chart, drawChart(results), 0o644)
}
