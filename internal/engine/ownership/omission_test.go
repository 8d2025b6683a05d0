package ownership

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsNotOursIsNotSent(t *testing.T) {
	const ownsB = `{"f:b": {}}`
	// Before and sent are the body unless given.
	for name, c := range map[string]struct{ body, before, live, ours, computed, held, drifted, sent string }{
		"a drifted value is put back": {body: `{"a": 1}`, live: `{"a": 2}`, drifted: "a"},
		"a computed value that is still ours is sent": {
			body: `{"a": 1}`, live: `{"a": 1}`, ours: `{"f:a": {}}`, computed: "a",
		},
		"a computed value is left to its new owner": {
			body: `{"a": 1, "b": 1}`, live: `{"a": 2, "b": 1}`, ours: ownsB, computed: "a", sent: `{"b": 1}`,
		},
		"a computed value is sent when its configuration changes": {
			body: `{"a": 3}`, before: `{"a": 1}`, live: `{"a": 2}`, computed: "a",
		},
		"a computed value is left when taking over": {
			body: `{"a": 1, "b": 1}`, before: `null`, live: `{"a": 2}`, computed: "a b", sent: `{"b": 1}`,
		},
		"a parent goes with its last value": {
			body: `{"a": {"c": 1}, "b": 1}`, live: `{"a": {"c": 2}, "b": 1}`, ours: ownsB, computed: "a", sent: `{"b": 1}`,
		},
		"a parent of ours stays, so that the server does not prune it": {
			body: `{"a": {"c": [{"d": 1}]}}`, live: `{"a": {"c": [{"d": 1, "e": 1}]}}`, ours: `{"f:a": {}}`, sent: `{"a": {}}`,
		},
		"a refreshed value is not sent back": {
			body: `{"a": 2, "b": 1}`, live: `{"a": 3, "b": 1}`, ours: ownsB, held: "a", sent: `{"b": 1}`,
		},
		"a refreshed value of ours is sent as it is now": {
			body: `{"a": 2}`, live: `{"a": 3}`, ours: `{"f:a": {}}`, held: "a", sent: `{"a": 3}`,
		},
		"a placeholder is never sent": {
			body: `{"a": "(changed in the cluster)", "b": 1}`, live: `{"a": "x", "b": 1}`, ours: ownsB, sent: `{"b": 1}`,
		},
		"a padded list is left": {
			body: `{"a": [{"c": 1}], "b": 1}`, live: `{"a": [{"c": 1, "d": 1}], "b": 1}`, ours: ownsB, sent: `{"b": 1}`,
		},
		"a padded list that drifted is put back": {body: `{"a": [{"c": 1}]}`, live: `{"a": [{"c": 2, "d": 1}]}`, drifted: "a[0].c"},
		"an edited atomic list carries others' computed values": {
			body: `{"a": [{"c": 1, "d": 2}]}`, before: `{"a": [{"c": 1, "d": 1}]}`, live: `{"a": [{"c": 5, "d": 1}]}`,
			computed: "a[*].c", sent: `{"a": [{"c": 5, "d": 2}]}`,
		},
		"so does an atomic object": {
			body: `{"atomic": {"c": 1, "d": 2}}`, before: `{"atomic": {"c": 1, "d": 1}}`, live: `{"atomic": {"c": 5, "d": 1}}`,
			computed: "atomic.c", sent: `{"atomic": {"c": 5, "d": 2}}`,
		},
		"an item keeps its key, wherever it has moved": {
			body: `{"keyed": [{"name": "x", "c": 1}]}`, live: `{"keyed": [{"name": "y"}, {"name": "x", "c": 2}]}`,
			ours: `{"f:keyed": {"k:{\"name\":\"x\"}": {"f:name": {}}}}`, computed: "keyed[*].c", sent: `{"keyed": [{"name": "x"}]}`,
		},
		"a computed item that was removed stays away": {
			body: `{"keyed": [{"name": "x"}], "b": 1}`, live: `{"b": 1}`, ours: ownsB, computed: "keyed", sent: `{"b": 1}`,
		},
		"empty values are sent": {body: `{"a": {}, "set": [], "c": false}`, live: `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			y := Omission{
				Before: tree(t, cmp.Or(c.before, c.body)), Live: tree(t, c.live), Schema: schema,
				Computed: paths(t, c.computed), Held: paths(t, c.held), Drifted: paths(t, c.drifted),
			}
			if c.ours != "" {
				y.Ours = Owned(managed(t, `{}`, owning(us+" Apply", c.ours)), Is(us))
			}
			body := tree(t, c.body)
			assert.Equal(t, tree(t, cmp.Or(c.sent, c.body)), y.From(body))
			assert.Equal(t, tree(t, c.body), body, "the body was mutated")
		})
	}
}
