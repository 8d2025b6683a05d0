package testcluster_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestObjectsAreAppliedPatchedAndDeleted(t *testing.T) {
	t.Parallel()
	c := testcluster.Shared(t)
	ns := c.Namespace(t)
	documents := fmt.Sprintf(`
# An empty document.
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %[1]s, name: one}, data: {a: "1"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %[1]s, name: two}}`, ns)

	c.Apply(t, "first", documents)
	c.Patch(t, "v1", "ConfigMap", ns, "one", `{"data": {"a": "2"}}`)
	assert.Equal(t, "someone-else 2", c.Kubectl(t, "get", "configmap", "one", "-n", ns,
		"-o", "jsonpath={.metadata.managedFields[*].manager} {.data.a}"))

	c.Apply(t, "first", documents)
	assert.Equal(t, map[string]any{"a": "1"}, c.Get(t, "v1", "ConfigMap", ns, "one")["data"])

	require.NotNil(t, c.Get(t, "v1", "ConfigMap", ns, "two"))
	c.Delete(t, "v1", "ConfigMap", ns, "two")
	assert.Nil(t, c.Get(t, "v1", "ConfigMap", ns, "two"))
}

func TestCustomKindsAreUsableAtOnceAndCleanedUp(t *testing.T) {
	t.Parallel()
	c := testcluster.Shared(t)
	for name, schema := range map[string]string{
		"schemaless": "",
		"typed":      `{"type": "object", "properties": {"size": {"type": "integer"}}}`,
	} {
		var ns, apiVersion string
		t.Run(name, func(t *testing.T) {
			ns, apiVersion = c.Namespace(t), c.CRD(t, "Widget", schema)
			c.Apply(t, "test", fmt.Sprintf(`{"apiVersion": %q, "kind": "Widget",
				"metadata": {"namespace": %q, "name": "w"}, "spec": {"size": 9007199254740993}}`, apiVersion, ns))
			c.Patch(t, apiVersion, "Widget", ns, "w", `{"status": {"ready": true}}`, "status")

			widget := c.Get(t, apiVersion, "Widget", ns, "w")
			assert.Equal(t, map[string]any{"size": int64(9007199254740993)}, widget["spec"])
			assert.Equal(t, map[string]any{"ready": true}, widget["status"])
		})
		testcluster.Eventually(t, func(t *assert.CollectT) {
			assert.Nil(t, c.Get(t, apiVersion, "Widget", ns, "w"))
			assert.Nil(t, c.Get(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "",
				"widgets."+strings.TrimSuffix(apiVersion, "/v1")))
		})
	}
}

func TestControllersRemoveANamespaceAfterItsTest(t *testing.T) {
	t.Parallel()
	c := testcluster.Shared(t)
	var ns string
	t.Run("user", func(t *testing.T) { ns = c.Namespace(t) })

	testcluster.Eventually(t, func(t *assert.CollectT) { assert.Nil(t, c.Get(t, "v1", "Namespace", "", ns)) })
}

func TestNewUsersSignInAndHaveNoRights(t *testing.T) {
	t.Parallel()
	c := testcluster.Shared(t)
	ns := c.Namespace(t)
	byToken, byCertificate := rest.AnonymousClientConfig(c.Config), rest.AnonymousClientConfig(c.Config)
	byToken.BearerToken = c.ServiceAccountToken(t, ns, "robot")
	certPEM, keyPEM := c.ClientCertificate(t, "alice")
	byCertificate.CertData, byCertificate.KeyData = []byte(certPEM), []byte(keyPEM)

	for user, config := range map[string]*rest.Config{"system:serviceaccount:" + ns + ":robot": byToken, "alice": byCertificate} {
		client := kubernetes.NewForConfigOrDie(config)
		review, err := client.AuthenticationV1().SelfSubjectReviews().
			Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		require.NoError(t, err)
		assert.Equal(t, user, review.Status.UserInfo.Username)
		_, err = client.CoreV1().Secrets(ns).List(t.Context(), metav1.ListOptions{})
		assert.True(t, apierrors.IsForbidden(err), "%s got %v", user, err)
	}
}

func TestOwnClusterKeepsItsDataOverARestartAndStops(t *testing.T) {
	t.Parallel()
	c, err := testcluster.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Stop()) })
	c.Apply(t, "test", `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}}`)

	require.NoError(t, c.RestartAPIServer())

	address := c.Kubectl(t, "get", "service", "web", "-o", "jsonpath={.spec.clusterIP}")
	assert.True(t, net.ParseIP(address).IsLoopback(), "the Service has the address %q", address)

	require.NoError(t, c.Stop())
	assert.NoFileExists(t, c.Kubeconfig)
	_, err = kubernetes.NewForConfigOrDie(c.Config).Discovery().ServerVersion()
	assert.Error(t, err)
}

func TestSharedClusterCannotBeDisturbed(t *testing.T) {
	t.Parallel()
	require.ErrorContains(t, testcluster.Shared(t).RestartAPIServer(), "came from Start")
	require.ErrorContains(t, testcluster.Shared(t).Stop(), "came from Start")
}

func TestStartEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	_, err := testcluster.Start(ctx)

	require.ErrorIs(t, err, context.Canceled)
}

func TestConnectNeverFallsBackToTheAmbientKubeconfig(t *testing.T) {
	t.Setenv("KUBECONFIG", testcluster.Shared(t).Kubeconfig)
	path := filepath.Join(t.TempDir(), "kubeconfig")

	_, err := testcluster.Connect(path)
	require.ErrorContains(t, err, "no such file")

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, err = testcluster.Connect(path)
	require.ErrorContains(t, err, "no configuration has been provided")
}
