package migrate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

func TestATypedStateNamesItsObject(t *testing.T) {
	for _, c := range []struct {
		typeName, state string
		want            cluster.Ref
	}{
		{"kubernetes_deployment_v1", `{"id": "shop/web"}`, web},
		{"kubernetes_deployment", `{"id": "x", "metadata": [{"name": "web", "namespace": "shop", "labels": {}}]}`, web},
		{"kubernetes_namespace", `{"id": "shop", "metadata": []}`, ref("v1", "Namespace", "", "shop")},
		{"kubernetes_ingress", `{"id": "shop/web"}`, ref("networking.k8s.io/v1", "Ingress", "shop", "web")},
	} {
		source, err := FromState(c.typeName, []byte(c.state))
		require.NoError(t, err)
		assert.Equal(t, Source{Ref: c.want, Padded: c.want == web}, source)
	}
}

func TestNoTypeStandsForTwoKinds(t *testing.T) {
	for kind, names := range typedKinds {
		for _, name := range strings.Fields(names) {
			found, _ := typedKind("kubernetes_" + name)
			assert.Equal(t, kind, found, name)
		}
	}
}

func kubectlSource(t *testing.T, kind, yaml, more string) Source {
	source, err := FromState("kubectl_manifest", fmt.Appendf(nil, `{"api_version": "v1", "kind": %q, "name": "a", "yaml_body": %q%s}`, kind, yaml, more))
	require.NoError(t, err)
	return source
}

func TestAKubectlStateGivesItsManifestAndManager(t *testing.T) {
	assert.Equal(t, Source{Ref: ref("v1", "ConfigMap", "default", "a"), Manifest: tree(t, `{"data": {"a": "b"}}`), Manager: "ci"},
		kubectlSource(t, "ConfigMap", "data: {a: b}", `, "field_manager": "ci"`))
	assert.Equal(t, "other", kubectlSource(t, "ConfigMap", "", `, "namespace": "shop", "override_namespace": "other"`).Ref.Namespace)
}

func TestWhatKubectlManifestHidStaysHidden(t *testing.T) {
	for _, source := range []Source{
		kubectlSource(t, "Secret", "stringData: {a: s3cr3t}", ""),
		kubectlSource(t, "ConfigMap", "data: {a: s3cr3t, b: c}", `, "sensitive_fields": ["data.a"]`),
		kubectlSource(t, "ConfigMap", "data: [s3cr3t", ""),
	} {
		assert.NotContains(t, fmt.Sprint(source), "s3cr3t")
	}
}

func TestAStateThatNamesNoObjectIsRefusedWithAWayOut(t *testing.T) {
	for _, c := range [][2]string{
		{"kubernetes_labels", `{"id": "a"}`}, {"deployment", `{"id": "a"}`}, {"helm_release", `{}`},
		{"kubernetes_secret", `{"data": "s3cr3t"}`}, {"kubernetes_secret", `{"id": ["s3cr3t"]}`}, {"kubectl_manifest", `s3cr3t`}, {"kubectl_manifest", `null`},
	} {
		_, err := FromState(c[0], []byte(c[1]))
		require.ErrorContains(t, err, "import the object instead", c)
		assert.NotContains(t, err.Error(), "s3cr3t")
	}
}
