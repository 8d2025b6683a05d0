package morph_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestARebaseChangesWhatChangedAndKeepsTheRest(t *testing.T) {
	for name, c := range map[string][4]string{
		"an unchanged value stays as the cluster has it": {`{"n": 4, "a": 1}`, `{"n": 2, "a": 1}`, `{"n": 2, "a": 2}`, `{"n": 4, "a": 2}`},
		"a dropped key goes, and a stranger's stays":     {`{"m": {"a": 1, "b": 1}}`, `{"m": {"a": 1}}`, `{"m": {}}`, `{"m": {"b": 1}}`},
		"a dropped block goes whole":                     {`{"m": {"a": 1, "b": 1}}`, `{"m": {"a": 1}}`, `{}`, `{}`},
		"an unchanged value that is absent stays absent": {`{}`, `{"d": "None"}`, `{"d": "None", "a": 1}`, `{"a": 1}`},
		"a list of scalars is one value":                 {`["a", "x"]`, `["a"]`, `["b"]`, `["b"]`},
		"items keep their other fields as they move": {
			`[{"name": "a", "x": 1}, {"name": "b", "x": 2}]`, `[{"name": "a"}, {"name": "b"}]`, `[{"name": "b", "v": 1}, {"name": "a"}]`,
			`[{"name": "b", "v": 1, "x": 2}, {"name": "a", "x": 1}]`,
		},
		"a renamed item is a new one": {`[{"name": "a", "v": 1, "x": 1}]`, `[{"name": "a", "v": 1}]`, `[{"name": "b", "v": 1}]`, `[{"name": "b", "v": 1}]`},
		"injected items keep their places": {
			`[{"name": "first"}, {"name": "a"}, {"name": "after-a"}, {"name": "b"}]`, `[{"name": "a"}, {"name": "b"}]`, `[{"name": "a"}, {"name": "c"}]`,
			`[{"name": "first"}, {"name": "a"}, {"name": "after-a"}, {"name": "c"}]`,
		},
		"and outlast the list":                {`{"l": [{"name": "a"}, {"name": "x"}]}`, `{"l": [{"name": "a"}]}`, `{}`, `{"l": [{"name": "x"}]}`},
		"and an emptied list":                 {`[{"name": "a"}, {"name": "x"}]`, `[{"name": "a"}]`, `[]`, `[{"name": "x"}]`},
		"which is empty without them":         {`[{"name": "a"}]`, `[{"name": "a"}]`, `[]`, `[]`},
		"an injected item can be ours":        {`[{"name": "x", "v": 1}]`, `[]`, `[{"name": "x", "v": 2}]`, `[{"name": "x", "v": 2}]`},
		"a new item is not one that has more": {`[{"op": "Exists", "key": "k"}]`, `[]`, `[{"op": "Exists"}]`, `[{"op": "Exists", "key": "k"}, {"op": "Exists"}]`},
		"nor is a second mount of a volume": {
			`[{"name": "v", "mountPath": "/a"}]`, `[]`, `[{"name": "v", "mountPath": "/b"}]`, `[{"name": "v", "mountPath": "/a"}, {"name": "v", "mountPath": "/b"}]`,
		},
		"finalizers are a set":            {`{"finalizers": ["x", "a"]}`, `{"finalizers": ["a"]}`, `{"finalizers": ["b"]}`, `{"finalizers": ["x", "b"]}`},
		"a data key of that name is text": {`{"finalizers": "a"}`, `{"finalizers": "a"}`, `{"finalizers": "b"}`, `{"finalizers": "b"}`},
		"repeated names are told apart": {
			`[{"name": "a", "v": 1}, {"name": "a", "v": 2}]`, `[{"name": "a", "v": 1}, {"name": "a", "v": 2}]`,
			`[{"name": "a", "v": 1}, {"name": "a", "v": 3}]`, `[{"name": "a", "v": 1}, {"name": "a", "v": 3}]`,
		},
		"items without a name are found by their values": {
			`[{"k": "x"}, {"k": "a", "v": 1}]`, `[{"k": "a", "v": 1, "op": "Equal"}]`, `[{"k": "a", "v": 2, "op": "Equal"}]`, `[{"k": "x"}, {"k": "a", "v": 2}]`,
		},
	} {
		var trees [3]any
		for i := range trees {
			var err error
			trees[i], err = payload.Parse([]byte(c[i]))
			require.NoError(t, err, name)
		}
		got, err := json.Marshal(morph.Rebase(trees[0], trees[1], trees[2]))
		require.NoError(t, err)
		assert.JSONEq(t, c[3], string(got), name)
	}
}
