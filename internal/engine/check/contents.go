package check

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// listOthers returns the objects in a Namespace, or of a CRD's kind, that somebody would miss. PVCs are found apart from these.
func (k *checker) listOthers(ctx context.Context, d inspected) ([]cluster.Ref, error) {
	resources, err := k.resourcesIn(ctx, d.Record.Ref)
	if err != nil {
		return nil, err
	}
	var (
		mu     sync.Mutex
		others []cluster.Ref
	)
	own := k.ownObjects()
	err = parallel.Each(ctx, k.cluster.Width, resources, func(resource cluster.Resource) error {
		objects, err := k.listContents(ctx, resource, scopeOf(d.Record.Ref))
		mu.Lock()
		defer mu.Unlock()
		for _, live := range objects {
			if !own[cluster.RefOf(live).AnyVersion()] && k.wouldBeMissed(live, d) {
				others = append(others, cluster.RefOf(live))
			}
		}
		return err
	})
	slices.SortFunc(others, func(a, b cluster.Ref) int { return cmp.Compare(a.String(), b.String()) })
	return others, err
}

// listContents takes a fresh list during an apply, which may just have deleted the objects.
func (k *checker) listContents(ctx context.Context, resource cluster.Resource, namespace string) (objects []map[string]any, err error) {
	// The server warns of each deprecated kind that is listed.
	quiet, _ := problem.Collect(ctx)
	if k.isApplying() {
		objects, err = k.cluster.List(quiet, resource, cluster.Selection{Namespace: namespace, MetadataOnly: true})
	} else {
		objects, err = k.listMetadata(quiet, resource, namespace)
	}
	if errors.Is(err, cluster.ErrNoKind) || apierror.Code(err) == http.StatusNotFound {
		// The kind's CRD has been deleted since discovery.
		return nil, nil
	}
	return objects, err
}

// resourcesIn returns the kinds whose objects a Namespace or a CRD may hold.
func (k *checker) resourcesIn(ctx context.Context, container cluster.Ref) ([]cluster.Resource, error) {
	_, definedGroup, _ := strings.Cut(container.Name, ".")
	isNamespace := container.GroupKind() == kinds.Namespace
	catalog, err := k.cluster.Catalog(ctx, func(group string) bool { return isNamespace || group == definedGroup })
	resources := slices.DeleteFunc(catalog.Resources, func(resource cluster.Resource) bool {
		if isNamespace {
			return !resource.Namespaced || resource.GroupKind() == kinds.PVC || resource.Kind == "Event"
		}
		return resource.CRDName() != container.Name
	})
	if err != nil || len(resources) > 0 {
		return resources, err
	}
	return nil, k.checkNothingIsStored(ctx, container)
}

// checkNothingIsStored refuses to take a CRD for empty because it serves no version. Its objects are still stored then.
func (k *checker) checkNothingIsStored(ctx context.Context, ref cluster.Ref) error {
	crd, err := k.cluster.Handle(crds, ref).Get(ctx)
	wasEstablished := slices.ContainsFunc(payload.List(crd, "status", "conditions"), func(condition any) bool {
		return payload.Text(condition, "type") == "Established" && payload.Text(condition, "status") == "True"
	})
	if !wasEstablished || isTerminating(crd) {
		return err
	}
	return problem.New("The kind is not served", "%s serves no version, so there is no telling which objects would be deleted with it. "+
		"Serve a version first.", ref)
}

// ownObjects returns the resource's own objects and hooks. What becomes of each is decided apart from its container.
func (k *checker) ownObjects() map[cluster.Ref]bool {
	own := map[cluster.Ref]bool{}
	for key, recorded := range k.Recorded {
		own[recorded.Record.Ref.AnyVersion()] = k.DeletionOf(key, change.Pruned).IsOurs()
	}
	for _, hook := range slices.Concat(k.Stored.Hooks, k.Hooks) {
		own[hook.Placed(k.Namespace)] = true
	}
	return own
}

// wouldBeMissed reports whether an object that goes with its container counts as data.
func (k *checker) wouldBeMissed(live map[string]any, container inspected) bool {
	// When a Namespace or a CRD gets a new name, Terraform first deletes the resources that refer to it. The apply looks again after that.
	mayGoFirst := !k.isApplying() && k.Single && k.Note.Requested && !k.KeepsName()
	switch {
	case isTerminating(live), object.IsHandedOff(live):
		return false
	case mayGoFirst && ownership.Owned(live, ownership.IsTerraform).Any():
		return false
	}
	// A custom object that a controller has made is lost all the same, with the status that it has.
	return container.kind() == kinds.CRD || !query.IsOwned(live)
}
