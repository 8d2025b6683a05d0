package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestAnObjectIsTriedAppliedPatchedAndDeleted(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	handle, body := newConfigMap(t, client)
	body["data"] = map[string]any{"a": "ours"}
	ctx, ours := t.Context(), Write{Manager: "test"}

	_, err := handle.TryCreate(ctx, body, "test")
	require.NoError(t, err)
	object, err := handle.Get(ctx)
	require.NoError(t, err)
	require.Nil(t, object)

	_, err = handle.Apply(ctx, body, ours)
	require.NoError(t, err)
	_, err = handle.MergePatch(ctx, map[string]any{"data": map[string]any{"a": "theirs"}}, Write{Manager: "other"})
	require.NoError(t, err)
	_, err = handle.Apply(ctx, body, ours)
	require.Len(t, apierror.Of(err).Causes, 1)
	object, err = handle.Apply(ctx, body, Write{Manager: "test", Force: true})
	require.NoError(t, err)

	_, err = handle.Delete(ctx, Precondition{UID: "another-uid"}, metav1.DeletePropagationBackground)
	require.Equal(t, http.StatusConflict, apierror.Code(err))
	left, err := handle.Delete(ctx, Precondition{UID: payload.Meta(object, "uid")}, metav1.DeletePropagationBackground)
	require.NoError(t, err)
	assert.Nil(t, left)
}

func TestAnApplyRefusesAnUnknownField(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	handle, body := newConfigMap(t, client)
	body["dta"] = map[string]any{"a": "b"}

	_, err := handle.Apply(t.Context(), body, Write{Manager: "test"})

	assert.True(t, apierror.Is(err, apierror.Mistyped), err)
}

func TestADeleteReturnsOnlyAnObjectThatStays(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	// The server answers the delete of a ServiceAccount with the object, gone or not.
	accounts := Resource{APIVersion: "v1", Kind: "ServiceAccount", Plural: "serviceaccounts", Namespaced: true}
	namespace := testcluster.Shared(t).Namespace(t)
	for name, finalizers := range map[string][]any{"free": {}, "held": {"example.test/hold"}} {
		handle := client.Handle(accounts, Ref{Namespace: namespace, Name: name})
		body := map[string]any{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": map[string]any{"name": name, "finalizers": finalizers}}
		_, err := handle.Apply(t.Context(), body, Write{Manager: "test"})
		require.NoError(t, err)

		left, err := handle.Metadata().Delete(t.Context(), Precondition{}, metav1.DeletePropagationBackground)
		require.NoError(t, err)
		live, err := handle.Get(t.Context())
		require.NoError(t, err)

		assert.Equal(t, name == "held", left != nil, name)
		assert.Equal(t, live["metadata"], left["metadata"], name)
	}
	testcluster.Shared(t).Patch(t, "v1", "ServiceAccount", namespace, "held", `{"metadata": {"finalizers": null}}`)
}

func TestAMetadataHandleReadsNothingElse(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	handle, body := newConfigMap(t, client)
	body["data"] = map[string]any{"a": "b"}
	missing, err := handle.Metadata().Get(t.Context())
	require.NoError(t, err)
	require.Nil(t, missing)
	whole, err := handle.Apply(t.Context(), body, Write{Manager: "test"})
	require.NoError(t, err)

	brief, err := handle.Metadata().Get(t.Context())

	require.NoError(t, err)
	assert.Equal(t, whole["metadata"], brief["metadata"])
	assert.NotContains(t, brief, "data")
}

func TestValuesSurviveApplyExactly(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	apiVersion := testcluster.Shared(t).CRD(t, "Widget", "")
	var everyLowRune strings.Builder
	for r := range rune(0x100) {
		everyLowRune.WriteRune(r)
	}
	spec := map[string]any{
		"low": everyLowRune.String(), "high": " \u2028 \u2029 \ufeff\ufffd\ufffe\uffff😀\U0010ffff", "lookalikes": []any{"on", "0644", `\/`, `\u0041`},
		"<<":      map[string]any{"\u0085😀": ""},
		"numbers": []any{json.Number("9007199254740993"), json.Number("-0.000001")},
	}
	body := map[string]any{"apiVersion": apiVersion, "kind": "Widget", "metadata": map[string]any{"name": "w"}, "spec": spec}
	handle, err := client.Open(t.Context(), RefOf(body))
	require.NoError(t, err)

	object, err := handle.Apply(t.Context(), body, Write{Manager: "test"})

	require.NoError(t, err)
	assert.Equal(t, spec, object["spec"])
}

func TestANameNeverLeadsToACollectionOrSubresource(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Fault: faults.Status(403, "this should not have been sent")})

	for _, ref := range []Ref{{}, {Name: ".."}, {Name: "web/status"}, {Namespace: "a/b", Name: "web"}} {
		_, err := client.Handle(configMaps, ref).Get(t.Context())
		require.ErrorContains(t, err, "name")
		_, err = client.Handle(configMaps, ref).Delete(t.Context(), Precondition{}, metav1.DeletePropagationBackground)
		require.ErrorContains(t, err, "name")
	}

	assert.Empty(t, proxy.Requests())
}

func TestTheServersWarningsArePassedOn(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	handle, body := newConfigMap(t, client)
	body["metadata"].(map[string]any)["ownerReferences"] = []any{
		map[string]any{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "1"},
		map[string]any{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "1"},
	}
	ctx, warnings := problem.Collect(t.Context())

	_, err := handle.TryCreate(ctx, body, "test")

	require.NoError(t, err)
	require.Len(t, warnings.List(), 1)
	assert.Contains(t, warnings.List()[0].Detail, "duplicate")
}

func TestListFollowsPagesUpToItsLimit(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	shared := testcluster.Shared(t)
	namespace := shared.Namespace(t)
	for i := range 5 {
		shared.Apply(t, "test", fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap",
			"metadata": {"namespace": %[1]q, "name": "m%[2]d", "labels": {"set": %[1]q}}}`, namespace, i))
	}
	// A server may answer with fewer items than were asked for.
	proxy.Add(faults.Rule{Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		query := r.URL.Query()
		query.Set("limit", "2")
		r.URL.RawQuery = query.Encode()
		forward.ServeHTTP(w, r)
	}})

	for selection, want := range map[Selection]int{
		{Labels: "set=" + namespace}:                       5,
		{Namespace: namespace, Labels: "set", Limit: 3}:    3,
		{Namespace: namespace, Fields: "metadata.name=m0"}: 1,
	} {
		objects, err := client.List(t.Context(), configMaps, selection)
		require.NoError(t, err)
		require.Len(t, objects, want)
		assert.Equal(t, Ref{"v1", "ConfigMap", namespace, fmt.Sprint("m", want-1)}, RefOf(objects[want-1]))
	}
}
