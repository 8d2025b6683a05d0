package tfprotov6

import (
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStoredBundlePlansNoChangeWhetherItsHookIsAMemberOrNot(t *testing.T) {
	for _, name := range []string{"bundle-ordinary-hook-state", "bundle-hooks-state"} {
		state := upgrade(t, "kubernetes_bundle", golden(t, name)).UpgradedState
		plan, err := unconnected().PlanResourceChange(t.Context(), &proto.PlanResourceChangeRequest{
			TypeName: "kubernetes_bundle", PriorState: state, Config: state, ProposedNewState: state,
		})
		require.NoError(t, err)
		require.Empty(t, plan.Diagnostics, name)
		want, err := state.Unmarshal(bundleSchema.ValueType())
		require.NoError(t, err)
		got, err := plan.PlannedState.Unmarshal(bundleSchema.ValueType())
		require.NoError(t, err)
		assert.Equal(t, want.String(), got.String(), name)
	}
}
