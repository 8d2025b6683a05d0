package check

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// A chart's objects may come out otherwise in the apply than in the plan. This file keeps the apply from deleting more for that.

// announceUncertain names the objects whose fate the plan cannot tell, other than those that it deletes anyway.
func (k *checker) announceUncertain(ctx context.Context, removals []change.Step) {
	var deletes []inspected
	for _, key := range k.Uncertain {
		_, isRecorded := k.Recorded[key]
		if isRecorded && !slices.ContainsFunc(removals, func(step change.Step) bool { return step.Key == key }) {
			deletes = append(deletes, inspected{Deletion: k.DeletionOf(key, change.Pruned)})
		}
	}
	if t := tallyOf(deletes); !t.isEmpty() {
		problem.Warn(ctx, problem.New("The "+k.Words().Resource+" may delete up to "+t.heading(),
			"These objects depend on what the apply finds. One that turns out to be missing from %s will be deleted, and one whose immutable fields change "+
				"will be recreated. The apply stops before it loses data that allow_data_loss does not name.\n\n%s", k.Words().Source, t.list()))
	}
}

// refuseUnplanned refuses to delete an object that the plan has shown as staying.
func (k *checker) refuseUnplanned(set change.Set) error {
	var faults []error
	for _, step := range set.Removals() {
		if step.Verb == change.Delete && step.Deletion.Reason == change.Pruned && step.Deletion.Deletes() && slices.Contains(k.Unplanned, step.Key) {
			faults = append(faults, problem.New("The apply would delete more than its plan showed",
				"%s was removed from %s since the plan was made. Nothing was changed. Plan again.", step.Recorded.Record.Ref, k.Words().Source))
		}
	}
	return errors.Join(faults...)
}
