package kubectl

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func treeOf(t *testing.T, text string) map[string]any {
	tree, err := readFirst(text)
	require.NoError(t, err)
	return payload.Object(tree)
}

func pod(value string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{env: [{name: A, value: " + value + "}]}]}}"
}

func TestAPathHasTheOddPluralsOfThePeers(t *testing.T) {
	for want, ref := range map[string]cluster.Ref{
		"/api/v1/namespaces/shop/endpointses/db":       {APIVersion: "v1", Kind: "Endpoints", Namespace: "shop", Name: "db"},
		"/apis/networking.k8s.io/v1/networkpolicys/no": {APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy", Name: "no"},
		"/apis/a.b/v1/ingresses/front":                 {APIVersion: "a.b/v1", Kind: "Ingress", Name: "front"},
	} {
		assert.Equal(t, want, PathOf(ref))
	}
}

func TestSplittingSaysWhatItLeavesOutAndQuotesNoValue(t *testing.T) {
	ctx, warnings := problem.Collect(t.Context())
	var documents Documents
	require.NoError(t, documents.Add(ctx, "content", "kind: A\n--- # fine\nkind: B\n--- {kind: C}\n"))
	assert.Equal(t, []string{"kind: A", "kind: B"}, documents.Texts)
	require.Len(t, warnings.List(), 1)
	assert.Contains(t, warnings.List()[0].Detail, "line 4 has more than a comment")

	require.ErrorContains(t, documents.Add(ctx, "b.yaml", "\n\nkind: D\n---\nkind: A"), "comes again as the document at line 5 of b.yaml")
	err := documents.Add(ctx, "c.yaml", "kind: E\nphrase: *hush-4711")
	require.ErrorContains(t, err, "c.yaml")
	assert.NotContains(t, err.Error(), "hush")
}

func TestEveryLineEndGivesTheSameManifests(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		var documents Documents
		text := strings.Join([]string{"apiVersion: v1", "kind: A", "---", "apiVersion: v1", "kind: B", ""}, lineEnd)
		require.NoError(t, documents.Add(t.Context(), "content", text))
		assert.ElementsMatch(t, []string{"apiVersion: v1\nkind: A\n", "apiVersion: v1\nkind: B\n"}, slices.Collect(maps.Values(documents.Manifests)), "%q", lineEnd)
	}
}

func TestADottedPathMayHaveDotsInItsKeys(t *testing.T) {
	tree := treeOf(t, "{a: {b.c/d: 1, b: {c: 2}}, items: [{x: 1}, {x: 2}]}")
	assert.Equal(t, []string{`a["b.c/d"]`, "a.b.c", "items[1].x"}, morph.Texts(resolve(tree, []string{"a.b.c/d", "a.b.c", "items.1.x", "items.2", "a.b.c/"})))
	assert.Equal(t, "items[1].x", parseQuery("items.[1].x").String())
	assert.Equal(t, "2", payload.Text(Lookup(tree, "items[1].x")))
}

func TestAHiddenValueShowsAsACountOfItsChanges(t *testing.T) {
	var state State
	for _, step := range []struct{ value, shown string }{{"a", "1"}, {"a", "1"}, {"b", "2"}, {"b", "2"}, {"a", "3"}} {
		a := Arguments{YAML: pod(step.value)}
		shown, err := state.Show(a)
		require.NoError(t, err)
		assert.Contains(t, shown, "value: (sensitive value "+step.shown+")")
		state.Arguments, state.Shown = a, shown
	}
	forPeer, err := AttributesForPeer(map[string]any{"yaml_body": state.YAML, "override_namespace": "shop", "sensitive_fields": []any{"metadata.name"}})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)name: \(sensitive value\)\n  namespace: shop\n.*value: a\n`, forPeer["yaml_body_parsed"])
}

func TestASecretStaysHiddenBesideSensitiveFields(t *testing.T) {
	shown, err := State{}.Show(Arguments{YAML: "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hush, b: hush}}", SensitiveFields: []string{"stringData.a"}})
	require.NoError(t, err)
	assert.Contains(t, shown, "stringData:\n  a: (sensitive value)\n  b: (sensitive value 1)\n")
}

func TestAFingerprintHasTheConfiguredFieldsThatAreLive(t *testing.T) {
	manifest := treeOf(t, "{kind: A, items: [1], absent: 1, ignored: {a: 1}, status: {a: 1}}")
	live := treeOf(t, "{kind: ' A ', items: [2, 3], other: 1, ignored: {a: 1}, status: {a: 1}}")
	assert.Equal(t, "items.#="+Digest("2")+"\nitems.0="+Digest("2")+"\nkind="+Digest("A"), Alekc2.fingerprint(manifest, live, []string{"ignored"}))
	assert.Equal(t, Digest("items.#=2,items.0=2,kind=A"), Gavinbunney.fingerprint(manifest, live, []string{"ignored"}))
}

func TestDriftShowsNoMoreThanIsAskedFor(t *testing.T) {
	drifted := treeOf(t, "{spec: {size: 2, db: {phrase: hush}, password: hush}}")
	var drift []object.Drift
	for _, path := range []string{"spec.size", "spec.db", "spec.password"} {
		drift = append(drift, object.Drift{Path: morph.KnownPath(path)})
	}
	const hidden = "spec.db: (changed in the cluster)\nspec.password: (changed in the cluster)\nspec.size: "
	for values, size := range map[string]string{"none": morph.Placeholder, "hash": "(sha256:" + Digest("2\n")[:8] + ")", "full": "2"} {
		assert.Equal(t, hidden+size+"\n", Arguments{ShowDriftValues: values, MaskPaths: []string{"**.ph*"}}.showDrift(object.Spec{}, drift, drifted))
	}
}

func TestOnlyAnotherObjectOrForceNewNeedsANewResource(t *testing.T) {
	named := func(apiVersion, namespace string) string {
		return "{apiVersion: " + apiVersion + ", kind: A, metadata: {name: a, namespace: '" + namespace + "'}}"
	}
	state := State{Arguments: Arguments{YAML: named("a.b/v1", "")}}.Recovered()
	for _, c := range []struct {
		a    Arguments
		want bool
	}{
		{Arguments{YAML: named("a.b/v1", "default")}, false},
		{Arguments{YAML: named("a.b/v1", "default"), ForceNew: true}, true},
		{Arguments{YAML: named("a.b/v1", ""), OverrideNamespace: "shop"}, true},
		{Arguments{YAML: named("a.b/v2", "")}, true},
		{Arguments{YAML: named("a.b/v2", ""), UpgradeAPIVersion: true}, false},
		{Arguments{YAML: named("c.d/v1", ""), UpgradeAPIVersion: true}, true},
		{Arguments{IsUnknown: true}, false},
		{Arguments{IsUnknown: true, ForceNew: true}, true},
	} {
		spec, err := Provider{}.spec(c.a, "")
		require.NoError(t, err)
		assert.Equal(t, c.want, state.needsNewResource(c.a, spec), "%+v", c.a)
	}
}

func TestTheArgumentsChooseThePolicyTheWaitAndThePatience(t *testing.T) {
	assert.Equal(t, change.Foreground, Arguments{WaitForDelete: true}.policy())
	assert.Equal(t, change.Background, Arguments{WaitForDelete: true, DeleteCascade: "Background"}.policy())
	assert.Equal(t, change.Keep, Arguments{WaitForDelete: true, ApplyOnly: true}.policy())
	assert.True(t, Alekc2.awaitsRolloutOf(kinds.StatefulSet))
	assert.False(t, Gavinbunney.awaitsRolloutOf(kinds.StatefulSet))
	assert.Equal(t, 7500*time.Millisecond, Provider{Retries: 2}.patience())
	assert.Equal(t, 30*time.Second, Provider{Retries: 15}.patience()-Provider{Retries: 14}.patience())
}

func TestTheValuesOfSensitiveVarsAreTakenOutOfAMessage(t *testing.T) {
	assert.Equal(t, `the key "(sensitive value)" or (sensitive value)`, Redact(`the key "a\nb" or hush-hush`, []string{"hush", "a\nb", "hush-hush", ""}))
}
