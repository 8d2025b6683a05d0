// Package problem carries errors and warnings, worded for the user, from where
// they arise to the handlers that turn them into diagnostics.
package problem

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Problem is one error or warning.
type Problem struct {
	// Summary is a short heading. Terraform groups warnings by it.
	Summary string
	// Detail names the object and the field, and says how to fix the problem.
	Detail string
	// Attribute is the path of the argument at fault, such as manifest.spec.ports[0], if there is one.
	Attribute string
	cause     error
}

// New returns a problem whose detail is formatted as by fmt.Errorf, so %w keeps a cause.
func New(summary, format string, args ...any) *Problem {
	detail := fmt.Errorf(format, args...)
	return &Problem{Summary: summary, Detail: detail.Error(), cause: detail}
}

// At returns the problem with that attribute.
func (p *Problem) At(attribute string) *Problem {
	located := *p
	located.Attribute = attribute
	return &located
}

// Because returns the problem with a cause that callers can test for and that the user does not see.
func (p *Problem) Because(cause error) *Problem {
	caused := *p
	caused.cause = cause
	return &caused
}

func (p *Problem) Error() string { return p.Detail }

func (p *Problem) Unwrap() error { return p.cause }

// Typed is an error that carries its facts, so that callers decide from those. It is worded when it is shown.
type Typed interface {
	error
	Problem() *Problem
}

// List splits an error, joined or not, into its problems.
func List(err error) []*Problem {
	var all []*Problem
	for _, part := range Split(err) {
		all = append(all, toProblem(part))
	}
	return all
}

func toProblem(err error) *Problem {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		// Use the outermost error that has a wording, whichever of the two types it has. errors.As looks for only one
		// type at a time.
		switch cause := cause.(type) { //nolint:errorlint // The loop unwraps.
		case Typed:
			return cause.Problem()
		case *Problem:
			return cause
		}
	}
	if known, ok := errors.AsType[*Problem](err); ok {
		return known
	}
	return New("The operation failed", "%w", err)
}

// Split returns the errors that are joined in one, at any depth.
func Split(err error) []error {
	if err == nil {
		return nil
	}
	parts := unwrapJoined(err)
	if parts == nil {
		return []error{err}
	}
	var all []error
	for _, part := range parts {
		all = append(all, Split(part)...)
	}
	return all
}

// unwrapJoined returns the parts of an errors.Join, or nil for any other error. An error with several %w verbs has the
// same Unwrap method, but is a single error.
func unwrapJoined(err error) []error {
	several, ok := err.(interface{ Unwrap() []error })
	if !ok || err.Error() != fmt.Sprint(errors.Join(several.Unwrap()...)) {
		return nil
	}
	return several.Unwrap()
}

// Warnings gathers what Warn reports during one operation.
type Warnings struct {
	mu   sync.Mutex
	list []*Problem
}

type warningsKey struct{}

// Collect returns a context whose warnings go to the returned collection.
func Collect(ctx context.Context) (context.Context, *Warnings) {
	warnings := &Warnings{}
	return context.WithValue(ctx, warningsKey{}, warnings), warnings
}

// Warn reports a warning, once however often it is repeated. Without Collect it does nothing.
func Warn(ctx context.Context, warning *Problem) {
	w, ok := ctx.Value(warningsKey{}).(*Warnings)
	if !ok {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.ContainsFunc(w.list, func(p *Problem) bool { return p.Detail == warning.Detail }) {
		w.list = append(w.list, warning)
	}
}

// List returns the warnings so far.
func (w *Warnings) List() []*Problem {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.list)
}
