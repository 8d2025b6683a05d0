package typed

import (
	"fmt"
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

func TestAPlaceholderOutlastsARefreshThoughItsValueIsKnownAsAnotherText(t *testing.T) {
	const pod = `{spec: {containers: [{name: postgres, env: [{name: USER, value: postgres}, {name: PASSWORD, value: %s}]}]}}`
	stored := treeWithPlaceholders(t, fmt.Sprintf(pod, "HIDDEN"))
	assert.Equal(t, stored, maskHiddenDrift(tree(t, fmt.Sprintf(pod, "postgres")), stored))
}

func TestAnImportHidesCredentialsAndKeepsASecretsData(t *testing.T) {
	const object = `{apiVersion: v1, kind: %s, metadata: {annotations: {token: %s}}, data: {password: %s, level: aW5mbw==}}`
	for k, password := range map[*kind]string{configMap: "HIDDEN", secret: "b25l"} {
		live := tree(t, fmt.Sprintf(object, k.kind, "one", "b25l"))
		want := treeWithPlaceholders(t, fmt.Sprintf(object, k.kind, "HIDDEN", password))
		assert.Equal(t, want, (&operation{kind: k}).withHiddenValuesMasked(live, nil), k.kind)
	}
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
