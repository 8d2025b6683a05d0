package object

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Edit is a change to some fields of an object that is somebody else's. It goes as a merge patch
// for the version that was read, so it never creates the object, and removes only what it is told to.
type Edit struct {
	Spec
	// Prior is nil the first time.
	Prior *Prior
	// Change returns the object as it shall be. It is called again if the object changes meanwhile.
	Change func(Draft) (map[string]any, error)
	// Verify, if set, sees the answer to a dry run first, and can stop the edit.
	Verify func(Draft, map[string]any) error
}

// Draft is what an edit starts from.
type Draft struct {
	Ref    cluster.Ref
	Live   map[string]any
	Schema *openapi.Schema
	// Body is what the manifest asks for, and Before the same for the prior one as it was applied.
	Body, Before map[string]any
}

const editVerb = "patched"

// Run makes the edit.
func (e Edit) Run(ctx context.Context, c Cluster) (*Result, error) {
	if err := checkSameObject(e.Manifest, e.Prior); err != nil {
		return nil, err
	}
	e.Partial = true
	in := newIntent(e.Spec, e.Prior)
	return retry(ctx, c, in, func(again bool) (*Result, error) {
		r, in, err := openFresh(ctx, c, in, again)
		in.warnOfText(ctx)
		if err == nil && len(in.faults()) > 0 {
			err = in.findingsProblem()
		}
		var (
			live   map[string]any
			result *Result
		)
		if err == nil {
			live, err = findTarget(ctx, r)
		}
		if err == nil {
			result, err = e.send(ctx, r, in, live)
		}
		return result, in.subject(r).explain(err, editVerb)
	})
}

// Undo makes an edit that takes something back, and so needs a Prior. The result is nil if the object is gone.
func (e Edit) Undo(ctx context.Context, c Cluster) (*Result, error) {
	e.Partial = true
	in := newIntent(e.Spec, e.Prior)
	return retry(ctx, c, in, func(bool) (*Result, error) {
		r, live, err := locate(ctx, c, in, wholeObject)
		var (
			schema *openapi.Schema
			result *Result
		)
		if live != nil {
			schema, err = c.Schema(ctx, r.handle.Resource)
		}
		if live != nil && err == nil {
			result, err = e.send(ctx, r, in.withSchema(r.handle.Ref, schema), live)
		}
		return result, in.subject(r).explain(err, editVerb)
	})
}

// Check tries the edit as DryRunUpdate does an apply.
func (e Edit) Check(ctx context.Context, c Cluster) error {
	e.Partial = true
	r, in, fit, err := openForCheck(ctx, c, newIntent(e.Spec, e.Prior))
	if !fit || !in.IsKnown() {
		return Report(ctx, err)
	}
	live, err := findTarget(ctx, r)
	if err == nil {
		_, err = e.dryRun(ctx, r, in, live)
	}
	isComing := c.Expects(kinds.Namespace, in.ref.Namespace) || c.Expects(in.kind(), in.ref.Name)
	if errors.Is(err, errNotYet) && isComing {
		return nil
	}
	return Report(ctx, judge(c, in.subject(r), err, editVerb))
}

func findTarget(ctx context.Context, r remote) (map[string]any, error) {
	live, err := r.get(ctx)
	switch {
	case err != nil:
		return nil, err
	case live == nil:
		return nil, problem.New("The object does not exist", "%s cannot be patched, because it does not exist. "+
			"Check its name. If something else is yet to make it, add depends_on for that or for a kubernetes_wait.", r.handle.Ref).Because(errNotYet)
	case isTerminating(live):
		return nil, problem.New("The object is still being deleted", "%s cannot be patched, because it is being deleted.%s "+
			"Apply again once its owner has recreated it.", r.handle.Ref, describeFinalizers(live)).Because(errNotYet)
	}
	return live, nil
}

func (in intent) draft(live map[string]any) Draft {
	draft := Draft{Ref: in.ref, Live: live, Schema: in.schema, Body: payload.Object(withLiveValues(withoutName(in.body), live, in.schema))}
	if in.prior != nil {
		draft.Before = withoutName(in.bodyOf(in.prior.Applied()))
	}
	return draft
}

// dryRun makes the edit as a dry run, and returns the object as it shall be.
func (e Edit) dryRun(ctx context.Context, r remote, in intent, live map[string]any) (map[string]any, error) {
	wanted, err := e.Change(in.draft(live))
	if err != nil {
		return nil, err
	}
	if err := in.guardEdit(ctx, live, wanted); err != nil {
		return nil, err
	}
	answer, err := r.rewrite(ctx, live, wanted, cluster.Write{Manager: in.manager(), DryRun: true})
	if apierror.Is(err, apierror.NoDryRun) {
		return wanted, nil
	}
	if err == nil && e.Verify != nil {
		err = e.Verify(in.draft(live), answer)
	}
	return wanted, err
}

func (e Edit) send(ctx context.Context, r remote, in intent, live map[string]any) (_ *Result, err error) {
	var wanted map[string]any
	if e.Verify != nil {
		wanted, err = e.dryRun(ctx, r, in, live)
	} else {
		wanted, err = e.Change(in.draft(live))
	}
	if err == nil {
		err = in.guardEdit(ctx, live, wanted)
	}
	if err != nil {
		return nil, err
	}
	answer, err := r.rewrite(ctx, live, wanted, cluster.Write{Manager: in.manager()})
	if err != nil {
		return nil, err
	}
	record := Record{Manager: in.manager(), Baseline: morph.NewBaseline(in.body, answer, in.schema)}
	return newResult(r, in, answer, record), nil
}

func (in intent) guardEdit(ctx context.Context, live, wanted map[string]any) error {
	if in.Guard == nil {
		return nil
	}
	return in.Guard(ctx, Preview{Ref: in.ref, Schema: in.schema, Live: live, Manager: in.manager(), Partial: true, After: func() map[string]any { return wanted }})
}
