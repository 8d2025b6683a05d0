package check

import (
	"context"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Terraform applies two resources in any order, and a provider cannot see whether one depends on the other.
// So an object that one resource deletes and another resource wants may not survive, and the plan has to say so.

// clash is what two resources' plans for one object come to.
type clash int

const (
	noClash clash = iota
	// managedTwice is two resources that have one object.
	managedTwice
	// mayBeRecreated and mayLoseData are one resource that deletes what another has or wants.
	mayBeRecreated
	mayLoseData
)

func clashOf(a, b session.Intention) clash {
	// The intentions are in the order of their harm.
	milder, harsher := min(a, b), max(a, b)
	switch {
	case milder >= session.Deletes:
		return noClash
	case harsher == session.DeletesData, harsher == session.MayDeleteData:
		return mayLoseData
	case harsher >= session.MayDelete && milder != session.Creates:
		return mayBeRecreated
	case harsher == session.Holds:
		return managedTwice
	}
	return noClash
}

// pairWithOthers tells the session what the plan does with each object, and objects to what clashes with another resource's plan.
func (k *checker) pairWithOthers(ctx context.Context, wanted []change.Step, deletes []inspected) error {
	clashes := map[clash][]string{}
	for ref, own := range k.intentions(wanted, deletes) {
		for _, other := range k.session.Intend(k.cluster, ref, own) {
			found := clashOf(own, other)
			clashes[found] = append(clashes[found], ref.String())
		}
	}
	for found := range clashes {
		slices.Sort(clashes[found])
	}

	// Two connections that are not known may lead to two clusters.
	if names := clashes[managedTwice]; len(names) > 0 && k.cluster != nil {
		problem.Warn(ctx, problem.New("Two resources manage one object: "+names[0], "More than one resource of this state has %s, as after a second import. "+
			"Each undoes the other's changes, and destroying either deletes the object. "+
			"Take one of them out with a removed block that has destroy = false.", strings.Join(slices.Compact(names), ", ")))
	}
	if names := clashes[mayBeRecreated]; len(names) > 0 {
		problem.Warn(ctx, changingHands(names))
	}
	if names := clashes[mayLoseData]; len(names) > 0 {
		return changingHands(names)
	}
	return nil
}

func changingHands(names []string) *problem.Problem {
	return problem.New("An object may be deleted while it changes hands: "+names[0],
		"This plan may have one resource delete what another has or takes over: %s. If the delete comes first, they are recreated without what they held.\n\n"+
			"If the resource only has a new address, add a moved block. To drop the old resource and not its objects, use a removed block with destroy = false. "+
			"To move some of a bundle's objects, take two applies: first set deletion_policy = \"keep\" on it and change nothing else, then make the move.",
		strings.Join(slices.Compact(names), ", "))
}

// intentions returns what the plan does with each object.
// Terraform may call twice for a replacement, or we may have taken another resource for a tainted one, so neither counts again an object that stays.
func (k *checker) intentions(wanted []change.Step, deletes []inspected) map[cluster.Ref]session.Intention {
	all := map[cluster.Ref]session.Intention{}
	for _, d := range deletes {
		isTaintedPrune := d.Reason == change.Pruned && !k.Note.Requested
		isOwnDelete := k.Operation != change.Replace || isTaintedPrune || (k.Single && k.Note.Forced && !k.KeepsName())
		switch {
		case k.Unknown && k.Operation == change.Apply && d.IsOurs() && !d.Deletes():
			all[d.Record.Ref] = session.Holds
		case k.Unknown && k.Operation == change.Apply && d.IsAdoptedByAnother():
			all[d.Record.Ref] = session.Adopts
		case !d.Deletes() || !isOwnDelete:
		case k.Unknown && d.holdsData() && d.LossAllowed:
			all[d.Record.Ref] = session.MayDeleteData
		case k.Unknown:
			all[d.Record.Ref] = session.MayDelete
		case d.holdsData():
			all[d.Record.Ref] = session.DeletesData
		default:
			all[d.Record.Ref] = session.Deletes
		}
	}
	for _, step := range wanted {
		switch {
		case step.Verb != change.Create && k.Operation == change.Apply && step.Deletion.IsOurs():
			all[step.Recorded.Record.Ref] = session.Holds
		case step.Verb != change.Create && k.Operation == change.Apply && step.Deletion.IsAdoptedByAnother():
			// A move is being reverted.
			all[step.Recorded.Record.Ref] = session.Adopts
		case step.Verb != change.Create, step.Object.Ref.Name == "", k.Note.Requested && !k.Note.Forced, k.Note.Requested && k.KeepsName():
		case k.Spec.AdoptionID != "":
			all[step.Object.Ref] = session.Adopts
		default:
			all[step.Object.Ref] = session.Creates
		}
	}
	return all
}
