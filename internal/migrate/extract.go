package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Extract returns the manifest that a person would keep for a live object: the fields that
// tools and people set, without controllers' fields, the server's defaults, a typed workload's padding and a Secret's values.
// A credential is left to the cluster, as morph.Placeholder.
func Extract(live map[string]any, schema *openapi.Schema) map[string]any {
	live = WithoutValues(live)
	byHand := ownership.Contributors(live)
	authors := ownership.Owned(live, func(m ownership.Manager) bool {
		isEdit := byHand(m) && m.Name != "kubectl-rollout"
		return isEdit || ownership.IsTool(m)
	})
	written := live
	if authors.Any() {
		written, _ = extractOwnedFields(live, authors, schema, nil).(map[string]any)
	}
	manifest, _ := morph.Body(object.WithName(written, cluster.RefOf(live)), nil)
	kind := kinds.Of(live)
	if metadata, ok := manifest["metadata"].(map[string]any); ok {
		dropBookkeeping(metadata)
	}
	if ownership.IsTypedWorkload(live) {
		manifest = morph.Remove(manifest, ownership.Padding(manifest))
	}
	if kind.BuiltIn() && kind != kinds.CRD {
		dropDefaults(manifest, schema, "")
	}
	return morph.WithoutCredentials(manifest)
}

// extractOwnedFields returns the part of a live value that is owned. Keys are the merge keys of a list item, which are
// always kept.
func extractOwnedFields(live any, owned ownership.Fields, schema *openapi.Schema, keys []string) any {
	if !owned.HasParts() {
		return live
	}
	switch live := live.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, value := range live {
			if below := owned.Field(key); below.Any() || slices.Contains(keys, key) {
				field, _ := schema.Field(key)
				fields[key] = extractOwnedFields(value, below, field, nil)
			}
		}
		return fields
	case []any:
		items := []any{}
		keys = nil
		if schema != nil {
			keys = schema.Keys
		}
		for _, item := range live {
			if below := owned.Item(item); below.Any() {
				items = append(items, extractOwnedFields(item, below, schema.Item(), keys))
			}
		}
		return items
	}
	return live
}

func dropBookkeeping(metadata map[string]any) {
	for _, field := range []string{"labels", "annotations"} {
		entries, _ := metadata[field].(map[string]any)
		maps.DeleteFunc(entries, func(key string, _ any) bool {
			return key == "kubernetes.io/metadata.name" || strings.HasPrefix(key, "deployment.kubernetes.io/") ||
				key == "deprecated.daemonset.template.generation"
		})
		if len(entries) == 0 {
			delete(metadata, field)
		}
	}
}
