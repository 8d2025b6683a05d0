package lifecycle

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Await waits for the object, and brings Live up to date even if the wait fails.
func (r *Result) Await(ctx context.Context, spec *wait.Spec) error {
	plain := Hiding(r.operation.Sensitive)
	last, err := spec.For(ctx, r.Handle, wait.Options{
		UID:     r.Record.UID,
		Written: r.answer,
		Hidden: func(object map[string]any, path morph.Path) bool {
			return plain.Hidden(object, path) || r.Record.isWriteOnly(object, path)
		},
		Redact: func(object map[string]any, text string) string { return plain.Redact(object, r.operation.redact(text)) },
	})
	r.answer = nil
	if cluster.Meta(last, "uid") == r.Record.UID && last != nil {
		r.Live = r.Record.Visible(last)
	}
	return err
}

// Later returns the result for a wait that does not follow the apply at once, and so must read the object anew.
func (r Result) Later() *Result {
	r.answer = nil
	return &r
}

// Hiding returns the options that keep an object's hidden values out of a wait's messages.
func Hiding(sensitive []morph.Path) wait.Options {
	return wait.Options{
		Hidden: func(object map[string]any, path morph.Path) (holds bool) {
			morph.NewMask(object, sensitive).Replace(path.Get(object), path, func(morph.Path, any) any {
				holds = true
				return nil
			})
			return holds
		},
		Redact: func(object map[string]any, text string) string {
			return scrub(text, hiddenLeaves(nil, object, morph.NewMask(object, sensitive)))
		},
	}
}
