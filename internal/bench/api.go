package main

import "context"

// apiJobs are the rows' jobs as a Go program would write them.
var apiJobs = map[string]func(ctx context.Context, in, out string) error{}
