package openapi_test

import (
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func served(t testing.TB, versionPath string) []byte {
	t.Helper()
	client := discovery.NewDiscoveryClientForConfigOrDie(testcluster.Shared(t).Config).RESTClient()
	text, err := client.Get().AbsPath("/openapi/v3", versionPath).SetHeader("Accept", "application/json").DoRaw(t.Context())
	require.NoError(t, err)
	return text
}

func TestBuiltInKindsAreReadFromTheServer(t *testing.T) {
	deployment := kindIn(t, served(t, "apis/apps/v1"), "apps", "Deployment")
	containers := at(t, deployment, "spec", "template", "spec", "containers")
	ports := at(t, containers, "[]", "ports")

	assert.Equal(t, openapi.Integer, at(t, deployment, "spec", "replicas").Type)
	assert.Equal(t, openapi.String, at(t, deployment, "metadata", "labels", "any").Type)
	assert.Equal(t, openapi.IntOrString, at(t, deployment, "spec", "strategy", "rollingUpdate", "maxSurge").Type)
	assert.Equal(t, openapi.Quantity, at(t, containers, "[]", "resources", "limits", "cpu").Type)
	assert.True(t, at(t, deployment, "spec", "selector").Atomic)
	assert.True(t, at(t, deployment, "metadata", "finalizers").Set)
	assert.False(t, allows(at(t, deployment, "spec"), "replica"))
	assert.False(t, at(t, containers, "[]", "args").Merges())
	assert.Equal(t, []string{"name"}, containers.Keys)
	assert.Equal(t, `containerPort=80, protocol="TCP"`, ports.Identify(map[string]any{"containerPort": 80}))
}

func TestAFieldMayMakeItsOwnUseOfASharedTypeAtomic(t *testing.T) {
	volume := kindIn(t, served(t, "api/v1"), "", "PersistentVolume")
	event := kindIn(t, served(t, "api/v1"), "", "Event")

	assert.False(t, at(t, volume, "spec", "claimRef").Atomic)
	assert.True(t, at(t, event, "involvedObject").Atomic)
}

func TestRawAndRecursiveBuiltInTypesAreRead(t *testing.T) {
	revision := kindIn(t, served(t, "apis/apps/v1"), "apps", "ControllerRevision")
	definition := kindIn(t, served(t, "apis/apiextensions.k8s.io/v1"), "apiextensions.k8s.io", "CustomResourceDefinition")
	root := at(t, definition, "spec", "versions", "[]", "schema", "openAPIV3Schema")

	assert.True(t, allows(at(t, revision, "data"), "any"))
	assert.Same(t, root, at(t, root, "properties", "any"))
	assert.Equal(t, openapi.Any, at(t, root, "default").Type)
}

func TestCustomKindsAreReadFromTheServer(t *testing.T) {
	apiVersion := testcluster.Shared(t).CRD(t, "Widget", `{"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {
		"port": {"x-kubernetes-int-or-string": true, "nullable": true},
		"zone": {"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "is fixed"}]},
		"inner": {"type": "object", "x-kubernetes-embedded-resource": true, "properties": {"spec": {"type": "string"}}}}}`)

	widget := kindIn(t, served(t, "apis/"+apiVersion), path.Dir(apiVersion), "Widget")

	assert.False(t, allows(widget, "other"))
	assert.True(t, allows(at(t, widget, "spec"), "other"))
	assert.True(t, allows(at(t, widget, "spec", "inner"), "kind"))
	assert.Equal(t, &openapi.Schema{Type: openapi.IntOrString, Nullable: true}, at(t, widget, "spec", "port"))
	assert.Equal(t, []openapi.Rule{{Expression: "self == oldSelf", Message: "is fixed"}}, at(t, widget, "spec", "zone").Rules)
}

func TestASchemalessCustomKindAllowsAnyField(t *testing.T) {
	apiVersion := testcluster.Shared(t).CRD(t, "Widget", "")

	assert.True(t, allows(kindIn(t, served(t, "apis/"+apiVersion), path.Dir(apiVersion), "Widget"), "spec"))
}

func TestADocumentServesManyKindsAtOnce(t *testing.T) {
	document, err := openapi.Parse(served(t, "api/v1"))
	require.NoError(t, err)

	var readers sync.WaitGroup
	for _, kind := range []string{"Pod", "Pod", "PodTemplate", "Service", "Secret", "Node", "PersistentVolume"} {
		readers.Go(func() {
			schema, err := document.Kind("", "v1", kind)
			assert.True(t, schema.Is(openapi.Object), "%s: %v", kind, err)
		})
	}
	readers.Wait()
}

func BenchmarkReadDeployment(b *testing.B) {
	text := served(b, "apis/apps/v1")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		kindIn(b, text, "apps", "Deployment")
	}
}
