package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The CLI counts a change of a bundle as "0 to destroy", whatever it deletes. This file has what a plan says instead.

// Deletions returns the deletes of the members.
func (s Spec) Deletions(members State, why object.Why) []object.Deletion {
	var all []object.Deletion
	for _, key := range members.Keys() {
		all = append(all, s.deletion(members[key], why))
	}
	return all
}

func (s Spec) deletion(member Member, why object.Why) object.Deletion {
	return object.Deletion{
		Record: member.Record, Why: why, Policy: s.Policy, Owner: s.Owner, Sensitive: s.Each.Sensitive, Kept: member.whyKept(), KeptLive: whyLiveIsKept,
	}
}

// Leaving returns the members that the documents no longer have. Namespace is the connection's, or "" if that is not known.
func (s State) Leaving(documents []Document, namespace string) State {
	return s.leaving(s.pair(documents, namespace))
}

// CheckPrune refuses to prune a Namespace or a CRD that would take along objects which are still in the text.
func (s Spec) CheckPrune(prior State, namespace string) error {
	var faults []error
	pairs := prior.pair(s.Documents, namespace)
	leaving := prior.leaving(pairs)
	for _, key := range leaving.Keys() {
		d := s.deletion(leaving[key], object.Destroyed)
		if !d.Deletes() || d.Record.Ref.GroupKind().Contents() == "" {
			continue
		}
		var staying []string
		for _, document := range s.Documents {
			if member := prior[pairs[document.Key]]; leaving[key].contains(document, member.Record, namespace) {
				staying = append(staying, document.Ref.String())
			}
		}
		if len(staying) > 0 {
			faults = append(faults, problem.New("A prune would delete objects that are still in the bundle",
				"%s has left yaml, and deleting it would delete these too:\n\n%s\n\nPut it back, or take those out as well. "+
					"To leave it in the cluster, make this change with deletion_policy = \"keep\".", d.Record.Ref, problem.Indented(staying)))
		}
	}
	return errors.Join(faults...)
}

// contains reports whether the member is the document's Namespace or CRD. Known is the document's record, if it has one.
func (m Member) contains(document Document, known object.Record, namespace string) bool {
	switch kind := document.Ref.GroupKind(); m.Record.Ref.GroupKind() {
	case kinds.CRD:
		return kinds.DefinedBy(m.manifest) == kind || m.Record.Ref.Name == known.Plural+"."+kind.Group
	case kinds.Namespace:
		if known.Ref.Name != "" {
			return known.Ref.Namespace == m.Record.Ref.Name
		}
		return !kind.ClusterScoped() && cmp.Or(document.Ref.Namespace, namespace) == m.Record.Ref.Name
	}
	return false
}

// loss is the deletes of one plan, sorted by what they mean.
type loss struct{ data, others, spared []string }

func lossOf(deletions []object.Deletion) loss {
	var l loss
	for _, d := range deletions {
		switch name := d.Record.Ref.String(); {
		case d.Policy == object.Keep:
		case d.Spared() != "":
			l.spared = append(l.spared, name+", because "+d.Spared())
		case d.TakesAlong() != "":
			l.data = append(l.data, name+", with "+d.TakesAlong())
		case d.HoldsData():
			l.data = append(l.data, name)
		default:
			l.others = append(l.others, name)
		}
	}
	return l
}

// heading counts the objects and names one. The CLI shows only one of the warnings that share a summary, so each bundle's has its own.
func (l loss) heading() string {
	all := slices.Concat(l.data, l.others)
	first, _, _ := strings.Cut(all[0], ",")
	if len(all) == 1 {
		return "1 object, " + first
	}
	return fmt.Sprintf("%d objects, among them %s", len(all), first)
}

// list names every object, those that hold data first and each on a line of its own.
func (l loss) list() string {
	data, others := "These hold data:\n\n  "+strings.Join(l.data, "\n  "), strings.Join(l.others, ", ")+"."
	switch {
	case len(l.data) == 0:
		return others
	case len(l.others) == 0:
		return data
	}
	return data + "\n\nThe others are " + others
}

func (l loss) warnOfSpared(ctx context.Context) {
	if len(l.spared) > 0 {
		problem.Warn(ctx, problem.New("Objects stay in the cluster", "These will not be deleted:\n\n%s", problem.Indented(l.spared)))
	}
}

const keepAdvice = `To leave objects in the cluster as they leave the bundle, set deletion_policy = "keep".`

// WarnOfPrune names the objects that an apply deletes because they have left the text, in which that many documents remain.
func WarnOfPrune(ctx context.Context, deletions []object.Deletion, remaining int) {
	l := lossOf(deletions)
	l.warnOfSpared(ctx)
	switch {
	case len(l.data)+len(l.others) == 0:
	case remaining == 0:
		problem.Warn(ctx, problem.New(fmt.Sprintf("The bundle is empty, and will delete all that it has: %s", l.heading()),
			"yaml holds no object. If that is a mistake, such as a template that rendered nothing, do not apply.\n\n%s\n\n%s", l.list(), keepAdvice))
	default:
		problem.Warn(ctx, problem.New(fmt.Sprintf("The bundle will delete %s", l.heading()),
			"This plan deletes what has left yaml, which the CLI's summary does not count.\n\n%s\n\n%s", l.list(), keepAdvice))
	}
}

// WarnOfDestroy names the objects of a destroyed bundle that hold data. The CLI announces the rest.
func WarnOfDestroy(ctx context.Context, deletions []object.Deletion) {
	l := lossOf(deletions)
	l.warnOfSpared(ctx)
	if len(l.data) > 0 {
		problem.Warn(ctx, problem.New("Data will be deleted with the bundle's "+l.heading(), "%s\n\n"+
			"If the bundle only has a new address, add a moved block. To keep its objects, apply deletion_policy = \"keep\" first, "+
			"or use a removed block with destroy = false.", loss{data: l.data}.list()))
	}
}

// WarnOfUnknown names every member, since any may turn out to have left the text or to need recreating.
// An apply is not told what its plan knew, so this is the only way for it to delete nothing that was not named.
func WarnOfUnknown(ctx context.Context, deletions []object.Deletion) {
	if l := lossOf(deletions); len(l.data)+len(l.others) > 0 {
		problem.Warn(ctx, problem.New(fmt.Sprintf("The bundle may delete up to %s", l.heading()),
			"The bundle depends on values that are known only after apply. An object that turns out to have left it will be deleted, "+
				"and one whose immutable fields change will be recreated.\n\n%s\n\n"+
				"To see the changes first, apply what the bundle depends on with -target, and plan again.", l.list()))
	}
}

// WarnOfReleased names the objects that a replacement has kept without knowing whether the new text has them.
func WarnOfReleased(ctx context.Context, kept []object.Deletion) {
	var names []string
	for _, d := range kept {
		if d.Deletes() {
			names = append(names, d.Record.Ref.String())
		}
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("Objects were kept for the new bundle, among them "+names[0],
			"The plan could not compare the new text with the old bundle, so these were not deleted:\n\n%s\n\n"+
				"The new bundle takes those that are in its yaml. Any other stays in the cluster and in no state: delete it with kubectl once it is not needed.",
			problem.Indented(names)))
	}
}

// WarnOfUnknownValues names the members that a patch's unknown value may turn out to recreate. Metadata can always change in place.
func (s Spec) WarnOfUnknownValues(ctx context.Context, prior State, namespace string) {
	var names []string
	pairs := prior.pair(s.Documents, namespace)
	for _, document := range s.Documents {
		member, exists := prior[pairs[document.Key]]
		if exists && s.mayRecreate(member) && !member.Record.Ref.GroupKind().HoldsData() && !payload.Known(payload.Without(document.Manifest, "metadata")) {
			names = append(names, member.Record.Ref.String())
		}
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("A patch's value is not known yet: "+names[0], "patches has values for %s that are known only after apply. "+
			"If one of them changes an immutable field, that object will be deleted and created anew.", strings.Join(names, ", ")))
	}
}

// Arriving returns the objects that an apply would adopt if they exist.
func (s Spec) Arriving(prior State, namespace string) []cluster.Ref {
	var refs []cluster.Ref
	pairs := prior.pair(s.Documents, namespace)
	for _, document := range s.Documents {
		if s.Each.AdoptionID != "" && pairs[document.Key] == "" {
			refs = append(refs, document.Ref)
		}
	}
	return refs
}
