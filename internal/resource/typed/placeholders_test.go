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
		"the first variable is removed":       {env, `[{name: B, value: HIDDEN}]`, `[{name: B, value: b}]`},
		"the variables change places":         {env, `[{name: B, value: HIDDEN}, {name: A, value: HIDDEN}]`, `[{name: B, value: b}, {name: A, value: a}]`},
		"a variable is renamed":               {env, `[{name: Z, value: HIDDEN}, {name: B, value: HIDDEN}]`, `[{name: Z, value: HIDDEN}, {name: B, value: b}]`},
		"another variable moves up":           {env, `[{name: C, value: HIDDEN}]`, `[{name: C, value: HIDDEN}]`},
		"a new variable has a copy":           {env, `[{name: Z, value: HIDDEN}, {name: A, value: HIDDEN}]`, `[{name: Z, value: HIDDEN}, {name: A, value: a}]`},
		"the only credential moves":           {oneFlag, `[-v, --password, HIDDEN]`, `[-v, --password, a]`},
		"the last flag is removed":            {twoFlags, `[--password, HIDDEN, --token, HIDDEN]`, `[--password, a, --token, b]`},
		"one credential is written":           {twoFlags, `[--password, new, --token, HIDDEN, -v]`, `[--password, new, --token, b, -v]`},
		"the first flag is removed":           {twoFlags, `[--token, HIDDEN, -v]`, `[--token, HIDDEN, -v]`},
		"the flags change places":             {twoFlags, `[--token, HIDDEN, --password, HIDDEN, -v]`, `[--token, HIDDEN, --password, HIDDEN, -v]`},
		"the credential follows another flag": {oneFlag, `[--password, new, --user, HIDDEN]`, `[--password, new, --user, HIDDEN]`},
		"a container is renamed": {
			versions{`[{name: a, args: [HIDDEN]}]`, `[{name: a, args: [--token=a]}]`}, `[{name: b, args: [HIDDEN]}]`, `[{name: b, args: [--token=a]}]`,
		},
		"one setting is removed and a flag is added": {
			versions{`[HIDDEN, HIDDEN, -v]`, `[--password=a, --token=b, -v]`}, `[HIDDEN, -v, -x]`, `[HIDDEN, -v, -x]`,
		},
		"the flags have changed places in the cluster": {
			versions{twoFlags.stored, `[--token, b, --password, a, -v]`}, `[--password, HIDDEN, --token, HIDDEN]`, `[--password, HIDDEN, --token, HIDDEN]`,
		},
		"the password equals another argument": {
			versions{`[--password, HIDDEN, --user, a]`, `[--password, a, --user, a]`}, `[--password, HIDDEN, --user, b]`, `[--password, a, --user, b]`,
		},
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

func TestAConfiguredValueInPlaceOfAPlaceholderReplacesNothingByItself(t *testing.T) {
	const config = `{storage_provisioner: example.test/files, mount_options: [dir_mode=0777, password=a, ro, token=b]}`
	r := &resource{t: t, kind: storageClass}
	r.apply(config, `{}`)
	r.state["mount_options"] = []any{morph.Placeholder, "dir_mode=0777", "ro"}

	p := r.plan(config)
	assert.Empty(t, p.changes)
	assert.Equal(t, tree(t, config)["mount_options"], p.plan["mount_options"])
	assert.Equal(t, []string{"mount_options"}, morph.Texts(r.plan(strings.Replace(config, "ro,", "rw,", 1)).pathsRequiringReplace()))
}
