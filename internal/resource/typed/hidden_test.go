package typed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestOnlyAHiddenValueThatTheStateLacksBecomesAPlaceholder(t *testing.T) {
	live := tree(t, `{spec: {containers: [{image: edited, env: [{name: A, value: kept}, {name: B, value: rotated}]}]}}`)
	want := tree(t, `{spec: {containers: [{image: edited, env: [{name: A, value: kept}, {name: B, value: "`+morph.Placeholder+`"}]}]}}`)
	assert.Equal(t, want, maskHiddenDrift(live, tree(t, `{env: [{value: kept}, {value: initial}]}`)))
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

func TestWriteOnlyDataWithoutARevisionIsSentOnceAndStaysOutOfTheState(t *testing.T) {
	const config = `{data_wo: {word: one}}`
	r := &resource{t: t, kind: secret}
	created := r.apply(config, `{}`)
	sent := unstoredData(created.newOperation(nil).request, nil, r.memo.WriteOnly)
	assert.Equal(t, map[string]any{"word": "b25l"}, sent)

	shown := tree(t, `{data: {word: one}}`)
	hideUnstoredValues(shown, r.state, r.memo)
	assert.Empty(t, payload.Object(shown, "data"))

	for _, later := range []string{`{data_wo: {word: two}, immutable: true}`, `{immutable: true}`} {
		p := r.plan(later)
		assert.Equal(t, sent, unstoredData(p.newOperation(nil).request, sent, p.private.plannedConfig().WriteOnly), later)
		assert.Empty(t, r.warnings)
	}

	r.memo.WriteOnly = false
	r.plan(config)
	assert.Contains(t, r.warnings[0].Detail, "only with a new data_wo_revision")
}
