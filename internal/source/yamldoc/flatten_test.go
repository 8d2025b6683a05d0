package yamldoc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

func TestListsAreFlattenedAtAnyDepth(t *testing.T) {
	const text = `kind: Pod
---
kind: List
items:
- {kind: Service}
- {kind: List, items: null}
- {apiVersion: v1, kind: SecretList, items: [{type: a}, {kind: Own}]}
- {type: b}
`
	documents := read(t, text)

	flat := yamldoc.Flatten(documents)

	assert.Equal(t, tree(t, `[{"kind": "Pod"}, {"kind": "Service"},
		{"apiVersion": "v1", "kind": "Secret", "type": "a"}, {"kind": "Own"}, {"type": "b"}]`), values(flat))
	assert.Equal(t, "document 1 (line 1)", flat[0].Where())
	assert.Equal(t, "item 4 of document 2 (line 3)", flat[4].Where())
	assert.Equal(t, read(t, text), documents, "the input is unchanged")
}

func TestWhatOnlyLooksLikeAListStays(t *testing.T) {
	for _, text := range []string{
		"kind: AllowList", "{kind: AllowList, items: {a: b}}", "{kind: AllowList, items: [a]}",
		"{kind: Basket, items: [{}]}", "{kind: List, items: a}", "[a]",
	} {
		assert.Equal(t, read(t, text), yamldoc.Flatten(read(t, text)))
	}
}
