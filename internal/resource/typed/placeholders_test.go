package typed

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// treeWithPlaceholders parses YAML in which HIDDEN stands for the placeholder.
func treeWithPlaceholders(t *testing.T, yaml string) map[string]any {
	t.Helper()
	return tree(t, strings.ReplaceAll(yaml, "HIDDEN", strconv.Quote(morph.Placeholder)))
}

func TestAnIgnoredPlaceholderTakesTheLiveValueAndACopiedOneDoesNot(t *testing.T) {
	const hidden = `"` + morph.Placeholder + `"`
	r := request{
		state: tree(t, `{data: {ignored: `+hidden+`, reset: `+hidden+`, copied: old}}`),
		plan:  tree(t, `{data: {ignored: `+hidden+`, reset: initial, copied: `+hidden+`}}`),
	}.withPlaceholdersResolved(tree(t, `{data: {ignored: one, reset: two, copied: old}}`))
	assert.Equal(t, tree(t, `{data: {ignored: one, reset: two, copied: old}}`), r.state)
	assert.Equal(t, tree(t, `{data: {ignored: one, reset: initial, copied: `+hidden+`}}`), r.plan)
	assert.Nil(t, r.config)
}

func TestAPlaceholderInAListNeverGetsItsNeighboursValue(t *testing.T) {
	type versions struct{ stored, live string }
	env := versions{`[{name: A, value: HIDDEN}, {name: B, value: HIDDEN}, {name: C, value: c}]`, `[{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]`}
	oneFlag := versions{`[--password, HIDDEN]`, `[--password, a]`}
	twoFlags := versions{`[--password, HIDDEN, --token, HIDDEN, -v]`, `[--password, a, --token, b, -v]`}
	for name, test := range map[string]struct {
		versions
		planned, want string
	}{
		"the first variable is removed":      {env, `[{name: B, value: HIDDEN}]`, `[{name: B, value: b}]`},
		"the variables change places":        {env, `[{name: B, value: HIDDEN}, {name: A, value: HIDDEN}]`, `[{name: B, value: b}, {name: A, value: a}]`},
		"a variable is renamed in its place": {env, `[{name: Z, value: HIDDEN}, {name: B, value: HIDDEN}]`, `[{name: Z, value: a}, {name: B, value: b}]`},
		"another variable moves up":          {env, `[{name: C, value: HIDDEN}]`, `[{name: C, value: HIDDEN}]`},
		"a new variable has a copy":          {env, `[{name: Z, value: HIDDEN}, {name: A, value: HIDDEN}]`, `[{name: Z, value: HIDDEN}, {name: A, value: a}]`},
		"the only credential moves":          {oneFlag, `[-v, --password, HIDDEN]`, `[-v, --password, a]`},
		"the last flag is removed":           {twoFlags, `[--password, HIDDEN, --token, HIDDEN]`, `[--password, a, --token, b]`},
		"one credential is written":          {twoFlags, `[--password, new, --token, HIDDEN, -v]`, `[--password, new, --token, b, -v]`},
		"the first flag is removed":          {twoFlags, `[--token, HIDDEN, -v]`, `[--token, HIDDEN, -v]`},
		"the flags change places":            {twoFlags, `[--token, HIDDEN, --password, HIDDEN, -v]`, `[--token, HIDDEN, --password, HIDDEN, -v]`},
		"the first of two settings is removed": {
			versions{`[HIDDEN, HIDDEN]`, `[--password=a, --token=b]`}, `[HIDDEN]`, `[HIDDEN]`,
		},
		"the cluster has another order": {
			versions{env.stored, `[{name: B, value: b}, {name: A, value: a}]`}, `[{name: A, value: HIDDEN}]`, `[{name: A, value: a}]`,
		},
		"the cluster has another argument": {
			versions{oneFlag.stored, `[-v, --password, a]`}, oneFlag.stored, oneFlag.stored,
		},
	} {
		list := func(items string) map[string]any { return treeWithPlaceholders(t, "{list: "+items+"}") }
		resolved := request{state: list(test.stored), plan: list(test.planned)}.withPlaceholdersResolved(list(test.live))
		assert.Equal(t, list(test.want), resolved.plan, name)
	}
}
