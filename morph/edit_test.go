package morph

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func TestPathsExpandSetAndRemoveWithoutChangingTheTree(t *testing.T) {
	const text = `{"a": [{"b": 1}, {"c": 2}, {"b": 3}], "d": null}`
	object := parsed(t, text)
	assert.Equal(t, []string{"a[0].b", "a[2].b"}, Texts(KnownPath("a[*].b").Expand(object)))
	assert.Empty(t, KnownPath("d").Expand(object))
	assert.Equal(t, parsed(t, `{"a": [{}], "d": null}`), Remove(object, []Path{KnownPath("a[0]"), KnownPath("a[1]"), KnownPath("a[*].b")}))
	assert.Equal(t, "x", KnownPath("a[1].e.f").Get(KnownPath("a[1].e.f").Set(object, "x")))
	assert.Equal(t, object, KnownPath("a[3].e").Set(object, "x"))
	assert.Equal(t, parsed(t, text), object)
}

var keyedLists = func() *openapi.Schema {
	keyed := &openapi.Schema{Type: openapi.List, Keys: []string{"name"}}
	item := &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"env": keyed, "volumes": keyed}}
	keyed.Element = item
	return item
}()

func TestAListHasDriftedOnlyIfOurItemsChangedPlacesAndThatMatters(t *testing.T) {
	const a, b, c = `{"name": "a"}`, `{"name": "b"}`, `{"name": "c"}`
	for name, row := range map[string]struct{ key, live, want string }{
		"swapped":                      {"env", b + "," + a + "," + c, b + ",null," + a + "," + c},
		"swapped around a missing one": {"env", c + "," + a, c + ",null," + b + "," + a},
		"another's item in front":      {"env", `{"name": "x"},` + a + "," + b + "," + c, ""},
		"order without meaning":        {"volumes", b + "," + a + "," + c, ""},
	} {
		list := func(items string) map[string]any { return parsed(t, `{"`+row.key+`": [`+items+`]}`) }
		manifest, body := list(a+",null,"+b+","+c), list(a+","+b+","+c)
		found := Reordered(body, list(row.live), keyedLists)
		if row.want == "" {
			assert.Empty(t, found, name)
		} else {
			assert.Equal(t, list(row.want), WriteOrder(manifest, manifest, body, found), name)
		}
	}
}

func TestMergeGoesByKeyWhereTheSchemaDoes(t *testing.T) {
	assert.Equal(t, parsed(t, `{"env": [{"name": "a", "x": 1, "y": 2}, {"name": "b"}], "args": [2], "kept": 1}`), Merge(
		parsed(t, `{"env": [{"name": "a", "x": 1}], "args": [1], "kept": 1}`),
		parsed(t, `{"env": [{"name": "b"}, {"name": "a", "y": 2}], "args": [2], "kept": "`+Placeholder+`"}`), keyedLists))
}
