package object

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	widget     = "example.test/v1 Widget"
	deployment = "apps/v1 Deployment"
	claim      = "v1 PersistentVolumeClaim"
	secret     = "v1 Secret"
	service    = "v1 Service"
)

// anyKind takes every field, and has a list that merges at spec.env.
var anyKind = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{
	"spec": {Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"env": {Type: openapi.List, Keys: []string{"name"}}}},
}}

func tree(t *testing.T, text string) map[string]any {
	t.Helper()
	parsed, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return payload.Object(parsed)
}

func refOf(kind string) cluster.Ref {
	apiVersion, name, _ := strings.Cut(kind, " ")
	return cluster.Ref{APIVersion: apiVersion, Kind: name, Namespace: "shop", Name: "it"}
}

func manifestOf(t *testing.T, kind, text string) map[string]any {
	return WithName(tree(t, text), refOf(kind))
}

// liveOf returns an object with the uid "ours". Each owner is a manager's name, then its FieldsV1; only Terraform applies.
func liveOf(t *testing.T, kind, text string, owners ...string) map[string]any {
	var entries []any
	for _, owner := range owners {
		name, fields, _ := strings.Cut(owner, " ")
		operation := map[bool]string{true: "Apply", false: "Update"}[name == DefaultManager]
		entries = append(entries, tree(t, fmt.Sprintf(`{"manager": %q, "operation": %q, "fieldsV1": %s}`, name, operation, fields)))
	}
	live := payload.With(manifestOf(t, kind, text), entries, "metadata", "managedFields")
	return payload.With(payload.With(live, "ours", "metadata", "uid"), "7", "metadata", "resourceVersion")
}

func priorOf(t *testing.T, kind, text string) *Prior {
	return &Prior{Manifest: manifestOf(t, kind, text), Record: Record{Ref: refOf(kind), UID: "ours", Manager: DefaultManager}}
}

func intentOf(spec Spec, prior *Prior) intent {
	in := newIntent(spec, prior)
	return in.withSchema(in.ref, anyKind)
}

func subjectOf(kind string) subject {
	in := intentOf(Spec{Manifest: WithName(nil, refOf(kind))}, nil)
	return in.subject(remote{redactor: in.redactor()})
}

func paths(texts ...string) (parsed []morph.Path) {
	for _, text := range texts {
		parsed = append(parsed, morph.KnownPath(text))
	}
	return parsed
}

func spelt(paths []morph.Path) string { return strings.Join(morph.Texts(paths), " ") }

// content returns what a body or live object holds beside its name and the server's own metadata.
func content(object map[string]any) map[string]any {
	return withoutName(morph.Remove(object, paths("metadata.resourceVersion", "metadata.uid", "metadata.managedFields")))
}
