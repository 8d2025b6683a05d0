package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestALabelThatAKilledRunHasAddedShowsAsDrift(t *testing.T) {
	live, err := payload.Parse([]byte(`{"metadata": {"name": "it", "labels": {"known": "1", "killed": "1", "theirs": "1"}, "managedFields": [
		{"manager": "terraform-provider-kubernetes", "fieldsV1": {"f:metadata": {"f:labels": {"f:known": {}, "f:killed": {}}}}}]}, "spec": {}}`))
	require.NoError(t, err)
	for isUnrecorded, want := range map[bool]map[string]any{false: {"known": "1"}, true: {"known": "1", "killed": "1"}} {
		state := Open(Arguments{Metadata: map[string]any{"name": "it", "labels": map[string]any{"known": "1"}}}, Private{})
		state.Record.UnrecordedWrite = isUnrecorded
		shown, err := state.argumentsFromLive(payload.Object(live), nil)
		require.NoError(t, err)
		assert.Equal(t, want, payload.At(shown.Metadata, "labels"))
	}
}
