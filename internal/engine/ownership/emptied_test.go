package ownership

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAContainerOfOurOwnValuesIsEmptied(t *testing.T) {
	const ownsX, ownsItem = `{"f:a": {"f:x": {}}}`, `{"f:set": {"v:\"x\"": {}}}`
	// The result is the live object unless given.
	for name, c := range map[string]struct{ body, live, ours, theirs, result string }{
		"an object of ours":         {`{"a": {}}`, `{"a": {"x": 1}, "b": 1}`, ownsX, `{}`, `{"a": {}, "b": 1}`},
		"one with their key":        {`{"a": {}}`, `{"a": {"x": 1, "y": 1}}`, ownsX, `{"f:a": {"f:y": {}}}`, ""},
		"one with a shared key":     {`{"a": {}}`, `{"a": {"x": 1}}`, ownsX, ownsX, ""},
		"one with a default":        {`{"a": {}}`, `{"a": {"x": 1, "y": 1}}`, ownsX, `{}`, ""},
		"one that is not emptied":   {`{"a": {"y": 1}}`, `{"a": {"x": 1}}`, ownsX, `{}`, ""},
		"a set of ours":             {`{"set": []}`, `{"set": ["x"]}`, ownsItem, `{}`, `{"set": []}`},
		"a set with their item":     {`{"set": []}`, `{"set": ["x", "y"]}`, ownsItem, `{"f:set": {"v:\"y\"": {}}}`, ""},
		"a list that apply empties": {`{"a": []}`, `{"a": [1]}`, `{"f:a": {}}`, `{}`, ""},
		"an object in an item": {
			`{"keyed": [{"name": "x", "a": {}}]}`, `{"keyed": [{"name": "y"}, {"name": "x", "a": {"x": 1}}]}`,
			`{"f:keyed": {"k:{\"name\":\"x\"}": ` + ownsX + `}}`, `{}`, `{"keyed": [{"name": "y"}, {"name": "x", "a": {}}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			owners := []string{owning(us+" Apply", c.ours), owning("other Update", c.theirs)}
			live := managed(t, c.live, owners...)
			assert.Equal(t, managed(t, cmp.Or(c.result, c.live), owners...), Emptied(tree(t, c.body), live, schema, us))
			assert.Equal(t, managed(t, c.live, owners...), live, "the live object was mutated")
		})
	}
}

func TestADroppedEmptyListThatNobodyOwnsIsRemoved(t *testing.T) {
	// The result is the live object unless given.
	for name, c := range map[string]struct{ before, body, live, theirs, result string }{
		"dropped":         {`{"set": []}`, `{}`, `{"set": [], "a": 1}`, `{}`, `{"a": 1}`},
		"still sent":      {`{"set": []}`, `{"set": []}`, `{"set": []}`, `{}`, ""},
		"never sent":      {`{}`, `{}`, `{"set": []}`, `{}`, ""},
		"filled since":    {`{"set": []}`, `{}`, `{"set": ["x"]}`, `{}`, ""},
		"owned by others": {`{"set": []}`, `{}`, `{"set": []}`, `{"f:set": {}}`, ""},
		"another value":   {`{"a": 0, "b": {}}`, `{}`, `{"a": 0, "b": {}}`, `{}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			owner := owning("other Update", c.theirs)
			live := managed(t, c.live, owner)
			assert.Equal(t, managed(t, cmp.Or(c.result, c.live), owner), WithoutLeftovers(tree(t, c.before), tree(t, c.body), live, schema))
			assert.Equal(t, managed(t, c.live, owner), live, "the live object was mutated")
		})
	}
}
