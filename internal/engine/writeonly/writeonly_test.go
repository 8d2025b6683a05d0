package writeonly

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// schema has a list that merges by name under env, and one that merges by value under set.
var schema = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{
	"env": {Type: openapi.List, Keys: []string{"name"}},
	"set": {Type: openapi.List, Set: true},
}}

func tree(t *testing.T, text string) any {
	t.Helper()
	parsed, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return parsed
}

func TestValuesAreMergedInAndFoundAgain(t *testing.T) {
	for name, c := range map[string]struct{ body, values, merged, visible string }{
		"beside other keys": {`{"a": {"b": 1}}`, `{"a": {"c": "s3cr3t"}}`, `{"a": {"b": 1, "c": "s3cr3t"}}`, `{"a": {"b": 1}}`},
		"over a value":      {`{"a": 1}`, `{"a": "s3cr3t"}`, `{"a": "s3cr3t"}`, `{}`},
		"in a new object":   {`{}`, `{"a": {"b": "s3cr3t"}}`, `{"a": {"b": "s3cr3t"}}`, `{"a": {}}`},
		"over scalar items": {`{"a": [1, 2]}`, `{"a": ["s3cr3t"]}`, `{"a": ["s3cr3t"]}`, `{}`},
		"by key": {
			`{"env": [{"name": "A"}, {"name": "B"}]}`, `{"env": [{"name": "B", "value": "s3cr3t"}]}`,
			`{"env": [{"name": "A"}, {"name": "B", "value": "s3cr3t"}]}`, `{"env": [{"name": "A"}, {"name": "B"}]}`,
		},
		"as a new item": {
			`{"env": [{"name": "A"}]}`, `{"env": [{"name": "B", "value": "s3cr3t"}]}`,
			`{"env": [{"name": "A"}, {"name": "B", "value": "s3cr3t"}]}`, `{"env": [{"name": "A"}, {"name": "B"}]}`,
		},
		"by position": {
			`{"a": [{"b": 1}, {"b": 2}]}`, `{"a": [{}, {"c": "s3cr3t"}]}`, `{"a": [{"b": 1}, {"b": 2, "c": "s3cr3t"}]}`, `{"a": [{"b": 1}, {"b": 2}]}`,
		},
		"a set of objects": {`{"set": [{"b": 1}]}`, `{"set": [{"c": "s3cr3t"}]}`, `{"set": [{"c": "s3cr3t"}]}`, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			body, values := tree(t, c.body), tree(t, c.values)
			merged, outline := Merge(body, values, schema), Outline(values, schema)
			picked, complete := Pick(merged, outline)
			assert.Equal(t, tree(t, c.visible), Omit(merged, outline))
			assert.Equal(t, tree(t, c.merged), merged)
			assert.NotContains(t, fmt.Sprint(outline), "s3cr3t")
			assert.True(t, complete)
			assert.Equal(t, values, picked)
			assert.Equal(t, []any{tree(t, c.body), tree(t, c.values)}, []any{body, values}, "an argument was mutated")
		})
	}
}

func TestANullValueLeavesTheBodyAlone(t *testing.T) {
	assert.Equal(t, tree(t, `{"a": 1}`), Merge(tree(t, `{"a": 1}`), tree(t, `{"a": null, "b": null}`), nil))
}

func TestAValueIsFoundAfterItsItemHasMoved(t *testing.T) {
	values := tree(t, `{"env": [{"name": "B", "value": "s3cr3t"}]}`)
	live := tree(t, `{"env": [{"name": "injected", "value": "x"}, {"name": "B", "value": "s3cr3t"}]}`)
	picked, _ := Pick(live, Outline(values, schema))
	assert.Equal(t, values, picked)
	assert.Equal(t, tree(t, `{"env": [{"name": "injected", "value": "x"}, {"name": "B"}]}`), Omit(live, Outline(values, schema)))
}

func TestAMissingValueIsNoticedAndOmitsNothing(t *testing.T) {
	outline := Outline(tree(t, `{"env": [{"name": "B", "value": "s3cr3t"}]}`), schema)
	for _, live := range []string{`{}`, `{"env": "text"}`, `{"env": [{"name": "A", "value": "x"}]}`, `{"env": [{"name": "B"}]}`, `[]`} {
		_, complete := Pick(tree(t, live), outline)
		assert.False(t, complete, live)
		assert.Equal(t, tree(t, live), Omit(tree(t, live), outline))
	}
}
