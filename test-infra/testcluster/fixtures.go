package testcluster

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/dynamic"
)

const (
	fixtureManager = "testcluster"
	anyFields      = `{"type": "object", "x-kubernetes-preserve-unknown-fields": true}`
	crdTemplate    = `{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "%[1]s.%[2]s"},
		"spec": {
			"group": %[2]q, "scope": "Namespaced", "names": {"plural": %[1]q, "kind": %[3]q},
			"versions": [{
				"name": "v1", "served": true, "storage": true,
				"subresources": {"status": {}}, "schema": {"openAPIV3Schema": %[4]s}
			}]
		}
	}`
)

// UniqueName returns a DNS label that no other test uses, for cluster-wide objects.
func UniqueName() string {
	return "test-" + rand.String(10)
}

// Namespace makes a namespace that is ready for pods, and deletes it after the test.
// Its pods never run on a real node: they stay Pending unless package kubelet serves them.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	name := c.namespace(t, true)
	c.keepOffRealNodes(t, name)
	return name
}

// NamespaceOnRealNodes is like Namespace, but leaves its pods to the cluster's own scheduler and kubelets.
func (c *Cluster) NamespaceOnRealNodes(t testing.TB) string {
	t.Helper()
	return c.namespace(t, false)
}

func (c *Cluster) namespace(t testing.TB, standIn bool) string {
	t.Helper()
	name := UniqueName()
	c.Apply(t, fixtureManager, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q, "labels": {%q: "%t"}}}`,
		name, standInLabel, standIn))
	t.Cleanup(func() { c.Delete(t, "v1", "Namespace", "", name) })
	require.NoError(t, poll(t.Context(), func(ctx context.Context) error { return c.findDefaultAccount(ctx, name) }))
	return name
}

// findDefaultAccount succeeds once the controllers have seen the namespace. Pods are refused until then.
func (c *Cluster) findDefaultAccount(ctx context.Context, namespace string) error {
	_, err := c.typed.CoreV1().ServiceAccounts(namespace).Get(ctx, "default", metav1.GetOptions{})
	return err
}

// CRD defines a namespaced kind with a status subresource in a fresh group, and
// deletes it after the test. specSchema is the JSON schema of spec; "" leaves the
// whole kind schemaless. It returns once the kind is served and has an OpenAPI document.
func (c *Cluster) CRD(t testing.TB, kind, specSchema string) (apiVersion string) {
	t.Helper()
	gvk := schema.GroupVersionKind{Group: UniqueName() + ".example.test", Version: "v1", Kind: kind}
	plural, _ := meta.UnsafeGuessKindToResource(gvk)
	root := anyFields
	if specSchema != "" {
		root = fmt.Sprintf(`{"type": "object", "properties": {"spec": %s, "status": %s}}`, specSchema, anyFields)
	}
	c.Apply(t, fixtureManager, fmt.Sprintf(crdTemplate, plural.Resource, gvk.Group, kind, root))
	t.Cleanup(func() {
		c.Delete(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural.GroupResource().String())
	})
	apiVersion = gvk.GroupVersion().String()
	require.NoError(t, poll(t.Context(), func(context.Context) error { return c.findSchema(apiVersion, kind) }))
	require.NoError(t, poll(t.Context(), func(context.Context) error { return c.call(apiVersion, kind, "", list) }))
	return apiVersion
}

// findSchema goes through the index of /openapi/v3, as a client would: it trails the documents.
func (c *Cluster) findSchema(apiVersion, kind string) error {
	index, err := c.typed.Discovery().OpenAPIV3().Paths()
	if err != nil {
		return err
	}
	entry, listed := index["apis/"+apiVersion]
	if !listed {
		return fmt.Errorf("/openapi/v3 does not list %s", apiVersion)
	}
	document, err := entry.Schema("application/json")
	if err == nil && !bytes.Contains(document, []byte(`"`+kind+`"`)) {
		return fmt.Errorf("the OpenAPI document of %s lacks %s", apiVersion, kind)
	}
	return err
}

func list(ctx context.Context, client dynamic.ResourceInterface) error {
	_, err := client.List(ctx, metav1.ListOptions{})
	return err
}
