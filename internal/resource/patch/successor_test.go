package patch

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestAPatchThatIsCreatedBeforeItsPredecessorIsDeletedLearnsTheOriginals(t *testing.T) {
	original := tree(t, `{"metadata": {"name": "a"}, "password": "first-word", "dropped": 1, "env": [{"name": "a"}, {"name": "b"}]}`)
	spec := Spec{Remove: []morph.Path{morph.KnownPath("env[0]")}}
	oldBody, newBody := tree(t, `{"password": "x", "dropped": 2}`), tree(t, `{"password": "x"}`)
	undo := func(record Record, body map[string]any) func(object.Draft) (map[string]any, error) {
		return func(d object.Draft) (map[string]any, error) {
			d.Before, d.Body = body, map[string]any{}
			return computePatchedObject(Spec{}, &Prior{Record: record.withOriginalsFrom(d.Live)}, d, attemptResult{}).object, nil
		}
	}
	old := computePatchedObject(spec, nil, object.Draft{Live: original, Schema: withEnv, Body: oldBody}, attemptResult{})
	next := computePatchedObject(spec, nil, object.Draft{Live: old.object, Schema: withEnv, Body: newBody}, attemptResult{})
	successor := newPatch{spec: spec, body: newBody, record: Record{Memory: next.memory, Key: make([]byte, keySize)}}

	live, err := changeBeforeNewPatches([]newPatch{successor}, undo(Record{Memory: old.memory}, oldBody))(object.Draft{Live: next.object, Schema: withEnv})
	require.NoError(t, err)
	assert.Equal(t, tree(t, `{"password": "x", "dropped": 1, "env": [{"name": "b"}]}`), payload.Without(live, "metadata"))
	assert.NotContains(t, fmt.Sprint(live), "first-word")

	live, err = undo(successor.record, newBody)(object.Draft{Live: live, Schema: withEnv})
	require.NoError(t, err)
	assert.Equal(t, payload.Without(original, "metadata"), payload.Without(live, "metadata"))
	assert.Empty(t, payload.Object(live, "metadata", "annotations"))
}
