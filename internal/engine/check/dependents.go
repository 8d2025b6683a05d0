package check

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var (
	pvcs       = cluster.Resource{APIVersion: "v1", Kind: kinds.PVC.Name, Plural: "persistentvolumeclaims", Namespaced: true}
	pvs        = cluster.Resource{APIVersion: "v1", Kind: kinds.PV.Name, Plural: "persistentvolumes"}
	namespaces = cluster.Resource{APIVersion: "v1", Kind: kinds.Namespace.Name, Plural: "namespaces"}
	crds       = cluster.Resource{APIVersion: kinds.CRD.Group + "/v1", Kind: kinds.CRD.Name, Plural: "customresourcedefinitions"}
)

// maxAge is how long the deletes of a run share one list. A plan is a snapshot anyway; an apply has to see what is there now.
func (k *checker) maxAge() time.Duration {
	if k.isApplying() {
		return 2 * time.Second
	}
	return time.Minute
}

// prefetchPVCs begins the list that a destroy needs, so that it runs beside the check of the cluster's identity.
func (k *checker) prefetchPVCs(ctx context.Context) {
	if k.Operation != change.Destroy || len(k.Recorded) == 0 {
		return
	}
	first := inspected{Deletion: k.DeletionOf(k.Recorded.Keys()[0], change.Destroyed)}
	if !k.needsDependents(first) {
		return
	}
	namespace, maxAge := scopeOf(first.Record.Ref), k.maxAge()
	// The check that needs the list reports its error.
	go func() {
		_, _ = k.cluster.ListRecent(ctx, pvcs, cluster.Selection{Namespace: namespace, MetadataOnly: true}, maxAge)
	}()
}

// inspectAll finds the dependents of each deleted object, and refuses the deletes that are not allowed.
func (k *checker) inspectAll(ctx context.Context, deletions []change.Deletion) ([]inspected, error) {
	deletes, positions := make([]inspected, len(deletions)), make([]int, len(deletions))
	width := func() int { return 1 }
	for i, d := range deletions {
		deletes[i], positions[i] = inspected{Deletion: d}, i
		if k.cluster != nil && d.Deletes() {
			k.cluster.MarkLeaving(d.Record.UID)
			width = k.cluster.Width
		}
	}
	return deletes, parallel.Each(ctx, width, positions, func(i int) (err error) {
		if k.needsDependents(deletes[i]) {
			deletes[i].dependents, err = k.findDependents(ctx, deletes[i])
		}
		if err != nil {
			return object.Explain(err, deletions[i].Record.Ref, "checked for what would be deleted with it")
		}
		return k.judge(deletes[i])
	})
}

// needsDependents reports whether any check of a delete needs the object's dependents.
func (k *checker) needsDependents(d inspected) bool {
	switch {
	case k.cluster == nil, !d.Deletes(), k.protected.Has(d.kind()):
		return false
	case d.Policy == change.Orphan && !d.isContainer() && d.kind() != kinds.PVC:
		return false
	}
	keepsPVCs := d.Reason == change.Replaced || d.Reason == change.Recreated
	isDecided := k.isApplying() && d.LossAllowed && !keepsPVCs && len(k.protected) == 0
	return !isDecided
}

func (k *checker) findDependents(ctx context.Context, d inspected) (dependents, error) {
	found, graph := dependents{seen: true}, k.graphOf(ctx, d.Record)
	var faults []error
	for _, resource := range dataResourcesOf(d.Record.Ref) {
		refs, err := k.listTaken(ctx, graph, resource)
		found.data, faults = append(found.data, refs...), append(faults, err)
	}
	takesOthersAsMeant := d.Reason == change.Destroyed || k.isApplying() && d.LossAllowed
	if d.isContainer() && !takesOthersAsMeant {
		others, err := k.listOthers(ctx, d)
		found.others, faults = others, append(faults, err)
	}
	for _, err := range append(faults, graph.unread) {
		if err != nil && !isForbidden(err) {
			return found, err
		}
		found.hidden = cmp.Or(found.hidden, err)
	}

	var err error
	found.protected, err = k.listProtected(ctx, graph, found.data)
	mayHoldAny := d.isContainer() || d.kind() == kinds.StatefulSet || !d.kind().BuiltIn()
	if isForbidden(err) && !mayHoldAny {
		return found, nil
	}
	if isForbidden(err) {
		err = object.Explain(err, d.Record.Ref, "checked for objects of the provider's protected_kinds")
	}
	return found, err
}

func isForbidden(err error) bool {
	return apierror.Code(err) == http.StatusForbidden && !errors.Is(err, cluster.ErrNoAccess)
}

// dataResourcesOf returns the kinds of data to look for. Only what an operator defines is likely to own cluster-scoped data.
func dataResourcesOf(root cluster.Ref) []cluster.Resource {
	if kind := root.GroupKind(); root.Namespace == "" && (kind == kinds.CRD || !kind.BuiltIn()) {
		return []cluster.Resource{pvcs, pvs, namespaces, crds}
	}
	return []cluster.Resource{pvcs}
}

// scopeOf returns the namespace that holds all of an object's dependents, or "" if they may be anywhere.
func scopeOf(root cluster.Ref) string {
	if root.GroupKind() == kinds.Namespace {
		return root.Name
	}
	return root.Namespace
}

func (k *checker) listMetadata(ctx context.Context, resource cluster.Resource, namespace string) ([]map[string]any, error) {
	if !resource.Namespaced {
		namespace = ""
	}
	return k.cluster.ListRecent(ctx, resource, cluster.Selection{Namespace: namespace, MetadataOnly: true}, k.maxAge())
}

// listTaken returns the objects of one kind that are deleted with the graph's root.
func (k *checker) listTaken(ctx context.Context, graph *ownerGraph, resource cluster.Resource) ([]cluster.Ref, error) {
	scope := scopeOf(graph.root.Ref)
	if scope != "" && !resource.Namespaced {
		return nil, nil
	}
	objects, err := k.listMetadata(ctx, resource, scope)
	var refs []cluster.Ref
	for _, live := range objects {
		if !isTerminating(live) && !isEphemeral(live) && graph.takes(live) {
			refs = append(refs, cluster.RefOf(live))
		}
	}
	return refs, err
}

func (k *checker) graphOf(ctx context.Context, root object.Record) *ownerGraph {
	return &ownerGraph{
		root: root, isLeaving: k.cluster.IsLeaving,
		read: func(ref cluster.Ref) (map[string]any, error) { return k.readOwner(ctx, ref, scopeOf(root.Ref)) },
		crdOf: func(ref cluster.Ref) string {
			if ref.GroupKind().BuiltIn() {
				return ""
			}
			handle, err := k.cluster.Open(ctx, ref)
			if err != nil {
				return ""
			}
			return handle.Resource.CRDName()
		},
	}
}

// readOwner returns an object's metadata. Many PVCs have owners of one kind, so a list serves them all. Other people's Secrets are not ours to list.
func (k *checker) readOwner(ctx context.Context, ref cluster.Ref, scope string) (map[string]any, error) {
	handle, err := k.cluster.Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	if ref.GroupKind() != kinds.Secret {
		// The read below reports what keeps a list from working, and finds an object that is newer than the list.
		listed, _ := k.listMetadata(ctx, handle.Resource, scope)
		isIt := func(live map[string]any) bool {
			return payload.Meta(live, "name") == ref.Name && payload.Meta(live, "namespace") == handle.Ref.Namespace
		}
		if at := slices.IndexFunc(listed, isIt); at >= 0 {
			return listed[at], nil
		}
	}
	return k.cluster.MetadataRecent(ctx, handle.Resource, handle.Ref, k.maxAge())
}
