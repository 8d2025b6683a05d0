package bundle

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// tree reads YAML.
func tree(t *testing.T, text string) any {
	t.Helper()
	documents, err := yamldoc.Read("{it: " + text + "}")
	require.NoError(t, err)
	return payload.At(documents[0].Value, "it")
}

func withPatches(patches any, texts ...string) (change.Content, error) {
	return new(Parser).Parse(Source{YAML: joined(texts), Namespace: "shop", Patches: patches})
}

func TestAPatchMergesMapsByKeyAndListsByMergeKey(t *testing.T) {
	pod, gate := named("v1", "Pod", "a"), named("example.test/v1", "Gate", "a")
	crd := named("apiextensions.k8s.io/v1", "CustomResourceDefinition", "gates") + `, spec: {group: example.test, names: {kind: Gate}, versions: [
		{name: v1, schema: {openAPIV3Schema: {type: object, properties: {doors: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}}}}}]}`
	for name, c := range map[string]struct{ object, base, patch, want, other string }{
		"items by name, at any depth": {pod,
			"spec: {containers: [{name: a}, {name: b, args: [x, z], env: [{name: A, value: a}, {name: B, value: b}]}]}",
			"spec: {containers: [{name: b, args: [q], env: [{name: C, value: c}, {name: A, value: z}]}]}",
			"spec: {containers: [{name: a}, {name: b, args: [q], env: [{name: A, value: z}, {name: B, value: b}, {name: C, value: c}]}]}", ""},
		"a key that is left to its default": {named("v1", "Service", "a"),
			"spec: {ports: [{port: 53}, {port: 53, protocol: UDP}]}", "spec: {ports: [{port: 53, protocol: TCP, name: a}]}",
			"spec: {ports: [{port: 53, protocol: TCP, name: a}, {port: 53, protocol: UDP}]}", ""},
		"null":                    {pod, "spec: {hostname: a, tolerations: [{key: a}]}", "spec: {tolerations: null, absent: null}", "spec: {hostname: a}", ""},
		"the document's own null": {gate, "values: {user: null, size: 1}", "values: {size: null}", "values: {user: null}", ""},
		"a Secret's key in either field": {named("v1", "Secret", "a"),
			"stringData: {a: x, b: x}, data: {c: eA==}", "data: {a: eg==}, stringData: {c: null}", "stringData: {b: x}, data: {a: eg==}", ""},
		"a custom kind by its CRD":   {gate, "doors: [{id: 1}, {id: 2}]", "doors: [{id: 2, open: true}]", "doors: [{id: 1}, {id: 2, open: true}]", crd},
		"a custom kind with no keys": {gate, "env: [{name: a}]", "env: [{name: b}]", "env: [{name: b}]", ""},
	} {
		content, err := withPatches(tree(t, "[null, {"+c.object+", "+c.patch+"}]"), c.object+", "+c.base, c.other)
		require.NoError(t, err, name)
		assert.Equal(t, parsed(t, "shop", c.object+", "+c.want)[0].Manifest, content.Objects[0].Manifest, name)
	}
}

func TestSpellingFollowsTheValuesThatAPatchLeaves(t *testing.T) {
	pod := named("v1", "Pod", "a")
	content, err := withPatches(tree(t, "[{"+pod+", spec: {hostname: 2, containers: [{name: a, ports: [{containerPort: 8, name: web}]}]}}]"),
		pod+", spec: {hostname: 1.10, subdomain: 1.20, containers: [{name: a, ports: [{containerPort: 010}]}]}")
	require.NoError(t, err)
	asText := morph.Respell(content.Objects[0].Manifest, content.Objects[0].SourceText, func(_ morph.Path, _ any, text string) any { return text })
	text, err := json.Marshal(asText["spec"])
	require.NoError(t, err)
	assert.JSONEq(t, `{"hostname": 2, "subdomain": "1.20", "containers": [{"name": "a", "ports": [{"containerPort": 8, "name": "web"}]}]}`, string(text))
}

func TestAPatchMustNameExactlyOneObject(t *testing.T) {
	texts := []string{
		named("v1", "ConfigMap", "settings"), named("v1", "ConfigMap", "twin"), named("v1", "ConfigMap", "twin, namespace: away"),
		named("v1", "Secret", "both"), hookText("Secret", "both", "pre-install", ""),
	}
	for patch, fault := range map[string]string{
		named("v1", "ConfigMap", "setings"):                                     `patches\[0\] is for ConfigMap setings .* Did you mean "settings"`,
		named("v1", "Secret", "settings"):                                       `(?s)does not have.*ConfigMap shop/settings in v1`,
		named("v1", "ConfigMap", "twin"):                                        `(?s)shop/twin.*away/twin.*set metadata.namespace`,
		named("v1", "Secret", "both"):                                           `(?s)has 2.*annotation "helm.sh/hook"`,
		"kind: Secret":                                                          `patches\[0\] lacks apiVersion`,
		named("v1", "ConfigMap", "twin, namespace: shop"):                       "",
		named("v1", "Secret", "both, annotations: {helm.sh/hook: pre-install}"): "",
		named("v1", "Secret", "both, annotations: {helm.sh/hook: null}"):        "",
	} {
		if _, err := withPatches(tree(t, "[{"+patch+"}]"), texts...); fault == "" {
			require.NoError(t, err, patch)
		} else {
			require.Error(t, err, patch)
			assert.Regexp(t, fault, err.Error())
		}
	}
	_, err := withPatches(tree(t, "{kind: Secret}"), texts...)
	require.ErrorContains(t, err, "must be a list")
}

func TestAnItemOfAPatchMustHaveItsMergeKey(t *testing.T) {
	pod := named("v1", "Pod", "a")
	_, err := withPatches(tree(t, "[{"+pod+", spec: {containers: [{name: a, ports: [{containerPort: 80}, {name: web}]}]}}]"), pod)
	require.ErrorContains(t, err, "patches[0] is for Pod shop/a, and lacks spec.containers[0].ports[1].containerPort.")
}

func TestAnUnknownInAPatchHidesOnlyWhatItDecides(t *testing.T) {
	patch := payload.Object(tree(t, "{"+named("v1", "ConfigMap", "a")+"}"))
	texts := []string{named("v1", "ConfigMap", "a"), named("v1", "ConfigMap", "b")}
	content, err := withPatches([]any{payload.With(patch, payload.Unknown{}, "data", "key")}, texts...)
	require.NoError(t, err)
	planned := State{}.Plan(content.Objects, nil, morph.Visibility{})
	assert.False(t, content.Unknown)
	assert.False(t, payload.Known(planned["ConfigMap/shop/a"]))
	assert.True(t, payload.Known(planned["ConfigMap/shop/b"]))

	for _, patches := range []any{
		payload.Unknown{}, []any{payload.Unknown{}}, []any{payload.With(patch, payload.Unknown{}, "metadata", "name")},
		[]any{payload.With(patch, payload.Unknown{}, "metadata", "annotations")},
	} {
		content, err := withPatches(patches, texts...)
		require.NoError(t, err)
		assert.True(t, content.Unknown, patches)
	}
}

func TestOnlyAFieldThatTheBundleSetsOtherwiseIsContested(t *testing.T) {
	fields := func(data string) map[string]any {
		return payload.Object(tree(t, "{"+named("v1", "ConfigMap", "a")+", data: "+data+"}"))
	}
	bundled := session.Fields{Manifest: fields("{changed: a, same: a, removed: a, computed: a}"), Computed: []morph.Path{morph.PathOf("data", "computed")}}
	patching := session.Fields{Manifest: fields("{changed: b, same: a, added: b, computed: b}"), Removed: []morph.Path{morph.PathOf("data", "removed")}}
	assert.Equal(t, []string{"data.changed", "data.removed"}, morph.Texts(overlappingPaths(bundled, patching, nil)))
}

func hookText(kind, name, events, annotations string) string {
	apiVersion := "v1"
	if kind == "Job" {
		apiVersion = "batch/v1"
	}
	return named(apiVersion, kind, fmt.Sprintf("%s, annotations: {helm.sh/hook: %q, %s}", name, events, annotations))
}
