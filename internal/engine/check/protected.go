package check

import (
	"context"
	"net/http"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// listProtected returns the objects of protected kinds that are deleted with the graph's root. Data has the dependents that were found so far.
func (k *checker) listProtected(ctx context.Context, graph *ownerGraph, data []cluster.Ref) ([]cluster.Ref, error) {
	if len(k.protected) == 0 {
		return nil, nil
	}
	catalog, err := k.cluster.ProtectedCatalog(ctx)
	if err != nil {
		return nil, err
	}
	var protected []cluster.Ref
	for _, resource := range catalog.Resources {
		if !k.protected.Has(resource.GroupKind()) {
			continue
		}
		refs, err := k.listTaken(ctx, graph, resource)
		if err != nil && apierror.Code(err) != http.StatusNotFound {
			return protected, err
		}
		protected = append(protected, refs...)
	}
	volumes, err := k.listReclaimedVolumes(ctx, append(slices.Clone(data), graph.root.Ref))
	return append(protected, volumes...), err
}

// listReclaimedVolumes returns the protected PVs that their reclaim policy deletes together with any PVC among the objects.
func (k *checker) listReclaimedVolumes(ctx context.Context, objects []cluster.Ref) ([]cluster.Ref, error) {
	if !k.protected.Has(kinds.PV) || !slices.ContainsFunc(objects, func(ref cluster.Ref) bool { return ref.GroupKind() == kinds.PVC }) {
		return nil, nil
	}
	volumes, err := k.cluster.ListRecent(ctx, pvs, cluster.Selection{}, k.maxAge())
	var reclaimed []cluster.Ref
	for _, volume := range volumes {
		bound := payload.Object(volume, "spec", "claimRef")
		pvc := cluster.Ref{APIVersion: pvcs.APIVersion, Kind: pvcs.Kind, Namespace: payload.Text(bound, "namespace"), Name: payload.Text(bound, "name")}
		if payload.Text(volume, "spec", "persistentVolumeReclaimPolicy") == "Delete" && slices.Contains(objects, pvc) {
			reclaimed = append(reclaimed, cluster.RefOf(volume))
		}
	}
	return reclaimed, err
}

// warnOfUnmatchedKinds names, once in a plan, the entries of protected_kinds that protect nothing.
func (k *checker) warnOfUnmatchedKinds(ctx context.Context) {
	unsure := k.protected.WithoutBuiltIn()
	if len(unsure) == 0 || k.cluster == nil || k.isApplying() {
		return
	}
	catalog, err := k.cluster.ProtectedCatalog(ctx)
	if err != nil {
		// A delete that depends on the answer reports the failure.
		return
	}
	known := k.cluster.ExpectedKinds()
	for _, resource := range catalog.Resources {
		known = append(known, resource.GroupKind())
	}
	for _, selector := range unsure.Without(known...) {
		if k.session.FirstWarning("protected_kinds " + selector.String()) {
			problem.Warn(ctx, problem.New("protected_kinds names no kind: "+selector.String(), "The provider's protected_kinds has %q, and the cluster serves no such kind, "+
				"so the entry protects nothing yet. Check it against the column KIND of `kubectl api-resources`.", selector))
		}
	}
}
