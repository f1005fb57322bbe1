package engine

import (
	"sync"

	"github.com/hfmt/hfmt/record"
)

// stageSet gives pieces with the same earlier steps the same stage, so that they share Steps.
type stageSet struct {
	mu     sync.Mutex
	stages map[*stage]*stage
}

func (s *stageSet) after(before *stage, newStep func() Step) *stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stages == nil {
		s.stages = map[*stage]*stage{}
	}
	if s.stages[before] == nil {
		s.stages[before] = &stage{newStep, before}
	}
	return s.stages[before]
}

// steps holds one goroutine's Step for each stage.
type steps map[*stage]Step

// apply runs b through every step up to last. The records before a fault go
// on through the later steps, where a fault is an earlier one still.
func (s steps) apply(last *stage, b *record.Batch) (*record.Batch, error) {
	if last == nil {
		return b, nil
	}
	b, err := s.apply(last.before, b)
	if b == nil {
		return nil, err
	}
	if s[last] == nil {
		s[last] = last.newStep()
	}
	b, earlier := s[last](b)
	if earlier != nil {
		return b, earlier
	}
	return b, err
}
