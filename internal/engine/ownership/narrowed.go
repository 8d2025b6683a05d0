package ownership

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Narrowed returns the paths of the body's label selectors to which a controller has only added requirements. A managed
// cluster adds them to keep webhooks away from system namespaces. A requirement that a person adds is drift.
func Narrowed(body, live map[string]any, schema *openapi.Schema, manager string) []morph.Path {
	var paths []morph.Path
	for _, pattern := range kinds.Of(body).Narrowed() {
		for _, path := range morph.KnownPath(pattern).Expand(body) {
			owners := Owners(live, body, schema, path)
			isPersonOrUs := func(name string) bool { return name == manager || Yields(name) }
			list, item, field := path[:1], path[:2], path[2:]
			selector := field.Get(list.Schema(schema).Match(list.Get(live), item.Get(body)))
			if len(owners) > 0 && !slices.ContainsFunc(owners, isPersonOrUs) && hasRequirementsOf(selector, path.Get(body)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// hasRequirementsOf reports whether a label selector has every label and expression of the other selector.
func hasRequirementsOf(selector, other any) bool {
	for key, value := range payload.Object(other, "matchLabels") {
		if payload.At(selector, "matchLabels", key) != value {
			return false
		}
	}
	isMissing := func(wanted any) bool {
		return !slices.ContainsFunc(payload.List(selector, "matchExpressions"), func(expression any) bool {
			return len(morph.Baseline{}.Drift(payload.Object(wanted), payload.Object(expression), nil)) == 0
		})
	}
	return !slices.ContainsFunc(payload.List(other, "matchExpressions"), isMissing)
}
