package record

import (
	"errors"
	"fmt"
	"strings"
)

// The causes that callers tell apart with errors.Is.
var (
	ErrCorrupt     = errors.New("corrupt data")
	ErrTruncated   = errors.New("truncated data")
	ErrLimit       = errors.New("limit exceeded")
	ErrUnsupported = errors.New("not supported")
	ErrLossy       = errors.New("value does not fit")
	ErrUsage       = errors.New("bad usage")
)

// NoOffset is the Offset of an [Error] that has no place in a file.
const NoOffset = -1

// Error locates a failure: "logs/part-00003: byte 81920: sync marker does not match header".
type Error struct {
	Path   string // empty for an unnamed stream
	Offset int64  // in the stored file; for compressed data, where its block starts
	Record int64  // counted from 1; 0 when the fault is not in one record
	Err    error
}

// Error gives the place, and then the cause.
func (e *Error) Error() string {
	var parts []string
	if e.Path != "" {
		parts = append(parts, e.Path)
	}
	if e.Offset != NoOffset {
		parts = append(parts, fmt.Sprintf("byte %d", e.Offset))
	}
	if e.Record > 0 {
		parts = append(parts, fmt.Sprintf("record %d", e.Record))
	}
	return strings.Join(append(parts, e.Err.Error()), ": ")
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Locate gives err a path and an offset, keeping whichever of them it already has.
func Locate(path string, offset int64, err error) error {
	if err == nil {
		return nil
	}
	inner, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{Path: path, Offset: offset, Err: err}
	}
	if inner.Path == "" {
		inner.Path = path
	}
	if inner.Offset == NoOffset {
		inner.Offset = offset
	}
	return err
}

// Errorf formats an error that matches cause under errors.Is without repeating its words.
func Errorf(cause error, format string, args ...any) error {
	return &causedError{cause: cause, err: fmt.Errorf(format, args...)}
}

type causedError struct{ cause, err error }

func (e *causedError) Error() string   { return e.err.Error() }
func (e *causedError) Unwrap() []error { return []error{e.cause, e.err} }

// InField says that err is about the named field. Calls from the inside out build a path, as in "address.zip".
func InField(name string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{name + "." + inner.path, inner.err}
	}
	return &fieldError{name, err}
}

type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string { return fmt.Sprintf("field %.200q: %v", e.path, e.err) }
func (e *fieldError) Unwrap() error { return e.err }
