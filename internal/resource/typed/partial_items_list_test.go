package typed

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// variables turns "A=1 B=2" into a container's env. The value "?" is the placeholder.
func variables(text string) []any {
	var items []any
	for pair := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(pair, "=")
		items = append(items, map[string]any{"name": name, "value": strings.ReplaceAll(value, "?", morph.Placeholder)})
	}
	return items
}

func envEdit(before, after, found string) listEdit {
	return listEdit{
		itemSetter: itemSetters[0], before: variables(before), after: variables(after), found: variables(found),
		isShared: func(item any) bool { return payload.Text(item, "name") == "SHARED" },
	}
}

func TestVariablesAreSetInTheirOrderAndTheLastOfANameCounts(t *testing.T) {
	for name, c := range map[string]struct{ live, before, after, found, want string }{
		"a new one goes last":                   {live: "X=0", after: "A=1 B=2", want: "X=0 A=1 B=2"},
		"or before the one that follows it":     {live: "B=2 X=0", before: "B=2", after: "A=1 B=2", want: "A=1 B=2 X=0"},
		"two swap places around another's":      {live: "A=1 X=0 B=2", before: "A=1 B=2", after: "B=2 A=1", want: "B=2 X=0 A=1"},
		"the last of a name is overwritten":     {live: "A=x X=0 A=y", after: "A=1", want: "A=x X=0 A=1"},
		"and restored":                          {live: "A=x X=0 A=1", before: "A=1", found: "A=y", want: "A=x X=0 A=y"},
		"the configuration may repeat a name":   {live: "A=1", before: "A=1", after: "A=1 A=2", want: "A=1 A=2"},
		"and drop the repetition":               {live: "A=1 X=0 A=2", before: "A=1 A=2", after: "A=1", want: "X=0 A=1"},
		"one that another has set too stays":    {live: "SHARED=1 A=1", before: "SHARED=1 A=1", want: "SHARED=1"},
		"a placeholder leaves the value it has": {live: "A=rotated B=1", before: "A=? B=1", after: "A=? B=2", want: "A=rotated B=2"},
	} {
		assert.Equal(t, variables(c.want), envEdit(c.before, c.after, c.found).applyTo(variables(c.live)), name)
	}
}

func TestOnlyANewVariableWithAnotherValueConflictsAndIsRemembered(t *testing.T) {
	live := variables("A=x A=y B=edited C=3")
	e := envEdit("B=2", "A=1 B=2 C=3", "B=first")
	assert.Equal(t, variables("A=1")[0], e.findConflict(live))
	assert.Equal(t, variables("A=y B=first C=3"), e.foundIn(live))
	assert.Nil(t, envEdit("B=2", "A=y B=2", "").findConflict(live))
}

func TestAnotherOrderIsDriftOnceAWriteHasSetTheOrder(t *testing.T) {
	live, own := variables("B=2 X=0 A=1"), variables("A=1 B=2 GONE=3")
	assert.Equal(t, variables("B=2 A=1"), itemSetters[0].ownItemsIn(live, own, true))
	assert.Equal(t, variables("A=1 B=2"), itemSetters[0].ownItemsIn(live, own, false))
}

func TestExactlyOneContainerIsNamedOnceBothAreKnown(t *testing.T) {
	for _, c := range []struct {
		container, init any
		isValid         bool
	}{{"a", nil, true}, {"", "a", true}, {unknown, unknown, true}, {"a", unknown, true}, {nil, nil, false}, {"a", "b", false}} {
		err := requireOneContainer(map[string]any{"container": c.container, "init_container": c.init})
		assert.Equal(t, c.isValid, err == nil, "%v and %v", c.container, c.init)
	}
}
