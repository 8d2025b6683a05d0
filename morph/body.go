package morph

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// LastApplied is the annotation with kubectl's copy of a whole manifest, secrets included.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

var serverMetadata = []string{
	"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation",
	"managedFields", "resourceVersion", "selfLink", "uid",
}

// Body returns what is sent for a manifest, and what the schema has to say about it.
//
// Nulls, status and server-set metadata are left out, and {} and [] are kept. Scalars convert to the
// schema's type, and JSON text is decoded where the schema wants an object or a list. A Secret's
// stringData is sent as data, since server-side apply cannot remove its keys. Unknowns pass through,
// and so does every value that has a finding.
func Body(manifest map[string]any, schema *openapi.Schema) (map[string]any, []Finding) {
	written := copyWithout(manifest, "status")
	if metadata, ok := written["metadata"].(map[string]any); ok {
		written["metadata"] = withoutLastApplied(copyWithout(metadata, serverMetadata...))
	}
	var c converter
	body := c.convertObject(written, schema, newWalkPath(nil))
	if adjust := adjustments[kinds.Of(manifest)]; adjust != nil {
		adjust(body)
	}
	return body, c.findings
}

var adjustments = map[kinds.Kind]func(body map[string]any){
	kinds.Secret: foldStringData,
	{Group: "rbac.authorization.k8s.io", Name: "ClusterRole"}: leaveAggregatedRules,
}

// foldStringData moves a Secret's stringData into data, in base64.
func foldStringData(body map[string]any) {
	plain, ok := body["stringData"].(map[string]any)
	data, dataOK := body["data"].(map[string]any)
	if !ok || body["data"] != nil && !dataOK {
		return
	}
	if data == nil {
		data = map[string]any{}
	}
	for key, value := range plain {
		data[key] = value
		if text, ok := payload.Spell(value); ok && text != Placeholder {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	body["data"] = data
	delete(body, "stringData")
}

// leaveAggregatedRules drops the empty list that vendors ship for a controller to fill.
func leaveAggregatedRules(body map[string]any) {
	if body["aggregationRule"] != nil && payload.Equal(body["rules"], []any{}) {
		delete(body, "rules")
	}
}

// InBody returns the path at which a body holds the value that a manifest of that kind has at path.
func InBody(manifest map[string]any, path Path) Path {
	if kinds.Of(manifest) == kinds.Secret && len(path) > 0 && path[0].key == "stringData" {
		return append(Path{}.Field("data"), path[1:]...)
	}
	return path
}

func copyWithout(fields map[string]any, keys ...string) map[string]any {
	rest := make(map[string]any, len(fields))
	maps.Copy(rest, fields)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

func withoutLastApplied(metadata map[string]any) map[string]any {
	annotations, _ := metadata["annotations"].(map[string]any)
	if _, has := annotations[LastApplied]; !has {
		return metadata
	}
	metadata = copyWithout(metadata, "annotations")
	if len(annotations) > 1 {
		metadata["annotations"] = copyWithout(annotations, LastApplied)
	}
	return metadata
}

func sortedKeys[T any](fields map[string]T) []string { return slices.Sorted(maps.Keys(fields)) }
