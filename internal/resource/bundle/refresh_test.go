package bundle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

func TestAMemberThatHasLostItsPrivateDataLearnsItsClusterAgain(t *testing.T) {
	const key = "ConfigMap/shop/settings"
	_, c := enginetest.NewServer(t, "Namespace kube-system", "ConfigMap settings").Connect()
	texts := map[string]string{key: `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": "shop"}}`}
	members, err := Recover(texts)
	require.NoError(t, err)

	fresh, err := Refresh(t.Context(), c, object.Spec{}, Open(members, nil, texts), false)

	require.NoError(t, err)
	identity, err := c.Identity(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, identity)
	assert.Equal(t, identity, fresh[key].Record.Cluster)
}
