package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// inspected is a delete with the dependents that it takes. The methods in this file decide from it, and make no request.
type inspected struct {
	change.Deletion
	dependents
}

// dependents is what the cluster would delete together with an object.
type dependents struct {
	// data are the PVCs, and any other objects that hold data.
	data []cluster.Ref
	// others are the objects in a Namespace, or of a CRD's kind, that are not the resource's own.
	others []cluster.Ref
	// protected are the objects of the provider's protected_kinds.
	protected []cluster.Ref
	// hidden is the refusal that has kept some of the data from being seen, or nil.
	hidden error
	// seen is false in a plan without the cluster.
	seen bool
}

func (d inspected) kind() kinds.Kind { return d.Record.Ref.GroupKind() }

// isContainer reports whether the object is a Namespace or a CRD, whose contents go with it under any policy.
func (d inspected) isContainer() bool { return d.kind().Contents() != "" }

// mayOwnUnseenPVCs reports whether the object counts as the owner of PVCs that are not in data.
func (d inspected) mayOwnUnseenPVCs() bool {
	if d.hidden != nil {
		return d.kind() == kinds.StatefulSet || !d.kind().BuiltIn()
	}
	// A StatefulSet's controller makes it the owner in its own time.
	return d.Record.DeletesPVCs && len(d.data) == 0
}

func (d inspected) ownsPVCs() bool {
	return !d.isContainer() && d.Policy != change.Orphan && (len(d.data) > 0 || d.mayOwnUnseenPVCs())
}

// orphansToKeepPVCs reports whether the object is deleted without its dependents, so that the new object finds the PVCs.
func (d inspected) orphansToKeepPVCs() bool {
	return d.ownsPVCs() && (d.Reason == change.Replaced || d.Reason == change.Recreated)
}

// takesPVCs reports whether the garbage collector deletes PVCs that the object owns.
func (d inspected) takesPVCs() bool { return d.ownsPVCs() && !d.orphansToKeepPVCs() }

// holdsData reports whether the delete loses more than a manifest can bring back.
func (d inspected) holdsData() bool { return d.kind().HoldsData() || d.takesPVCs() }

// takesAlong says what else is lost with the object, or is "".
func (d inspected) takesAlong() string {
	switch {
	case d.isContainer() && len(d.data)+len(d.others) > 0:
		return d.kind().Contents() + ", including " + joinRefs(d.data, d.others)
	case d.isContainer():
		return d.kind().Contents()
	case !d.takesPVCs():
		return ""
	case len(d.data) > 0:
		return "what it owns, including " + joinRefs(d.data, nil)
	}
	return "any PersistentVolumeClaims that it owns"
}

// joinRefs names all of the data, and the first few of the other objects.
func joinRefs(data, others []cluster.Ref) string {
	const mostOthers = 10
	var names []string
	for _, ref := range slices.Concat(data, others[:min(len(others), mostOthers)]) {
		names = append(names, ref.String())
	}
	if len(others) > mostOthers {
		names = append(names, fmt.Sprintf("%d more", len(others)-mostOthers))
	}
	return strings.Join(names, ", ")
}

// describe names the object and its dependents.
func (d inspected) describe() string {
	if along := d.takesAlong(); along != "" {
		return d.Record.Ref.String() + ", with " + along
	}
	return d.Record.Ref.String()
}

// judge returns why the delete may not be made, or nil.
func (k *checker) judge(d inspected) error {
	if !d.Deletes() {
		return nil
	}
	if protected := protectedBy(d, k.protected); len(protected) > 0 {
		return &ProtectedError{Object: d.Record.Ref, Protected: protected, Words: k.Words()}
	}
	if d.LossAllowed || !k.losesData(d) {
		return nil
	}
	return dataLossOf(d)
}

// protectedBy returns the objects of protected kinds that the delete takes.
func protectedBy(d inspected, protected kinds.Selection) []cluster.Ref {
	switch {
	case protected.Has(d.kind()):
		return []cluster.Ref{d.Record.Ref}
	case d.isContainer():
		return d.protected
	case d.Policy == change.Orphan:
		return nil
	case !d.orphansToKeepPVCs():
		return d.protected
	}
	// Of an orphaned StatefulSet's dependents, the pods are deleted after all.
	return slices.DeleteFunc(slices.Clone(d.protected), func(ref cluster.Ref) bool { return d.kind() != kinds.StatefulSet || ref.GroupKind() != kinds.Pod })
}

// losesData reports whether the delete loses data as a side effect, other than what allow_data_loss names.
// In a destroy that is only what the plan has not named, and so nothing while the plan is being made.
func (k *checker) losesData(d inspected) bool {
	losesNamed := slices.ContainsFunc(slices.Concat(d.data, d.others), func(ref cluster.Ref) bool { return !k.Allows(ref) })
	switch {
	case d.Reason == change.Destroyed:
		return k.isApplying() && (d.takesPVCs() || d.kind() == kinds.CRD) && losesNamed
	case d.isContainer():
		return losesNamed || d.hidden != nil
	case d.kind().HoldsData():
		// The CLI shows the replacement of a resource that is this one object.
		return !k.Single
	case !d.takesPVCs():
		return false
	}
	return losesNamed || (d.hidden != nil && d.mayOwnUnseenPVCs())
}

// announcedKeys returns the keys of the data that a destroy's plan names. An object's key also covers its dependents.
func announcedKeys(deletes []inspected) []string {
	var keys []string
	for _, d := range deletes {
		if d.kind() == kinds.Namespace || (d.isContainer() && (!d.seen || d.hidden != nil)) || d.mayOwnUnseenPVCs() {
			keys = append(keys, d.Record.Ref.Key())
			continue
		}
		for _, ref := range d.data {
			keys = append(keys, ref.Key())
		}
	}
	return keys
}

// checkRemovals finds the dependents of each object that a change set deletes, and refuses the deletes that are not allowed.
func (k *checker) checkRemovals(ctx context.Context, set change.Set) ([]inspected, error) {
	removals := slices.DeleteFunc(set.Removals(), func(step change.Step) bool { return step.Verb == change.HandOff && k.Operation == change.MakeWay })
	if err := k.checkContainers(removals); err != nil {
		return nil, err
	}
	return k.inspectAll(ctx, deletionsOf(removals))
}

// checkContainers refuses to prune a Namespace or a CRD that would take along objects which are still wanted.
func (k *checker) checkContainers(removals []change.Step) error {
	if k.Single || k.Operation == change.Destroy || k.Operation == change.MakeWay {
		return nil
	}
	var faults []error
	for _, step := range removals {
		if step.Deletion.Reason != change.Pruned || !step.Deletion.Deletes() || step.Recorded.Record.Ref.GroupKind().Contents() == "" {
			continue
		}
		if staying := k.wantedIn(step.Recorded); len(staying) > 0 {
			faults = append(faults, problem.New("A prune would delete objects that are still in the "+k.Words().Resource,
				"%s was removed from %s, and deleting it would delete these too:\n\n%s\n\nPut it back, or take those out as well. "+
					"To leave it in the cluster, %s.", step.Recorded.Record.Ref, k.Words().Source, problem.Indented(staying), k.Words().KeepDropped))
		}
	}
	return errors.Join(faults...)
}

// wantedIn names the desired objects that are in a Namespace, or of a CRD's kind.
func (k *checker) wantedIn(container change.Recorded) []string {
	var names []string
	pairs := k.Pairs()
	for _, desired := range k.Objects {
		record := object.Record{Ref: desired.Placed(k.Namespace)}
		if recorded, found := k.Recorded[pairs[desired.Key]]; found {
			record = recorded.Record
		}
		if container.Contains(record) {
			names = append(names, desired.Ref.String())
		}
	}
	return names
}
