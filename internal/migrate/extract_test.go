package migrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func tree(t *testing.T, text string) map[string]any {
	t.Helper()
	parsed, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return parsed.(map[string]any)
}

var podSchema = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{
	"spec": {Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"dnsPolicy": nil, "restartPolicy": nil, "serviceAccount": nil, "serviceAccountName": nil, "nodeName": nil,
		"containers": {Type: openapi.List, Keys: []string{"name"}, Element: &openapi.Schema{
			Type: openapi.Object, Fields: map[string]*openapi.Schema{"name": nil, "image": nil, "imagePullPolicy": nil, "args": nil},
		}},
	}},
}}

// schemaOf declares every field that a tree has.
func schemaOf(tree any) *openapi.Schema {
	switch tree := tree.(type) {
	case []any:
		return &openapi.Schema{Type: openapi.List, Element: schemaOf(tree[0])}
	case map[string]any:
		schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{}}
		for key, value := range tree {
			schema.Fields[key] = schemaOf(value)
		}
		return schema
	}
	return nil
}

func TestExtractDropsWhatTheServerAddsToAStatefulSetsTemplates(t *testing.T) {
	set := func(status, divisor string) map[string]any {
		return tree(t, `{"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "a"}, "spec": {
			"volumeClaimTemplates": [{"metadata": {"name": "data"}`+status+`}],
			"template": {"spec": {"containers": [{"name": "a", "env": [
				{"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"`+divisor+`}}},
				{"name": "MEMORY", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}}}]}]}}}}`)
	}
	live := set(`, "status": {"phase": "Pending"}`, `, "divisor": "0"`)

	assert.Equal(t, set("", ""), Extract(live, schemaOf(live)))
}

func TestExtractKeepsWhatAPersonWouldWrite(t *testing.T) {
	const pod, widget = `{"apiVersion": "v1", "kind": "Pod", `, `{"apiVersion": "example.test/v1", "kind": "Widget", `
	const secret, name = `{"apiVersion": "v1", "kind": "Secret", `, `"metadata": {"name": "a"}`
	for behaviour, c := range map[string][2]string{
		"a controller's fields go": {
			pod + `"spec": {"nodeName": "n", "containers": [{"name": "mesh"}, {"name": "a", "image": "a:1", "args": ["x"]}]},
			"metadata": {"name": "a", "labels": {"by": "hand", "their": "own"}, "annotations": {"restartedAt": "now"}, "managedFields": [
				{"manager": "helm", "fieldsV1": {"f:spec": {"f:containers": {"k:{\"name\":\"a\"}": {"f:image": {}, "f:args": {}}}}}},
				{"manager": "kubectl-label", "fieldsV1": {"f:metadata": {"f:labels": {"f:by": {}}}}},
				{"manager": "kubectl-rollout", "fieldsV1": {"f:metadata": {"f:annotations": {"f:restartedAt": {}}}}},
				{"manager": "mesh", "fieldsV1": {"f:spec": {"f:nodeName": {}, "f:containers": {"k:{\"name\":\"mesh\"}": {}}}}}]}}`,
			pod + `"metadata": {"name": "a", "labels": {"by": "hand"}}, "spec": {"containers": [{"name": "a", "image": "a:1", "args": ["x"]}]}}`,
		},
		"defaults go": {
			pod + name + `, "spec": {"dnsPolicy": "ClusterFirst", "restartPolicy": "Never", "serviceAccount": "s", "serviceAccountName": "s", "containers": [
				{"name": "a", "image": "host:5000/a", "imagePullPolicy": "Always"}, {"name": "b", "image": "b:1", "imagePullPolicy": "Always"},
				{"name": "c", "image": "c@sha256:0", "imagePullPolicy": "IfNotPresent"}]}}`,
			pod + name + `, "spec": {"restartPolicy": "Never", "serviceAccountName": "s", "containers": [
				{"name": "a", "image": "host:5000/a"}, {"name": "b", "image": "b:1", "imagePullPolicy": "Always"}, {"name": "c", "image": "c@sha256:0"}]}}`,
		},
		"a custom kind has no known defaults": {
			widget + name + `, "spec": {"dnsPolicy": "ClusterFirst"}}`, widget + name + `, "spec": {"dnsPolicy": "ClusterFirst"}}`,
		},
		"bookkeeping goes": {
			pod + `"status": {}, "metadata": {"name": "a", "uid": "1", "annotations": {"deployment.kubernetes.io/revision": "1"}}}`, pod + name + `}`,
		},
		"a Secret's values go": {secret + name + `, "type": "Opaque", "data": {"a": "eA=="}}`, secret + name + `, "type": "Opaque"}`},
	} {
		t.Run(behaviour, func(t *testing.T) {
			live := tree(t, c[0])
			assert.Equal(t, tree(t, c[1]), Extract(live, podSchema))
			assert.Equal(t, tree(t, c[0]), live, "the live object was mutated")
		})
	}
}
