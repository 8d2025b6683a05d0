package patch

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func TestWithoutAMemoryUndoingRemovesOnlyThePatchedKeys(t *testing.T) {
	schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"metadata": {Type: openapi.Object, Fields: map[string]*openapi.Schema{"name": nil, "labels": nil}},
	}}
	labels := map[string]any{"team": "red"}
	live := map[string]any{"metadata": map[string]any{"name": "default", "labels": labels}}
	body := map[string]any{"metadata": map[string]any{"labels": labels}}
	assert.Equal(t, map[string]any{"metadata": map[string]any{"name": "default"}}, reverter{}.revertObject(live, body, nil, nil, schema, otherManagers{}))
}
