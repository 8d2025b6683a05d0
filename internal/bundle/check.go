package bundle

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
)

// Check tries the objects that an apply would send, and warns of each that it would recreate.
func Check(ctx context.Context, c *session.Cluster, spec Spec, prior State) error {
	r := newRun(c, spec, prior)
	return r.checkEach(ctx, r.check)
}

// CheckReplacement tries the objects of a bundle that is created once the old one has been deleted.
func CheckReplacement(ctx context.Context, c *session.Cluster, spec Spec, old State) error {
	r := newRun(c, spec, old)
	return r.checkEach(ctx, func(ctx context.Context, document Document) error {
		if member, ok := r.member(document); ok && r.deletion(member, lifecycle.Replaced).Deletes() {
			return lifecycle.CheckSuccessor(ctx, c, r.specFor(document.Manifest), member.Record)
		}
		return lifecycle.CheckCreate(ctx, c, r.specFor(document.Manifest))
	})
}

// checkEach goes by stage, which lets the later objects know which namespaces and kinds are on their way.
func (r *run) checkEach(ctx context.Context, check func(context.Context, Document) error) error {
	if err := r.checkPlaced(); err != nil {
		return err
	}
	var faults []error
	for _, stage := range documentStages(r.Documents) {
		err := each(ctx, width, stage, func(d Document) error { return check(ctx, d) })
		if errors.Is(err, cluster.ErrNoAccess) || ctx.Err() != nil {
			return err
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (r *run) check(ctx context.Context, document Document) error {
	spec := r.specFor(document.Manifest)
	member, exists := r.member(document)
	switch {
	case !exists:
		return lifecycle.CheckCreate(ctx, r.cluster, spec)
	case !r.needsSending(document):
		lifecycle.WarnOfDroppedFields(ctx, r.cluster, document.Manifest)
		return nil
	}
	lifecycle.WarnOfDrift(ctx, spec, lifecycle.Prior{Record: member.Record, Moved: r.Moved})
	replace, err := lifecycle.CheckUpdate(ctx, r.cluster, spec, *member.prior(r.Spec), r.mayRecreate())
	if replace {
		_, err = lifecycle.PlanDelete(ctx, r.cluster, r.deletion(member, lifecycle.Replaced))
	}
	return err
}

func (r *run) mayRecreate() bool { return !r.Unchecked && r.Policy != lifecycle.Keep }
