package bundle

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// joined has one document for each text that is not empty, which is the inside of a YAML flow mapping.
func joined(texts []string) (all string) {
	for _, text := range texts {
		if text != "" {
			all += "---\n{" + text + "}\n"
		}
	}
	return all
}

func parsed(t *testing.T, namespace string, texts ...string) []change.Desired {
	t.Helper()
	content, err := new(Parser).Parse(Source{YAML: joined(texts), Namespace: namespace})
	require.NoError(t, err)
	return content.Objects
}

func named(apiVersion, kind, name string) string {
	return fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {name: %s}", apiVersion, kind, name)
}

// applied returns the state after an apply of the documents, on a connection whose namespace is "home".
func applied(prior State, documents []change.Desired) State {
	objects := change.Inventory{}
	for _, d := range documents {
		ref := d.Ref
		if ref.Namespace == "" && !ref.GroupKind().ClusterScoped() {
			ref.Namespace = "home"
		}
		objects[d.Key] = change.Recorded{Record: object.Record{Ref: ref}, Manifest: d.Manifest}
	}
	return prior.After(objects, morph.Visibility{})
}

func keys(documents []change.Desired) []string {
	var all []string
	for _, d := range documents {
		all = append(all, d.Key)
	}
	return all
}

func TestKeysHaveANamespaceOnlyWhereTheKindDoes(t *testing.T) {
	assert.Equal(t, []string{
		"Deployment.apps/shop/web", "ConfigMap/own/web", "Namespace/web", "Job.batch/shop/run-*",
		"Zone.example.test/east", "CustomResourceDefinition.apiextensions.k8s.io/zones",
	}, keys(parsed(t, "shop",
		named("apps/v1", "Deployment", "web"), named("v1", "ConfigMap", "web, namespace: own"), named("v1", "Namespace", "web"),
		"apiVersion: batch/v1, kind: Job, metadata: {generateName: run-}", named("example.test/v1", "Zone", "east"),
		named("apiextensions.k8s.io/v1", "CustomResourceDefinition", "zones")+", spec: {group: example.test, scope: Cluster, names: {kind: Zone}}",
	)))
}

func TestAHiddenValueShowsHowOftenItChangedAndNothingOfItself(t *testing.T) {
	var state State
	for _, step := range []struct {
		password string
		shown    int
	}{{"first", 1}, {"first", 1}, {"second", 2}, {"first", 3}} {
		documents := parsed(t, "", named("v1", "Secret", "login")+", stringData: {user: robot, password: "+step.password+"}")
		assert.JSONEq(t, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"},
			"data": {"user": "(sensitive value 1)", "password": "(sensitive value %d)"}}`, step.shown), payload.Text(state.Plan(documents, nil, morph.Visibility{}), "Secret/login"))
		state = applied(state, documents)
	}
}

func TestAPlanShowsScalarsAsTheyAreSent(t *testing.T) {
	texts := State{}.Plan(parsed(t, "", named("v1", "Pod", "010, labels: {a: NO}")+", spec: {mode: 0644, version: 1.10, containers: [{args: [on]}]}"), nil, morph.Visibility{})
	assert.Equal(t, map[string]any{"Pod/010": `{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"a":"NO"},"name":"010"},` +
		`"spec":{"containers":[{"args":["on"]}],"mode":420,"version":1.10}}`}, texts)
}

func TestAStoredTextWithAForgottenSeparatorStillOpens(t *testing.T) {
	const text = "apiVersion: v1\nkind: A\nmetadata: {name: a}\nmetadata: {name: b}\n"
	var parser Parser
	content, err := parser.Parse(Source{YAML: text})
	require.NoError(t, err)
	assert.Equal(t, []string{"A/b"}, keys(content.Objects))
	assert.ErrorContains(t, parser.CheckSeparators(text), "line 4 repeats a key of document 1")
}

func TestATaintedMembersTextNamesItsObjectInFull(t *testing.T) {
	documents := parsed(t, "", named("v1", "ConfigMap", "made"))
	made := applied(nil, documents)["ConfigMap/made"].Recorded
	made.Tainted = true

	_, texts := State{}.After(change.Inventory{"ConfigMap/made": made}, morph.Visibility{}).Close(documents)
	members, err := Recover(texts)
	require.NoError(t, err)
	assert.Equal(t, cluster.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: "home", Name: "made"}, members["ConfigMap/made"].Record.Ref)
}

func TestAHooksHiddenValueShowsThatItChanged(t *testing.T) {
	withKey := func(value string) change.Content {
		content, err := withPatches(nil, named("v1", "Secret", "a, annotations: {helm.sh/hook: pre-install}")+", stringData: {key: "+value+"}")
		require.NoError(t, err)
		return content
	}
	before, after := withKey("first"), withKey("second")
	texts := HookTexts(after, HookRevisions{}.Revise(before, after, morph.Visibility{}), nil, morph.Visibility{})
	assert.Contains(t, payload.Text(texts, "Secret/shop/a (pre-install)"), `"key":"(sensitive value 2)"`)
}

func TestACRDIsFromTheCRDsFolderByItsSourceComment(t *testing.T) {
	crd := func(name string) string {
		return "{" + named("apiextensions.k8s.io/v1", "CustomResourceDefinition", name) + "}\n"
	}
	text := crd("none") + "---\n# Source: shop/crds/all.yaml\n" + crd("first") + "---\n" + crd("second") +
		"---\n# Source: shop/templates/crds/a.yaml\n" + crd("template") + "---\n# Source: shop/charts/db/crds/a.yaml\n---\n" + crd("subchart")
	for _, lineEnd := range []string{"\n", "\r\n"} {
		content, err := new(Parser).Parse(Source{YAML: strings.ReplaceAll(text, "\n", lineEnd)})
		require.NoError(t, err)
		var inFolder []string
		for _, desired := range content.Objects {
			if desired.InCRDsFolder {
				inFolder = append(inFolder, desired.Ref.Name)
			}
		}
		assert.Equal(t, []string{"first", "second", "subchart"}, inFolder)
	}
}

func TestEqualDocumentsAreOneObject(t *testing.T) {
	settings := named("v1", "ConfigMap", "settings")
	assert.Equal(t, []string{"ConfigMap/shop/settings"}, keys(parsed(t, "shop", settings, named("v1", "ConfigMap", "settings, namespace: shop"))))
	_, err := withPatches(nil, settings, settings+", data: {a: b}")
	assert.ErrorContains(t, err, "are both ConfigMap shop/settings, and they differ")
}

func TestTheItemsOfAListThatIsAHookAreHooks(t *testing.T) {
	list := joined([]string{named("v1", "List", "all, annotations: {helm.sh/hook: pre-delete}") + ", items: [{" + named("batch/v1", "Job", "wipe") + "}]"})
	content, err := new(Parser).Parse(Source{YAML: list})
	require.NoError(t, err)
	require.Len(t, content.Hooks, 1)
	assert.Equal(t, "Job.batch/wipe (pre-delete)", content.Hooks[0].Label())

	content, err = new(Parser).Parse(Source{YAML: list, NoHooks: true})
	require.NoError(t, err)
	assert.Nil(t, payload.At(content.Objects[0].Manifest, "metadata", "annotations"))
}

func TestABlankIsEmptyTextOnlyInAMapOrListOfStrings(t *testing.T) {
	for _, c := range []struct{ apiVersion, kind, written, want string }{
		{"v1", "Secret", "data: {password: }", `"data": {"password": ""}`},
		{"v1", "Service", "spec: {selector: {app: }, clusterIP: , ports: [~]}", `"spec": {"selector": {"app": ""}, "clusterIP": null, "ports": [null]}`},
		{"v1", "Pod", "spec: {nodeSelector: , containers: [{args: [a, ~, b], env: [{value: }]}]}", `"spec": {"nodeSelector": null, "containers": [{"args": ["a", "", "b"], "env": [{"value": null}]}]}`},
		{"apps/v1", "Deployment", "spec: {selector: {matchLabels: {app: }, matchExpressions: }}", `"spec": {"selector": {"matchLabels": {"app": ""}, "matchExpressions": null}}`},
		{"rbac.authorization.k8s.io/v1", "Role", "rules: [{apiGroups: [~], resourceNames: [a, ~]}]", `"rules": [{"apiGroups": [""], "resourceNames": ["a", ""]}]`},
		{"storage.k8s.io/v1", "StorageClass", "parameters: {zone: }", `"parameters": {"zone": ""}`},
		{"a.test/v1", "Widget", "spec: {labels: {app: }, args: [a, ~]}", `"spec": {"labels": {"app": null}, "args": ["a", null]}`},
	} {
		manifest := parsed(t, "", named(c.apiVersion, c.kind, "it")+", "+c.written)[0].Manifest
		got, err := json.Marshal(payload.Without(payload.Without(payload.Without(manifest, "metadata"), "kind"), "apiVersion"))
		require.NoError(t, err)
		assert.JSONEq(t, "{"+c.want+"}", string(got), c.kind)
	}
}
