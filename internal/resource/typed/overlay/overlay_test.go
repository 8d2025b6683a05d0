package overlay

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

var (
	text   = &openapi.Schema{Type: openapi.String}
	item   = &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"name": text, "value": text}}
	schema = &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"a": text, "b": text, "metadata": nil, "items": {Type: openapi.List, Keys: []string{"name"}, Element: item},
	}}
)

func parsed(t *testing.T, text string) Overlay {
	o, err := Parse(text)
	require.NoError(t, err)
	return o
}

func TestAnOverlayMergesAndCanBeTakenOffAgain(t *testing.T) {
	base := parsed(t, `{a: x, b: gone, items: [{name: one, value: p}]}`).tree
	o := parsed(t, `{a: 1.10, b: null, items: [{name: one, value: q}, {name: two}]}`)
	live, err := o.Over(base, schema)
	require.NoError(t, err)
	assert.Equal(t, parsed(t, `{a: "1.10", items: [{name: one, value: q}, {name: two}]}`).tree, live)
	assert.Equal(t, base, o.Under(live, base, schema))
}

func TestABlankOverlayChangesNothing(t *testing.T) {
	base := parsed(t, `{a: x}`).tree
	merged, err := parsed(t, "# nothing\n").Over(base, schema)
	require.NoError(t, err)
	assert.Equal(t, base, merged)
	assert.Equal(t, base, Overlay{}.Under(base, nil, schema))
}

func TestOnlyAChangeOfTheOverlaysOwnValuesIsItsDrift(t *testing.T) {
	o := parsed(t, `{a: x}`)
	since := o.Baseline(parsed(t, `{a: x, b: old}`).tree, schema)
	for live, want := range map[string]string{`{a: x, b: new}`: "", `{a: edited}`: "a: edited\n"} {
		got, err := o.Drifted(parsed(t, live).tree, since, morph.Baseline{}, schema)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestABadOverlayIsRefused(t *testing.T) {
	for text, want := range map[string]string{"a: {": "cannot be read", "[a]": "one object", "a: x\n---\nb: x": "one object"} {
		_, err := Parse(text)
		require.ErrorContains(t, err, want)
	}
	for _, text := range []string{`metadata: {name: other}`, `metadata: null`} {
		_, err := parsed(t, text).Over(parsed(t, `metadata: {name: it}`).tree, schema)
		require.ErrorContains(t, err, "overlay changes metadata.name")
	}
	assert.ErrorContains(t, parsed(t, `items: [{name: one, valu: x}]`).Check(morph.PathOf("it"), schema), "it: in overlay, items[0].valu")
}

func TestAKeyWithNoValueIsRefusedAndAWrittenNullIsNot(t *testing.T) {
	subject := morph.PathOf("it")
	require.ErrorContains(t, parsed(t, "a: x\nitems:\n- name: one\n  value:\n  # p\n").Check(subject, schema), "in overlay, items.value has no value")
	require.NoError(t, parsed(t, "a: null\nb: ~\n").Check(subject, schema))
	require.NoError(t, parsed(t, `a: ""`).Check(subject, schema))
}

func TestARemovedFieldThatReturnsIsDriftUnlessTheServerPutItBack(t *testing.T) {
	o := parsed(t, `{a: null, b: null, items: [{name: one, value: null}]}`)
	answer := parsed(t, `{b: default, items: [{name: one}]}`).tree
	since, removals := o.Baseline(answer, schema), o.Removals(answer, schema)
	for live, want := range map[string]string{
		`{b: scaled, items: [{name: one}]}`:                         "",
		`{a: back, items: [{name: one}]}`:                           "{a: back, b: null, items: [{name: one, value: null}]}",
		`{items: [{name: other, value: p}, {name: one, value: q}]}`: "{a: null, b: null, items: [{name: one, value: q}]}",
	} {
		got, err := o.Drifted(parsed(t, live).tree, since, removals, schema)
		require.NoError(t, err)
		assert.Equal(t, parsed(t, want).tree, parsed(t, got).tree, live)
	}
}

func TestASecretsOverlayIsComparedAsDataAndItsDriftIsHidden(t *testing.T) {
	secret := func(data string) map[string]any {
		return parsed(t, `{apiVersion: v1, kind: Secret, data: `+data+`}`).tree
	}
	o := parsed(t, `stringData: {mode: fast, old: null}`)
	sent, err := o.Over(secret(`{old: eA==}`), nil)
	require.NoError(t, err)
	assert.Equal(t, secret(`{mode: ZmFzdA==}`), sent)
	assert.Equal(t, secret(`{old: eA==}`), o.Under(sent, secret(`{old: eA==}`), nil))

	drifted, err := o.Drifted(secret(`{mode: ZmFzdA==, old: eQ==}`), o.Baseline(sent, nil), o.Removals(sent, nil), nil)
	require.NoError(t, err)
	before, err := parsed(t, drifted).WithPlaceholders().Over(secret(`{}`), nil)
	require.NoError(t, err)
	assert.Equal(t, secret(`{mode: ZmFzdA==, old: "`+morph.Placeholder+`"}`), before)
}
