package patch

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var withEnv = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"env": {Type: openapi.List, Keys: []string{"name"}}}}

func tree(t *testing.T, text string) map[string]any {
	parsed, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return payload.Object(parsed)
}

func TestEachApplyAndTheDestroyLeaveTheRightObject(t *testing.T) {
	const a, b, c = `{"name": "a"}`, `{"name": "b"}`, `{"name": "c"}`
	const (
		applied     = `{"x": 9, "metadata": {"managedFields": [{"manager": "owner", "operation": "Apply", "fieldsV1": {"f:x": {}}}]}}`
		lastApplied = `{"x": 9, "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{\"x\": 9}"}}}`
	)
	// Live is what the step before left, unless the owner has written since. A step with neither body nor remove is the destroy.
	type step struct{ live, body, remove, want string }
	for name, steps := range map[string][]step{
		"the owner's latest value is restored": {
			{`{"x": 1}`, `{"x": 9}`, "", `{"x": 9}`}, {`{"x": 2}`, `{"x": 9}`, "", `{"x": 9}`}, {want: `{"x": 2}`},
		},
		"our own earlier value is not": {{`{"x": 1}`, `{"x": 8}`, "", `{"x": 8}`}, {"", `{"x": 9}`, "", `{"x": 9}`}, {want: `{"x": 1}`}},
		"a removed value that returns is the latest": {
			{`{"m": {"x": 1}}`, "", "m.x m.absent", `{"m": {}}`}, {`{"m": {"x": 2}}`, "", "m.x", `{"m": {}}`}, {live: `{}`, want: `{"m": {"x": 2}}`},
		},
		"an index goes on meaning its first item": {
			{`{"env": [` + a + `,` + b + `,` + c + `]}`, "", "env[0]", `{"env": [` + b + `,` + c + `]}`},
			{"", "", "env[0] env[2]", `{"env": [` + b + `]}`},
			{`{"env": [` + b + `,` + a + `]}`, "", "env[0] env[2]", `{"env": [` + b + `]}`},
			{want: `{"env": [` + b + `,` + a + `,` + c + `]}`},
		},
		"a field goes back into its item, wherever that is": {
			{`{"env": [{"name": "a", "x": 1}]}`, "", "env[*].x", `{"env": [` + a + `]}`},
			{live: `{"env": [` + b + `,` + a + `]}`, want: `{"env": [` + b + `, {"name": "a", "x": 1}]}`},
		},
		"a value that the owner has applied too stays": {
			{`{"x": 1}`, `{"x": 9}`, "", `{"x": 9}`}, {live: applied, want: applied},
		},
		"so does one that kubectl has applied": {
			{`{"x": 1}`, `{"x": 9}`, "", `{"x": 9}`}, {live: lastApplied, want: lastApplied},
		},
		"a removed map gets its keys back beside one that came later": {
			{`{"m": {"x": 1}}`, "", "m", `{}`}, {`{"m": {"y": 2}}`, "", "m", `{}`}, {want: `{"m": {"x": 1, "y": 2}}`},
		},
		"a field may move between remove and the manifest": {
			{`{"x": 1}`, "", "x", `{}`}, {"", `{"x": 9}`, "", `{"x": 9}`}, {"", "", "x", `{}`}, {want: `{"x": 1}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var prior *Prior
			draft := object.Draft{Schema: withEnv}
			for i, s := range steps {
				var spec Spec
				for path := range strings.FieldsSeq(s.remove) {
					spec.Remove = append(spec.Remove, morph.KnownPath(path))
				}
				draft.Before, draft.Body = draft.Body, tree(t, cmp.Or(s.body, "{}"))
				if s.live != "" {
					draft.Live = tree(t, s.live)
				}
				first := computePatchedObject(spec, prior, draft, attemptResult{})
				require.Equal(t, tree(t, s.want), first.object, "step %d", i)

				draft.Live = first.object
				again := computePatchedObject(spec, prior, draft, first)
				require.Equal(t, first.object, again.object, "step %d, repeated after a lost answer", i)
				prior = &Prior{Record: Record{Memory: again.memory}}
			}
		})
	}
}

func TestAPathToRemoveMayNeitherNameTheObjectNorBeSet(t *testing.T) {
	manifest := tree(t, `{"apiVersion": "v1", "kind": "Secret", "stringData": {"set": "1", "unset": null}}`)
	for text, complaint := range map[string]string{"metadata": "names the object", "data.set": "sets data.set too", "a..b": "not a path"} {
		_, err := ParseRemoval(text, manifest)
		require.ErrorContains(t, err, complaint)
	}
	path, err := ParseRemoval("stringData.unset", manifest)
	require.NoError(t, err)
	assert.Equal(t, "data.unset", path.String())
}
