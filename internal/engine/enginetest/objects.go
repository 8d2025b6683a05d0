// Package enginetest lets the engine's tests describe resources in a line each, and run them without a cluster.
package enginetest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Namespace is the connection's namespace, and that of every namespaced object which names none.
const Namespace = "shop"

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "Job": "batch/v1", "HorizontalPodAutoscaler": "autoscaling/v2",
	"CustomResourceDefinition": "apiextensions.k8s.io/v1", "APIService": "apiregistration.k8s.io/v1",
	"ClusterRole": "rbac.authorization.k8s.io/v1", "Widget": "a.test/v1", "Tenant": "a.test/v1", "Gauge": "metrics.test/v1",
}

// WidgetCRD describes the CRD of the kind Widget.
const WidgetCRD = "CustomResourceDefinition widgets.a.test spec: {group: a.test, names: {kind: Widget}}"

// Object reads a line such as "Secret login type: Opaque": a kind, a name, and the inside of a YAML flow mapping.
func Object(t testing.TB, line string) map[string]any {
	t.Helper()
	kind, rest, _ := strings.Cut(line, " ")
	name, fields, _ := strings.Cut(rest, " ")
	documents, err := yamldoc.Read("{" + fields + "}")
	require.NoError(t, err, line)
	manifest := payload.Object(documents[0].Value)

	ref := cluster.Ref{APIVersion: cmp.Or(payload.Text(manifest, "apiVersion"), apiVersions[kind], "v1"), Kind: kind, Name: name}
	if !ref.GroupKind().ClusterScoped() && kind != "Tenant" {
		ref.Namespace = cmp.Or(payload.Meta(manifest, "namespace"), Namespace)
	}
	return object.WithName(manifest, ref)
}

// Live is Object as a cluster has it. Its uid is its name.
func Live(t testing.TB, line string) map[string]any {
	t.Helper()
	live := Object(t, line)
	live = payload.With(live, cmp.Or(payload.Meta(live, "uid"), payload.Meta(live, "name")), "metadata", "uid")
	return payload.With(live, cmp.Or(payload.Meta(live, "resourceVersion"), "1"), "metadata", "resourceVersion")
}

// OwnedBy returns the metadata of an object that has those owners, each written as a kind and a name.
func OwnedBy(owners ...string) string {
	var references []string
	for _, owner := range owners {
		kind, name, _ := strings.Cut(owner, " ")
		references = append(references, fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s, uid: %[3]s}", cmp.Or(apiVersions[kind], "v1"), kind, name))
	}
	return "metadata: {ownerReferences: [" + strings.Join(references, ", ") + "]}"
}

// Hook returns the line of a hook. Annotations are further ones.
func Hook(kindAndName, events, annotations string) string {
	return fmt.Sprintf("%s metadata: {annotations: {helm.sh/hook: %q, %s}}", kindAndName, events, annotations)
}

// Content returns the objects and hooks that the lines describe.
func Content(t testing.TB, lines ...string) change.Content {
	t.Helper()
	var content change.Content
	for _, line := range lines {
		manifest := Object(t, line)
		desired := change.Desired{Key: cluster.RefOf(manifest).Key(), Ref: cluster.RefOf(manifest), Manifest: manifest}
		if hook, isHook := change.HookOf(desired); isHook {
			content.Hooks = append(content.Hooks, hook)
		} else {
			content.Objects = append(content.Objects, desired)
		}
	}
	return content
}

// Bundle returns the request of a bundle that has applied the first lines and now wants the second.
func Bundle(t testing.TB, before, after []string) change.Request {
	t.Helper()
	request := change.Request{Type: "bundle", Stored: Content(t, before...), Content: Content(t, after...), Recorded: change.Inventory{}, Namespace: Namespace}
	request.Action = change.ActionBetween(request.Stored, request.Content, "")
	for _, desired := range request.Stored.Objects {
		record := object.Record{Ref: desired.Ref, UID: desired.Ref.Name, Plural: pluralOf(desired.Ref.Kind)}
		request.Recorded[desired.Key] = change.Recorded{Record: record, Manifest: desired.Manifest, Version: "1"}
	}
	return request
}

// Single is Bundle for a resource that is one object. Before is "" for a new resource.
func Single(t testing.TB, before, after string) change.Request {
	t.Helper()
	request := change.ForObject("manifest", object.Spec{Manifest: Object(t, after)}, nil)
	request.Namespace, request.Resend = Namespace, before != after
	if before != "" {
		request.Recorded = Bundle(t, []string{before}, nil).Recorded
	}
	return request
}

// Edit changes the recorded object that has the name.
func Edit(request change.Request, name string, edit func(*change.Recorded)) {
	for key, recorded := range request.Recorded {
		if recorded.Record.Ref.Name == name {
			edit(&recorded)
			request.Recorded[key] = recorded
		}
	}
}

// Said returns the warnings and errors of some work as one line.
func Said(t testing.TB, work func(context.Context) error) string {
	ctx, warnings := problem.Collect(t.Context())
	var parts []string
	for _, fault := range problem.List(work(ctx)) {
		parts = append(parts, "Error: "+fault.Summary, fault.Detail)
	}
	for _, warning := range warnings.List() {
		parts = append(parts, "Warning: "+warning.Summary, warning.Detail)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func pluralOf(kind string) string { return strings.ToLower(kind) + "s" }
