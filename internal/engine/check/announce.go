package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// The CLI counts an update as "0 to destroy", whatever it deletes. This file has what a plan says instead.
// The CLI shows only one of the warnings that share a summary, so each summary names an object.

// announce says what the CLI's word on a resource that is one object does not: that the object stays, or that more is lost.
// Advice is how to keep the object's own data, or "" if the CLI shows all there is to say of that.
func (d inspected) announce(ctx context.Context, advice string) {
	ref := d.Record.Ref
	switch {
	case d.Policy == change.Keep:
	case d.SkipReason() != "":
		problem.Warn(ctx, problem.New("The object stays in the cluster: "+ref.String(), "%s will not be deleted, because %s.", ref, d.SkipReason()))
	case d.takesAlong() != "":
		problem.Warn(ctx, problem.New("More will be deleted with "+ref.String(), "%s", strings.TrimSpace("This plan deletes "+d.describe()+". "+advice)))
	case d.holdsData() && advice != "":
		problem.Warn(ctx, problem.New("Data may be lost with "+ref.String(), "This plan deletes %s and recreates it. The data in its volume may be deleted with it. %s", ref, advice))
	}
}

// tally is the deletes of one plan, sorted by what they mean.
type tally struct{ data, others, spared []string }

func tallyOf(deletes []inspected) tally {
	var t tally
	for _, d := range deletes {
		switch {
		case d.Policy == change.Keep:
		case d.SkipReason() != "":
			t.spared = append(t.spared, d.Record.Ref.String()+", because "+d.SkipReason())
		case d.holdsData():
			t.data = append(t.data, d.describe())
		default:
			t.others = append(t.others, d.describe())
		}
	}
	slices.Sort(t.data)
	slices.Sort(t.others)
	return t
}

func (t tally) isEmpty() bool { return len(t.data)+len(t.others) == 0 }

// heading counts the objects and names one.
func (t tally) heading() string {
	all := slices.Concat(t.data, t.others)
	first, _, _ := strings.Cut(all[0], ",")
	if len(all) == 1 {
		return "1 object, " + first
	}
	return fmt.Sprintf("%d objects, among them %s", len(all), first)
}

// list names every object, those that hold data first and each on a line of its own.
func (t tally) list() string {
	data, others := "These hold data:\n\n"+problem.IndentedInFull(t.data), strings.Join(t.others, ", ")+"."
	switch {
	case len(t.data) == 0:
		return others
	case len(t.others) == 0:
		return data
	}
	return data + "\n\nThe others are " + others
}

func (t tally) warnOfSpared(ctx context.Context) {
	if len(t.spared) > 0 {
		first, _, _ := strings.Cut(t.spared[0], ",")
		problem.Warn(ctx, problem.New("Objects stay in the cluster, among them "+first, "These will not be deleted:\n\n%s", problem.Indented(t.spared)))
	}
}

// announceRemovals names what a create or an update deletes.
func (k *checker) announceRemovals(ctx context.Context, deletes []inspected) {
	if k.Single {
		advice := "To keep it, undo the change."
		if !k.Note.Requested {
			advice = "If the resource is tainted and the object is sound, run `terraform untaint` with the resource's address instead."
		}
		for _, d := range deletes {
			d.announce(ctx, advice)
		}
		return
	}

	// The CLI shows the replacement of the others.
	t := tallyOf(slices.DeleteFunc(slices.Clone(deletes), func(d inspected) bool { return d.Reason != change.Pruned }))
	t.warnOfSpared(ctx)
	words := k.Words()
	keepAdvice := fmt.Sprintf("To leave objects in the cluster as they leave the %s, %s.", words.Resource, words.KeepDropped)
	switch {
	case t.isEmpty():
	case k.MustReplace:
		problem.Warn(ctx, problem.New("The old "+words.Resource+" is uninstalled first, which deletes "+t.heading(),
			"The %s gets another name or namespace.\n\n%s\n\n%s", words.Resource, t.list(), keepAdvice))
	case len(k.Objects) == 0:
		problem.Warn(ctx, problem.New("The "+words.Resource+" is empty, and will delete all that it has: "+t.heading(),
			"There is no object in %s. If that is a mistake, such as a template that rendered nothing, do not apply.\n\n%s\n\n%s", words.Source, t.list(), keepAdvice))
	default:
		problem.Warn(ctx, problem.New("The "+words.Resource+" will delete "+t.heading(),
			"This plan deletes the objects that were removed from %s, which the CLI's summary does not count.\n\n%s\n\n%s", words.Source, t.list(), keepAdvice))
	}
}

// announceDestroy names the data that goes with a resource. The CLI announces the rest.
func (k *checker) announceDestroy(ctx context.Context, deletes []inspected) {
	if k.Single {
		deletes[0].announce(ctx, "")
		return
	}
	t := tallyOf(deletes)
	t.warnOfSpared(ctx)
	if len(t.data) > 0 {
		problem.Warn(ctx, problem.New("Data will be deleted with the "+k.Words().Resource+"'s "+t.heading(), "%s\n\n"+
			"If the resource only has a new address, add a moved block. To keep its objects, %s.", tally{data: t.data}.list(), k.Words().Keep))
	}
}

// announceUnknownContent names every recorded object, since any may turn out to have left the YAML or to need recreating.
// An apply is not told what its plan knew, so this is the only way for it to delete nothing that was not named. It returns the deletes that may come.
func (k *checker) announceUnknownContent(ctx context.Context) []inspected {
	var deletions []change.Deletion
	for _, key := range k.Recorded.Keys() {
		deletions = append(deletions, k.DeletionOf(key, change.Pruned))
		k.warnOfPossibleScaleDown(ctx, k.Recorded[key])
	}
	// What may not be deleted is refused once it is known to go.
	deletes, _ := k.inspectAll(ctx, slices.DeleteFunc(slices.Clone(deletions), func(d change.Deletion) bool { return !d.LossAllowed }))
	for _, d := range deletions {
		if !d.LossAllowed {
			deletes = append(deletes, inspected{Deletion: d})
		}
	}
	if t := tallyOf(deletes); !t.isEmpty() {
		problem.Warn(ctx, problem.New("The "+k.Words().Resource+" may delete up to "+t.heading(),
			"The %[1]s depends on values that are known only after apply. An object that turns out to have left it will be deleted, "+
				"and one whose immutable fields change will be recreated. The apply stops before it loses data that allow_data_loss does not name.\n\n%[2]s\n\n"+
				"To see the changes first, apply what the %[1]s depends on with -target, and plan again.", k.Words().Resource, t.list()))
	}
	if k.RestartsOnConfigChange && len(k.Recorded) > 0 {
		problem.Warn(ctx, problem.New("The "+k.Words().Resource+" may restart its workloads",
			"restart_on_config_change is set, and the plan cannot tell which ConfigMaps and Secrets change."))
	}
	k.announceUnknownHooks(ctx)
	k.warnOfUnmatchedKinds(ctx)
	return deletes
}

// announceUntried names the objects whose changes no dry run has shown to be possible in place.
func (k *checker) announceUntried(ctx context.Context, objects []string) {
	if len(objects) == 0 {
		return
	}
	slices.Sort(objects)
	problem.Warn(ctx, problem.New("The "+k.Words().Resource+" may recreate "+tally{others: objects}.heading(),
		"The plan could not try these changes by a dry run. If the server refuses one in place, the object will be deleted and recreated:\n\n%s\n\n"+
			"To be sure, plan with every value known, and as a user who may patch the objects.", problem.IndentedInFull(objects)))
}
