package cluster

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func schemaOf(t *testing.T, client *Client, apiVersion, kind string) (*openapi.Schema, error) {
	resource, err := client.Resource(t.Context(), apiVersion, kind)
	if err != nil {
		return nil, err
	}
	return client.Schema(t.Context(), resource)
}

func TestEachGroupAndVersionIsFetchedOnce(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)

	var askers sync.WaitGroup
	for range 10 {
		for kind, apiVersion := range map[string]string{"Deployment": "apps/v1", "DaemonSet": "apps/v1", "Secret": "v1"} {
			askers.Go(func() {
				schema, err := schemaOf(t, client, apiVersion, kind)
				assert.NotNil(t, schema, err)
			})
		}
	}
	askers.Wait()

	assert.Len(t, proxy.Requests(), 4)
}

func TestFailuresAreNotRememberedAndHarmNoOtherGroup(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	client.patience = briefly

	for _, path := range []string{"^/apis/batch/v1", "^/openapi/v3/apis/batch/v1"} {
		proxy.Add(faults.Rule{Path: path, Fault: faults.Status(http.StatusServiceUnavailable, "away")})
		_, err := schemaOf(t, client, "batch/v1", "Job")
		require.EqualError(t, err, "away")
		_, err = schemaOf(t, client, "policy/v1", "PodDisruptionBudget")
		require.NoError(t, err)
		proxy.Clear()
	}

	schema, err := schemaOf(t, client, "batch/v1", "Job")
	require.NoError(t, err)
	assert.NotNil(t, schema)
}

func TestAForbiddenOrAbsentSchemaIsNoSchema(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Path: "^/openapi/v3/api/", Fault: faults.Status(http.StatusForbidden, "no")})

	for _, resource := range []Resource{configMaps, {APIVersion: "absent.example.test/v1", Kind: "Widget"}} {
		schema, err := client.Schema(t.Context(), resource)
		require.NoError(t, err)
		assert.Nil(t, schema)
	}
}

func TestAMisspelledKindGetsASuggestion(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)

	_, err := client.Resource(t.Context(), "apps/v1", "Deploymnet")

	require.ErrorIs(t, err, ErrNoKind)
	assert.ErrorContains(t, err, `Did you mean "Deployment"?`)
}

func TestAKindIsSeenToComeAndGo(t *testing.T) {
	t.Parallel()
	shared, group := testcluster.Shared(t), testcluster.UniqueName()+".example.test"
	client, _ := proxied(t)
	ref := Ref{APIVersion: group + "/v2", Kind: "Widget", Namespace: "ignored", Name: "w"}
	_, err := client.Open(t.Context(), ref)
	require.ErrorIs(t, err, ErrNoKind)

	shared.Apply(t, "test", fmt.Sprintf(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "widgets.%[1]s"}, "spec": {"group": %[1]q, "scope": "Cluster", "names": {"plural": "widgets", "kind": "Widget"},
		"versions": [{"name": "v2", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`, group))
	var handle Handle
	testcluster.Eventually(t, func(attempt *assert.CollectT) {
		handle, err = client.Open(t.Context(), ref)
		require.NoError(attempt, err)
		resource, err := client.AnyVersion(t.Context(), kinds.Named(group+"/v1", "Widget"))
		require.NoError(attempt, err)
		schema, err := client.FreshSchema(t.Context(), resource)
		require.NoError(attempt, err)
		require.NotNil(attempt, schema)
	})
	assert.Empty(t, handle.Ref.Namespace)

	shared.Delete(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "widgets."+group)
	testcluster.Eventually(t, func(attempt *assert.CollectT) {
		_, err := handle.Get(t.Context())
		require.ErrorIs(attempt, err, ErrNoKind)
		_, err = client.AnyVersion(t.Context(), ref.GroupKind())
		require.ErrorIs(attempt, err, ErrNoKind)
	})
}
