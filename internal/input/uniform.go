package input

import (
	"context"
	"reflect"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Uniform reads the files' headers, and reports whether all declare the same schema.
func (p *Plan) Uniform(ctx context.Context) bool {
	var differs atomic.Bool
	var headers errgroup.Group
	headers.SetLimit(headerReads)
	for _, f := range p.Files {
		if f == p.First || differs.Load() {
			continue
		}
		headers.Go(func() error {
			_, header, err := f.Describe(ctx)
			if err != nil || header != nil && !reflect.DeepEqual(header.Schema, p.Header().Schema) {
				differs.Store(true) // reading the file will report any fault, in its turn
			}
			return nil
		})
	}
	return headers.Wait() == nil && !differs.Load()
}
