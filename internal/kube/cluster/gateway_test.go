package cluster

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestAGatewaysPageIsQuotedWhateverItsCode(t *testing.T) {
	t.Parallel()
	for _, code := range []int{200, 302, 400, 401, 403, 404, 502} {
		client, proxy := proxied(t)
		client.patience = briefly
		proxy.Add(faults.Rule{Fault: faults.Page(code, "Ask the help desk")})

		_, discovery := client.Resource(t.Context(), "v1", "ConfigMap")
		_, read := client.Handle(configMaps, Ref{Name: "it"}).Get(t.Context())
		_, list := client.List(t.Context(), configMaps, Selection{})

		for _, err := range []error{discovery, read, list} {
			require.ErrorContains(t, err, "Ask the help desk", code)
			assert.NotContains(t, err.Error(), "<", code)
		}
	}
}

func TestARefusedWriteIsNoFaultOfTheConnection(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	handle, body := newConfigMap(t, client)
	proxy.Add(faults.Rule{Fault: faults.Page(403, "Rule 7")})

	_, err := handle.Apply(t.Context(), body, Write{Manager: "test"})

	assert.True(t, apierror.Is(err, apierror.Intercepted), err)
	require.NotErrorIs(t, err, ErrNoAccess)
	assert.Len(t, proxy.Requests(), 1)
}

func TestAFaultOfTheConnectionNeverQuotesTheAnswerToAWrite(t *testing.T) {
	t.Parallel()
	for _, code := range []int{200, 302, 401} {
		client, proxy := proxied(t)
		handle, body := newConfigMap(t, client)
		proxy.Add(faults.Rule{Fault: faults.Page(code, "You sent "+secret)})

		_, err := handle.Apply(t.Context(), body, Write{Manager: "test"})

		assertNoAccess(t, err)
	}
}

func TestJSONOfAnotherShapeIsNoEmptyList(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Fault: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, `{"ok": true}`) }})

	_, err := client.List(t.Context(), configMaps, Selection{})

	assertNoAccess(t, err, "does not answer as a Kubernetes API server")
}

func TestAPageInPlaceOfTheOpenAPIDocumentMeansNoSchemaUnlessItMayPass(t *testing.T) {
	t.Parallel()
	for code, fails := range map[int]bool{200: false, 302: false, 401: false, 403: false, 404: false, 405: false, 501: false, 502: true} {
		client, proxy := proxied(t)
		client.patience = briefly
		proxy.Add(faults.Rule{Path: "^/openapi", Fault: faults.Page(code, "Console")})

		schema, err := client.Schema(t.Context(), configMaps)

		assert.Nil(t, schema, code)
		assert.Equal(t, fails, err != nil, "%d: %v", code, err)
	}
}

func TestAKindWithTwoNamesResolvesToTheStoredOne(t *testing.T) {
	stored := metav1.APIResource{Name: "templates", Kind: "Template", Verbs: []string{"create", "get", "list", "patch", "delete"}}
	virtual := metav1.APIResource{Name: "processedtemplates", Kind: "Template", Verbs: []string{"create"}}
	status := metav1.APIResource{Name: "templates/status", Kind: "Template", Verbs: []string{"get", "list", "watch", "patch", "delete"}}
	for _, listed := range [][]metav1.APIResource{{virtual, status, stored}, {stored, virtual}} {
		assert.Equal(t, []Resource{{APIVersion: "a/v1", Kind: "Template", Plural: "templates"}}, resourcesIn("a/v1", listed))
	}
	assert.Len(t, resourcesIn("a/v1", []metav1.APIResource{virtual}), 1)
}

func TestAListWhosePageHasExpiredStartsOver(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	shared := testcluster.Shared(t)
	namespace := shared.Namespace(t)
	for i := range 4 {
		shared.Apply(t, "test", fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: m%d, labels: {set: a}}}", namespace, i))
	}
	proxy.Add(faults.Rule{Path: "continue=[^&]", Fault: faults.Status(410, "The provided continue parameter is too old")})
	proxy.Add(faults.Rule{Path: "limit=500", Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		r.URL.RawQuery = "labelSelector=set&limit=2"
		forward.ServeHTTP(w, r)
	}})

	objects, err := client.List(t.Context(), configMaps, Selection{Namespace: namespace, Labels: "set"})

	require.NoError(t, err)
	require.Len(t, objects, 4)
	assert.Len(t, proxy.Requests(), 3)

	var requestsSoFar []int
	for _, err := range client.Stream(t.Context(), configMaps, Selection{Namespace: namespace, Labels: "set"}) {
		require.NoError(t, err)
		requestsSoFar = append(requestsSoFar, len(proxy.Requests())-3)
	}
	assert.Equal(t, []int{1, 1, 3, 3}, requestsSoFar, "a stream hands a page on before it asks for the next, and repeats no object")
}
