package typed

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func TestTheSDKAcceptsEveryDeclaration(t *testing.T) {
	require.NoError(t, newProvider(resourceTypes()).InternalValidate())
}

func TestAnIDHasANamespaceExactlyIfItsKindDoes(t *testing.T) {
	ref, err := role.parseID("shop/system:reader")
	require.NoError(t, err)
	assert.Equal(t, "Role shop/system:reader", ref.String())
	for _, id := range []string{"reader", "shop/", "a/b/c"} {
		_, err = role.parseID(id)
		require.ErrorContains(t, err, "NAMESPACE/NAME")
	}
	_, err = clusterRole.parseID("shop/reader")
	require.ErrorContains(t, err, "as NAME")
}

func TestKubernetesOwnKeysAreInternalUnlessMeantForUsers(t *testing.T) {
	for _, key := range []string{"kubernetes.io/metadata.name", "pv.kubernetes.io/bind-completed", "deprecated.daemonset.template.generation"} {
		assert.True(t, isInternal(key), key)
	}
	for _, key := range []string{"app", "app.kubernetes.io/name", "service.beta.kubernetes.io/aws-load-balancer-type", "x.k8s.io/a"} {
		assert.False(t, isInternal(key), key)
	}
}

func TestAResourceCannotMoveToAnotherKind(t *testing.T) {
	response, err := New(session.NewHolder("test")).MoveResourceState(t.Context(),
		&tfprotov5.MoveResourceStateRequest{SourceTypeName: "kubernetes_role", TargetTypeName: "kubernetes_cluster_role_v1"})
	require.NoError(t, err)
	require.Len(t, response.Diagnostics, 1)
	assert.Contains(t, response.Diagnostics[0].Detail, "import block")
}

func TestAStateOfTheFirstSchemaVersionIsUpgradedAndMoved(t *testing.T) {
	old := &tfprotov5.RawState{JSON: []byte(`{"id": "shop/web", "metadata": [{"name": "web", "self_link": "gone"}],
		"spec": [{"container": [{"name": "a", "resources": [{"limits": [{"cpu": "1", "memory": ""}], "requests": []}]}]}]}`)}
	provider := New(session.NewHolder("test"))
	upgraded, err := provider.UpgradeResourceState(t.Context(), &tfprotov5.UpgradeResourceStateRequest{TypeName: "kubernetes_pod", RawState: old})
	require.NoError(t, err)
	moved, err := provider.MoveResourceState(t.Context(),
		&tfprotov5.MoveResourceStateRequest{SourceTypeName: "kubernetes_pod", TargetTypeName: "kubernetes_pod_v1", SourceState: old})
	require.NoError(t, err)
	require.Empty(t, append(upgraded.Diagnostics, moved.Diagnostics...))
	for _, encoded := range []*tfprotov5.DynamicValue{upgraded.UpgradedState, moved.TargetState} {
		state, err := resourceTypes()["kubernetes_pod"].decode(encoded)
		require.NoError(t, err)
		assert.Equal(t, map[string]any{"cpu": "1"}, morph.KnownPath("spec[0].container[0].resources[0].limits").Get(state))
	}
}
