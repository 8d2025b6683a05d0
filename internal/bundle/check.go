package bundle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Check tries the objects that an apply would send, and warns of each that it would recreate.
// Replacing says which existing objects are deleted before that apply.
func Check(ctx context.Context, client *cluster.Client, spec Spec, prior State, replacing func(cluster.Ref) bool) error {
	r := newRun(client, spec, prior)
	if err := r.checkPlaced(); err != nil {
		return err
	}
	var faults []error
	// Going by stage lets the later objects know which namespaces and kinds are on their way.
	for _, stage := range documentStages(spec.Documents) {
		stage = slices.DeleteFunc(stage, func(d Document) bool { return !r.needsSending(d) })
		err := each(ctx, width, stage, func(d Document) error { return r.check(ctx, d, replacing) })
		if errors.Is(err, cluster.ErrNoAccess) || ctx.Err() != nil {
			return err
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (r *run) check(ctx context.Context, document Document, replacing func(cluster.Ref) bool) error {
	plan := lifecycle.Plan{Replacing: replacing, MayReplace: r.mayRecreate()}
	if member, ok := r.member(document); ok {
		plan.Prior = member.prior(r.Moved)
		lifecycle.WarnOfDrift(ctx, document.Manifest, lifecycle.Prior{Record: member.Record})
	}
	spec := r.specFor(document.Manifest)
	replace, err := lifecycle.Check(ctx, r.client, spec, plan)
	if replace {
		// What could not be created again must not be deleted.
		spec.Owner = ""
		_, err = lifecycle.Check(ctx, r.client, spec, lifecycle.Plan{Replacing: func(cluster.Ref) bool { return true }})
	}
	return err
}

func (r *run) mayRecreate() bool { return !r.Unchecked && r.Policy != lifecycle.Keep }

// WarnOfLoss warns of the namespaces and CRDs among the members that the documents no longer have. A destroy has no documents.
func (s State) WarnOfLoss(ctx context.Context, documents []Document) {
	leaving := s.leaving(s.pair(documents, ""))
	var lines []string
	for _, key := range leaving.keys() {
		switch ref := leaving[key].Record.Ref; ref.GroupKind() {
		case kinds.Namespace:
			lines = append(lines, "  "+ref.String()+", with everything in it")
		case kinds.CRD:
			lines = append(lines, "  "+ref.String()+", with every object of its kind")
		}
	}
	if len(lines) > 0 {
		problem.Warn(ctx, problem.New("Objects outside the bundle will be deleted too", "This plan deletes:\n\n%s\n\n"+
			"To keep them, move them to another resource with adopt = true, or apply deletion_policy = \"keep\" first.", strings.Join(lines, "\n")))
	}
}
