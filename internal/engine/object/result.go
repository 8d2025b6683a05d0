package object

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Result is an object as an operation found or left it.
type Result struct {
	Schema *openapi.Schema
	// Live lacks the write-only values. It is nil if the outcome of a create is unknown.
	Live   map[string]any
	Record Record
	// Adopted says that the object existed, and has just been marked as ours.
	Adopted bool
	// Inherited says that an earlier run had left the object for this create.
	Inherited bool
	// Overwritten is the earlier manifest with the values that had been edited by hand before the write. It is nil if there were none.
	// It has hidden values, and is never stored.
	Overwritten map[string]any

	remote     remote
	visibility morph.Visibility
	// answer is the server's to the apply, whole, for as long as it is the latest word on the object.
	answer  map[string]any
	rollout rollout
	isNew   bool
}

func newResult(r remote, in intent, live map[string]any, record Record) *Result {
	return &Result{Schema: in.schema, Live: record.Visible(live), Record: record.withLiveState(r.handle, live), remote: r, visibility: in.Visibility().AsIn(in.Manifest)}
}

// Await waits for the object, and brings Live up to date even if the wait fails.
func (r *Result) Await(ctx context.Context, spec *wait.Spec) error {
	plain := Hiding(func(map[string]any) morph.Visibility { return r.visibility })
	uid := payload.Meta(r.Live, "uid")
	last, err := spec.For(ctx, r.remote.handle, wait.Options{
		UID:            uid,
		InitialObject:  r.answer,
		OutdatedStatus: r.rollout.outdatedStatus,
		IsUndone:       r.rollout.isUndoneIn,
		Hidden: func(object map[string]any, path morph.Path) bool {
			return plain.Hidden(object, path) || r.Record.isWriteOnly(object, path)
		},
		Redact: func(object map[string]any, text string, names ...string) string {
			return plain.Redact(object, r.remote.redactor.Text(text, names...), names...)
		},
	})
	r.answer = nil
	if last != nil && payload.Meta(last, "uid") == uid {
		r.Live = r.Record.Visible(last)
	}
	return err
}

// Later returns the result for a wait that does not follow the apply at once, and so must read the object again.
func (r Result) Later() *Result {
	r.answer = nil
	return &r
}

// Hiding returns the options that keep an object's hidden values out of a wait's messages.
func Hiding(visibilityOf func(object map[string]any) morph.Visibility) wait.Options {
	return wait.Options{
		Hidden: func(object map[string]any, path morph.Path) (holds bool) {
			visibilityOf(object).Mask(object).Replace(path.Get(object), path, func(morph.Path, any) any {
				holds = true
				return nil
			})
			return holds
		},
		Redact: func(object map[string]any, text string, names ...string) string {
			redactor := apierror.NewRedactor(visibilityOf(object).Mask(object), nil, nil)
			redactor.Note(object)
			return redactor.Text(text, names...)
		},
	}
}
