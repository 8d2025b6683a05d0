package payload

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func sample() map[string]any {
	return map[string]any{"metadata": map[string]any{"name": json.Number("2024"), "on": true}, "items": []any{"a"}}
}

func TestReadersGiveZeroForAnotherShape(t *testing.T) {
	tree := sample()
	assert.Equal(t, "2024", Meta(tree, "name"))
	assert.Equal(t, []any{"a"}, List(tree, "items"))
	assert.Equal(t, true, At(tree, "metadata", "on"))
	assert.Empty(t, Text(tree, "metadata", "on"))
	assert.Nil(t, Object(tree, "items"))
	assert.Nil(t, List(tree, "metadata"))
	assert.Nil(t, At(tree, "items", "below", "further"))
}

func TestWritersLeaveTheirArgumentAlone(t *testing.T) {
	tree := sample()
	assert.Equal(t, map[string]any{"b": "c"}, With(tree, "c", "spec", "a", "b")["spec"].(map[string]any)["a"])
	assert.Equal(t, map[string]any{"on": true}, Without(tree, "metadata", "name")["metadata"])
	assert.NotContains(t, Without(tree, "items"), "items")
	assert.Equal(t, sample(), Without(tree, "spec", "absent"))
	assert.Equal(t, sample(), tree)
}
