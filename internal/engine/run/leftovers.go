package run

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// collectLeftovers finds what a killed install has made beside the objects that this apply has adopted from it.
// No plan has named those objects, so they are only offered to other resources now, and pruned by a later apply.
func (r *runner) collectLeftovers(ctx context.Context) change.Inventory {
	installs, isOurs := map[string]object.UnfinishedInstall{}, map[string]bool{}
	for _, recorded := range r.objects {
		isOurs[recorded.Record.UID] = true
		if recorded.Adopted && recorded.Record.MarkedUnfinished {
			installs[recorded.Record.Install.ID] = recorded.Record.Install
		}
	}
	isWanted := func(ref cluster.Ref) bool {
		return slices.ContainsFunc(r.request.Objects, func(desired change.Desired) bool { return desired.Placed(r.cluster.Namespace) == r.cluster.Placed(ref) })
	}

	leftovers := change.Inventory{}
	for _, install := range installs {
		for _, collection := range install.Collections {
			marked, err := install.ListObjects(ctx, r.cluster, collection)
			for _, live := range marked {
				ref := cluster.Ref{APIVersion: collection.APIVersion, Kind: collection.Kind, Namespace: payload.Meta(live, "namespace"), Name: payload.Meta(live, "name")}
				if err == nil && !isOurs[payload.Meta(live, "uid")] && !change.IsHook(live) && !isWanted(ref) {
					err = r.offerLeftover(ctx, object.Record{Ref: ref, UID: payload.Meta(live, "uid")}, leftovers)
				}
			}
			if err != nil {
				problem.Warn(ctx, problem.New("Objects may be left from a killed run", "Not every %s that the killed run made could be listed and marked. "+
					"Any that this YAML lacks stay in the cluster, with the annotation kubemorph/unfinished. Delete them with kubectl.", collection.Kind))
			}
		}
	}
	if names := namesOf(leftovers); len(names) > 0 {
		problem.Warn(ctx, problem.New("A killed run has left objects, among them "+names[0], "These were made by a run that was killed, and are no longer in the YAML:\n\n%s\n\n"+
			"The next plan prunes those that no other resource has taken by then.", problem.Indented(names)))
	}
	return leftovers
}

// offerLeftover hands an object off and adds it to the leftovers, unless another resource has adopted it.
func (r *runner) offerLeftover(ctx context.Context, record object.Record, leftovers change.Inventory) error {
	isFree := func(live object.Record) bool { return !live.Recreated && (live.AdoptionID == "" || live.HandedOff()) }
	result, err := object.HandOff(ctx, r.cluster, record, r.request.Spec.Visibility(), isFree)
	if result != nil && err == nil {
		leftovers[record.Ref.Key()] = change.Recorded{Manifest: object.WithName(nil, record.Ref)}.Observed(result)
	}
	return err
}
