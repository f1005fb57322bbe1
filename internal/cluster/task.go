// Package cluster runs a conversion on a Spark cluster. hfmt plans the work, does
// all that concerns records, and commits; Spark schedules, retries and moves bytes.
//
// A job is a chain of legs with an exchange between each two. The coordinator asks
// the driver, driver.py, to run one round of tasks at a time. Each task is this
// same program, which reads a description and shuffled blocks from stdin, and
// writes blocks and a report to stdout.
package cluster

import (
	"bytes"
	"encoding/gob"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/internal/transform"
	"github.com/hfmt/hfmt/record"
)

// action is what a round's tasks do with their leg's records.
type action uint8

const (
	sample action = iota // find keys to cut the next exchange at
	send                 // feed the next exchange
	count
	survey
	write
)

// round is what all tasks of a round are told.
type round struct {
	Version         string
	Read            input.Options
	IgnoreChecksums bool
	Inputs          input.Whole
	Steps           []transform.Step
	Running         transform.Options

	Leg      int
	Received shuffle.Sent // by the exchange before the leg
	Action   action

	Samples int             // for sample: how many keys to give
	Route   shuffle.Routing // for send
	Output  output.Shared   // for survey and write
}

// assignment is what one task of the first leg reads and, if it is also the last, writes.
type assignment struct {
	Share input.Share
	First int
	// Run says to write one part, of Take records after the first Skip.
	Run        bool
	Skip, Take int64
}

// report is a task's result.
type report struct {
	Samples []sampled
	Sent    shuffle.Sent
	Count   int64
	Survey  output.Findings
	Parts   []storage.Part
}

// sampled is a key that stands for Weight bytes of entries.
type sampled struct {
	Key    []byte
	Weight int64
}

// leg is steps that need no exchange, and the exchange that follows unless they are the last.
type leg struct {
	narrow   func(*engine.Source) *engine.Source
	exchange *shuffle.Op
}

func (r *round) legs() ([]leg, error) {
	stages, err := transform.Plan(r.Steps, r.Running)
	var legs []leg
	for _, stage := range stages {
		if stage.Shuffle == nil {
			return append(legs, leg{narrow: stage.Narrow}), nil
		}
		narrow := stage.Narrow
		for _, op := range stage.Shuffle.Exchanges() {
			legs = append(legs, leg{narrow, &op})
			narrow = func(src *engine.Source) *engine.Source { return src }
		}
	}
	return nil, err
}

// Descriptions travel as gob, which unlike JSON keeps names and separators that are not UTF-8.
func encode[T any](v *T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(v)
	return data.Bytes(), err
}

func decode[T any](data []byte) (v T, err error) {
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&v); err != nil {
		return v, record.Errorf(record.ErrUnsupported, "the worker is not the same build of hfmt as this one (%v); name that with --worker-binary", err)
	}
	return v, nil
}
