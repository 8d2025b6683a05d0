package check

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// applying returns the checker for an apply.
func applying(c *session.Cluster, request change.Request) *checker {
	k := &checker{Request: request, cluster: c}
	if c != nil {
		k.protected = c.Protected
	}
	return k
}

// BeforeApply builds a request's steps, and refuses them before anything is written if they would lose what they may not.
// The plan may have been made without the cluster, or before the content was known. It returns the completed request too.
func BeforeApply(ctx context.Context, c *session.Cluster, request change.Request) (change.Request, change.Set, error) {
	k := applying(c, request.WithUnfinishedID())
	k.Namespace = c.Namespace
	set, err := k.checkBeforeApply(ctx)
	return k.Request, set, k.worded(err)
}

func (k *checker) checkBeforeApply(ctx context.Context) (change.Set, error) {
	if k.Operation == change.MakeWay && k.Note.Refused && k.Single && !k.KeepsName() && k.Policy != change.Keep {
		return change.Set{}, problem.New("The replacement would be refused", "%s was not deleted, because the plan found that the server refuses "+
			"the object that is to replace it. Correct what the plan's warning says, and apply again.", k.Recorded.Records()[0].Ref)
	}
	k.prefetchPVCs(ctx)
	if err := k.prepare(ctx); err != nil {
		return change.Set{}, err
	}
	set := change.Build(k.Request)

	// The plan has said what there is to say.
	quiet, _ := problem.Collect(ctx)
	_, err := k.checkRemovals(quiet, set)
	err = errors.Join(err, k.refusePlaceholders(set), k.refuseAdopted(set), k.refuseUnplanned(set), k.checkHookDeletes(quiet, set))
	if err == nil && k.Operation == change.Replace && len(set.Leading()) > 0 {
		_, err = k.checkWrites(quiet, set, session.FirstPlan)
	}
	if err == nil {
		err = errors.Join(k.checkNamesAreFree(quiet, set), k.checkAllOrphanedPods(quiet, set))
	}
	return set, err
}

func (k *checker) prepare(ctx context.Context) error {
	isUninstall := k.Operation == change.Destroy || (k.Operation == change.Apply && k.Action == change.Uninstall)
	runsHooks := (isUninstall && k.HasDeleteHooks()) || (k.Operation == change.Apply && k.Action == change.Upgrade)
	mustReread := runsHooks || slices.ContainsFunc(k.Recorded.Records(), k.SuccessorMayAdopt)
	if err := k.checkCluster(ctx, mustReread); err != nil || k.Operation == change.MakeWay {
		return err
	}
	if isUninstall {
		k.warnOfSkippedDeleteHooks(ctx)
		return nil
	}
	if err := k.complete(ctx); err != nil {
		return err
	}
	return k.CheckPlaced()
}

// checkNamesAreFree refuses a new object whose name is taken, before any hook has run.
// Otherwise a forgotten adopt = true would run the install hooks against a live release. A Helm release must not record a stranger's object either.
func (k *checker) checkNamesAreFree(ctx context.Context, set change.Set) error {
	preHooks, _ := k.HookRuns(k.Action)
	if len(preHooks) == 0 && !k.IsRelease() {
		return nil
	}
	creates := set.Steps(func(verb change.Verb) bool { return verb == change.Create })
	return parallel.Each(ctx, k.cluster.Width, creates, func(step change.Step) error {
		if step.Key != "" {
			return nil
		}
		existing, err := k.look(ctx, step.Object)
		if existing == nil || existing.Record.HandedOff() || existing.Record.Terminating {
			return err
		}
		spec := k.SpecFor(step.Object)
		spec.Guard = k.guardFor(step.Deletion)
		verdict := object.DryRunUpdate(ctx, k.cluster, spec, nil).Verdict
		if _, losesData := errors.AsType[*DataLossError](verdict); spec.AdoptionID != "" && !losesData {
			// The hooks may yet make the adoption valid.
			return nil
		}
		return verdict
	})
}

// Permit is leave to delete one object. Only [PermitDelete] makes one.
type Permit struct {
	policy change.Policy
	// keepsPVCs says that the dependents are orphaned only for the sake of the PVCs among them.
	keepsPVCs bool
}

// Policy returns how the object is to be deleted.
func (p Permit) Policy() change.Policy { return p.policy }

// OrphansToKeepPVCs reports whether the dependents stay although the resource's own policy would delete them.
func (p Permit) OrphansToKeepPVCs() bool { return p.keepsPVCs }

// PermitDelete checks a delete against the cluster as it is now. The deletion must have been brought up to date with the live object.
// The permit is nil if the object is to stay.
func PermitDelete(ctx context.Context, c *session.Cluster, request change.Request, d change.Deletion) (*Permit, error) {
	reason := d.SkipReason()
	if reason == "" && c.IsAdopting(d.Record.Ref) {
		reason = "another resource adopts it"
	}
	if reason != "" {
		problem.Warn(ctx, problem.New("The object was left in the cluster", "%s was not deleted, because %s.", d.Record.Ref, reason))
		return nil, nil
	}
	k := applying(c, request)
	deletes, err := k.inspectAll(ctx, []change.Deletion{d})
	if err != nil {
		return nil, k.worded(err)
	}
	if deletes[0].orphansToKeepPVCs() {
		return &Permit{policy: change.Orphan, keepsPVCs: true}, nil
	}
	return &Permit{policy: d.Policy}, nil
}
