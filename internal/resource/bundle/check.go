package bundle

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Check tries the objects that an apply would send, and warns of each that it would recreate.
func Check(ctx context.Context, c *session.Cluster, spec Spec, prior State) error {
	prior, err := newRun(c, spec, prior).withSpentHooks(ctx)
	if errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	r := newRun(c, spec, prior)
	return r.checkEach(ctx, r.check)
}

// checkEach goes by stage, which lets the later objects know which namespaces and kinds are on their way.
func (r *run) checkEach(ctx context.Context, check func(context.Context, Document) error) error {
	if err := r.checkPlaced(); err != nil {
		return err
	}
	r.expectHooks()
	r.prefetch(ctx, r.Documents)
	var faults []error
	for _, stage := range documentStages(r.Documents) {
		err := each(ctx, r.cluster.Width, stage, func(d Document) error { return check(ctx, d) })
		if errors.Is(err, cluster.ErrNoAccess) || ctx.Err() != nil {
			return err
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (r *run) check(ctx context.Context, document Document) error {
	r.declare(ctx, document)
	spec := r.specFor(document)
	member, exists := r.member(document)
	switch {
	case !exists:
		return r.checkCreate(ctx, document)
	case !r.needsSending(document):
		object.WarnOfDroppedFields(ctx, r.cluster, document.Manifest)
		return nil
	}
	object.WarnOfDrift(ctx, spec, object.Prior{Record: member.Record, Moved: r.Moved})
	replace, err := object.CheckUpdate(ctx, r.cluster, spec, *member.prior(r.Spec), r.mayRecreate(member))
	if replace {
		_, err = object.PlanDelete(ctx, r.cluster, r.deletion(member, object.Replaced))
	} else {
		r.warnOfUntried(ctx, document, member)
	}
	return err
}

func (r *run) checkCreate(ctx context.Context, document Document) error {
	if _, found := r.predecessorOf(ctx, document); found {
		return nil
	}
	return object.CheckCreate(ctx, r.cluster, r.specFor(document))
}
