package bundle

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func parsed(t *testing.T, namespace string, texts ...string) []Document {
	t.Helper()
	content, err := new(Parser).Parse(Source{YAML: joined(texts), Namespace: namespace})
	require.NoError(t, err)
	return content.Documents
}

func named(apiVersion, kind, name string) string {
	return fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {name: %s}", apiVersion, kind, name)
}

// applied returns the state after an apply of the documents, on a connection whose namespace is "home".
func applied(prior State, documents []Document) State {
	state := State{}
	for _, d := range documents {
		ref := d.Ref
		if ref.Namespace == "" && !ref.GroupKind().ClusterScoped() {
			ref.Namespace = "home"
		}
		state[d.Key] = Member{Record: object.Record{Ref: ref}, Revisions: prior[d.Key].revise(d.Manifest, morph.Visibility{}), manifest: d.Manifest}
	}
	return state
}

func keys(documents []Document) []string {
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

func TestWhatAnAPIServiceServesGoesInAfterIt(t *testing.T) {
	var order []string
	for _, stage := range documentStages(parsed(t, "",
		named("metrics.test/v1", "Gauge", "a"), named("apiregistration.k8s.io/v1", "APIService", "a")+", spec: {group: metrics.test, service: {}}",
		named("example.test/v1", "Widget", "a"), named("v1", "Secret", "a"), named("v1", "ServiceAccount", "a"), named("v1", "Namespace", "a"),
	)) {
		order = append(order, keys(stage)...)
	}
	assert.Equal(t, []string{
		"Namespace/a", "ServiceAccount/a", "Secret/a", "Widget.example.test/a", "APIService.apiregistration.k8s.io/a", "Gauge.metrics.test/a",
	}, order)
}

func TestOnlyAnotherObjectMakesAMemberLeave(t *testing.T) {
	state := applied(nil, parsed(t, "", named("autoscaling/v1", "HorizontalPodAutoscaler", "web")))
	for text, leaves := range map[string]bool{
		named("autoscaling/v2", "HorizontalPodAutoscaler", "web"):                  false,
		named("autoscaling/v1", "HorizontalPodAutoscaler", "web, namespace: home"): false,
		named("autoscaling/v1", "HorizontalPodAutoscaler", "web, namespace: away"): true,
		named("autoscaling/v1", "HorizontalPodAutoscaler", "api"):                  true,
		named("example.test/v1", "HorizontalPodAutoscaler", "web"):                 true,
	} {
		assert.Equal(t, leaves, len(state.leaving(state.pair(parsed(t, "", text), "home"))) > 0, text)
	}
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

func TestATaintedBundleCanDeleteWhatItMadeAndNotWhatItAdopted(t *testing.T) {
	documents := parsed(t, "", named("v1", "ConfigMap", "made"), named("v1", "ConfigMap", "adopted"))
	state := applied(nil, documents)
	adopted := state["ConfigMap/adopted"]
	adopted.adopted = true
	state["ConfigMap/adopted"] = adopted

	_, texts := state.Tainted(morph.Visibility{}).Close(documents)
	members, err := Recover(texts)
	require.NoError(t, err)
	require.Len(t, members, 1)
	assert.Equal(t, cluster.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: "home", Name: "made"}, members["ConfigMap/made"].Record.Ref)
}

func TestEachReportsEveryFaultButALostConnectionOnce(t *testing.T) {
	width := func() int { return 4 }
	items := slices.Repeat([]string{"fine", "refused", "panics"}, 20)
	err := each(t.Context(), width, items, func(item string) error {
		switch item {
		case "refused":
			return errors.New(item)
		case "panics":
			panic(item)
		}
		return nil
	})
	assert.Len(t, err.(interface{ Unwrap() []error }).Unwrap(), 40)

	var begun atomic.Int64
	err = each(t.Context(), width, items, func(string) error {
		begun.Add(1)
		return cluster.ErrNoAccess
	})
	assert.Equal(t, cluster.ErrNoAccess, err)
	assert.LessOrEqual(t, begun.Load(), int64(width()))
}
