package cluster

import (
	"encoding/json"
	"errors"

	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Failure is a task's error, as it travels back through Spark.
type Failure struct {
	Message  string `json:"message"`
	Usage    bool   `json:"usage,omitempty"`
	Surprise bool   `json:"surprise,omitempty"`
}

// FailureOf describes a task's error.
func FailureOf(err error) *Failure {
	return &Failure{storage.Redact(err.Error()), errors.Is(err, record.ErrUsage), output.IsSurprise(err)}
}

// Error returns the task's message.
func (f *Failure) Error() string { return f.Message }

// Is keeps a task's bad usage apart from bad data.
func (f *Failure) Is(target error) bool { return f.Usage && target == record.ErrUsage }

// Line returns the failure as the driver looks for it, in a task's stderr and then in Spark's error.
func (f *Failure) Line() string {
	text, _ := json.Marshal(f) // it holds nothing that could fail
	return "hfmt-failure: " + string(text)
}
