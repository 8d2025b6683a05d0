package wait

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

func TestAReleaseWaitsOnlyForWhatHelm3Does(t *testing.T) {
	assert.True(t, AsHelm(false).Covers(kinds.PVC))
	assert.False(t, AsHelm(false).Covers(kinds.Job))
	assert.True(t, AsHelm(true).Covers(kinds.Job))
	assert.False(t, AsHelm(true).Covers(kinds.Kind{Group: "networking.k8s.io", Name: "Ingress"}))
	assert.False(t, AsHelm(true).Covers(kinds.Kind{Group: "example.test", Name: "Deployment"}))
}

func TestARolloutThatIsHeldBackDoesNotHoldUpARelease(t *testing.T) {
	for spec, want := range map[string]bool{
		`{"replicas": 2, "paused": true}`: true,
		`{"replicas": 2}`:                 false,
		`{"replicas": 2, "strategy": {"rollingUpdate": {"maxUnavailable": "100%"}}}`: false,
	} {
		got, err := helmGoal{}.checkProgress(sight(t, `{"apiVersion": "apps/v1", "kind": "Deployment", "spec": `+spec+`}`))
		require.NoError(t, err)
		assert.Equal(t, want, assert.ObjectsAreEqual(reached, got), spec)
	}
}
