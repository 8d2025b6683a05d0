package check

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// This file has what a plan says of restart_on_config_change, on_failure and the rules of a wait.

func (k *checker) announceRestarts(ctx context.Context, set change.Set) {
	var names []string
	for _, step := range set.Restarts() {
		names = append(names, step.Recorded.Record.Ref.String())
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("The "+k.Words().Resource+" will restart "+tally{others: names}.heading(),
			"These use a ConfigMap or a Secret whose data changes, and restart_on_config_change is set:\n\n%s", problem.IndentedInFull(names)))
	}
}

// announceRollback names what an update adds, since its rollback would delete that.
func (k *checker) announceRollback(ctx context.Context, set change.Set) {
	if !k.RollsBack || k.Operation != change.Apply || k.Policy == change.Keep {
		return
	}
	var names []string
	for _, step := range set.Steps(change.Verb.Writes) {
		if step.Verb == change.Create && !step.Object.Ref.GroupKind().HoldsData() {
			names = append(names, step.Object.Name())
		}
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("A failure would delete what this update adds: "+tally{others: names}.heading(),
			"If the update fails, its rollback deletes these again, other than those that hold data, are kept or existed before:\n\n%s", problem.IndentedInFull(names)))
	}
}

func (k *checker) warnOfUnusedRules(ctx context.Context) {
	for _, selector := range k.Wait.UnusedRules(k.Kinds()) {
		problem.Warn(ctx, problem.New("A rule applies to no object: "+selector.String(), "wait has a rule for %s, and %s has no object of that kind. "+
			"Check the spelling and the group, or remove the rule.", selector, k.Words().Source))
	}
}
