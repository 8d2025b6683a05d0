package morph

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// deploymentSchema is a part of the real one, with each sort of container in it.
var deploymentSchema = func() *openapi.Schema {
	type fields = map[string]*openapi.Schema
	scalar := func(t openapi.Type) *openapi.Schema { return &openapi.Schema{Type: t} }
	object := func(f fields) *openapi.Schema { return &openapi.Schema{Type: openapi.Object, Fields: f} }
	mapOf := func(t openapi.Type) *openapi.Schema {
		return &openapi.Schema{Type: openapi.Object, Open: true, Element: scalar(t)}
	}
	list := func(item *openapi.Schema, keys ...string) *openapi.Schema {
		return &openapi.Schema{Type: openapi.List, Element: item, Keys: keys}
	}
	text, whole := scalar(openapi.String), scalar(openapi.Integer)
	metadata := object(fields{"name": text, "namespace": text, "labels": mapOf(openapi.String), "annotations": mapOf(openapi.String)})
	container := object(fields{
		"name": text, "image": text, "imagePullPolicy": text, "args": list(text),
		"env":       list(object(fields{"name": text, "value": text, "valueFrom": nil}), "name"),
		"ports":     list(object(fields{"containerPort": whole, "protocol": {Type: openapi.String, Default: `"TCP"`}}), "containerPort", "protocol"),
		"resources": object(fields{"limits": mapOf(openapi.Quantity)}),
	})
	return object(fields{"apiVersion": text, "kind": text, "metadata": metadata, "status": nil, "spec": object(fields{
		"replicas": whole, "paused": scalar(openapi.Boolean), "selector": object(fields{"matchLabels": mapOf(openapi.String)}),
		"strategy": object(fields{"type": text, "rollingUpdate": object(fields{"maxSurge": scalar(openapi.IntOrString)})}),
		"template": object(fields{"metadata": metadata, "spec": object(fields{"containers": list(container, "name")})}),
	})})
}()

const deployment = `{"apiVersion": "apps/v1", "kind": "Deployment",
	"metadata": {"name": "web", "namespace": "shop", "labels": {"app": "web", "tier": "front"}},
	"spec": {"replicas": 3, "selector": {"matchLabels": {"app": "web"}}, "strategy": {"type": "RollingUpdate"},
		"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [
			{"name": "web", "image": "web:1", "args": ["-v"], "ports": [{"containerPort": 80}],
				"env": [{"name": "KEY", "value": "s3cr3t"}, {"name": "POD", "valueFrom": {}}], "resources": {"limits": {"cpu": 0.5}}},
			{"name": "log", "image": "log:1"}]}}}}`

const firstContainer = "spec.template.spec.containers[0]"

// tree reads JSON in which "?" is unknown, after replacing each of some texts by the one that follows it.
func tree(t testing.TB, text string, edits ...string) map[string]any {
	t.Helper()
	for i := 0; i < len(edits); i += 2 {
		require.Contains(t, text, edits[i])
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	parsed, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return rebuild(parsed, nil, func(value any, _ Path) any {
		if value == "?" {
			return unknown
		}
		return value
	}).(map[string]any)
}

// served is the deployment as a server and its controller leave it, with further edits.
func served(t testing.TB, edits ...string) map[string]any {
	return tree(t, deployment, append([]string{
		`0.5`, `"500m"`, `80}`, `80, "protocol": "TCP"}`, `"RollingUpdate"`, `"RollingUpdate", "rollingUpdate": {"maxSurge": "25%"}`,
		`"shop",`, `"shop", "uid": "1", "resourceVersion": "7", "annotations": {"deployment.kubernetes.io/revision": "1"},`,
		`"kind"`, `"status": {"replicas": 3}, "kind"`,
	}, edits...)...)
}

func at(t testing.TB, object any, path string) any { return paths(t, path)[0].Get(object) }

func BenchmarkBody(b *testing.B) {
	manifest := tree(b, deployment)
	for b.Loop() {
		Body(manifest, deploymentSchema)
	}
}

func BenchmarkShow(b *testing.B) {
	live := served(b)
	for b.Loop() {
		Show(live, deploymentSchema, Options{}, nil)
	}
}

func BenchmarkPlanUpdate(b *testing.B) {
	update := Update{
		Before: tree(b, deployment), After: tree(b, deployment, "web:1", "web:2"),
		Prior: Show(served(b), deploymentSchema, Options{}, nil),
	}
	for b.Loop() {
		PlanUpdate(update, Options{})
	}
}

func BenchmarkDrift(b *testing.B) {
	body, _ := Body(tree(b, deployment), deploymentSchema)
	baseline, live := NewBaseline(body, served(b), deploymentSchema), served(b, "web:1", "web:2")
	for b.Loop() {
		baseline.Drift(body, live, deploymentSchema)
	}
}
