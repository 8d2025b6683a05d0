package helmrelease

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// lookUpLive answers the template function lookup from the cluster. A kind that the cluster lacks has no objects.
func (r *release) lookUpLive(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, bool, error) {
	ref := cluster.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
	found, err := r.readForLookup(ctx, ref)
	if apierror.Is(err, apierror.Forbidden) {
		// The apply may have more rights than the plan.
		return nil, false, &chart.RenderError{Cause: object.Explain(err, ref, "looked up"), RestsOnCluster: true}
	}
	if err != nil && !errors.Is(err, cluster.ErrNoKind) {
		return nil, false, object.Explain(err, ref, "looked up")
	}
	return payload.Object(withGoNumbers(found)), false, nil
}

func (r *release) readForLookup(ctx context.Context, ref cluster.Ref) (map[string]any, error) {
	resource, err := r.cluster().Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return nil, err
	}
	if !resource.Namespaced {
		ref.Namespace = ""
	}
	switch {
	case ref.Name != "" && resource.Namespaced && ref.Namespace == "":
		return nil, nil
	case ref.Name != "":
		return r.cluster().Handle(resource, ref).Get(ctx)
	}
	objects, err := r.cluster().List(ctx, resource, cluster.Selection{Namespace: ref.Namespace})
	items := make([]any, len(objects))
	for i, live := range objects {
		items[i] = live
	}
	return map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind + "List", "metadata": map[string]any{}, "items": items}, err
}

// lookUpForPlan answers from the record where a chart asks for one of its own Secrets or ConfigMaps, as it does to keep a password.
// That answer is the same in both plans. Any other comes from the cluster, and so may not be.
func (r *release) lookUpForPlan(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, bool, error) {
	ref := cluster.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
	member, isMember := r.members[ref.Key()]
	holdsOnlyData := ref.GroupKind() == kinds.Secret || ref.GroupKind() == kinds.ConfigMap
	if isMember && holdsOnlyData && len(member.Record.Drift) == 0 {
		if body, _ := morph.Body(member.Manifest, nil); len(payload.Object(body, "data")) > 0 {
			return payload.Object(withGoNumbers(body)), true, nil
		}
	}
	return r.lookUpLive(ctx, apiVersion, kind, namespace, name)
}

// rendersWithLiveLookups reports whether a chart that fails with the record's answers gets by with the cluster's, which have what others have added.
func (r *release) rendersWithLiveLookups(ctx context.Context, d draft) bool {
	d.options.Lookup = r.lookUpLive
	quiet, _ := problem.Collect(ctx)
	return len(r.members) > 0 && r.render(quiet, &d) == nil
}
