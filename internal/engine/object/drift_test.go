package object

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestDriftIsShownAndCalledWhatItIs(t *testing.T) {
	const a, b = `{"name": "a", "value": "1"}`, `{"name": "b", "value": "2"}`
	// The refreshed manifest has the live spec, unless given.
	for name, c := range map[string]struct {
		applied, live, owner string
		record               Record
		computedNow          []morph.Path
		refreshed, warning   string
	}{
		"changed":         {applied: `{"n": 2}`, live: `{"n": 5}`, owner: `hpa {"f:spec": {"f:n": {}}}`, warning: "spec.n was changed by hpa"},
		"changed to zero": {applied: `{"n": 2}`, live: `{"n": 0}`, warning: "spec.n was changed"},
		"removed":         {applied: `{"n": 2}`, live: `{}`, refreshed: `{"n": null}`, warning: "spec.n was removed"},
		"computed since":  {applied: `{"n": 2}`, live: `{"n": 5}`, computedNow: paths("spec.n")},
		"reordered":       {applied: `{"env": [` + a + `,` + b + `]}`, live: `{"env": [` + b + `,` + a + `]}`, warning: "spec.env was reordered"},
		"sorted by admission": {
			applied: `{"env": [` + a + `,` + b + `]}`, live: `{"env": [` + b + `,` + a + `]}`, record: Record{Unordered: paths("spec.env")},
			refreshed: `{"env": [` + a + `,` + b + `]}`,
		},
		"rekeyed": {
			applied: `{"env": [` + a + `]}`, live: `{"env": [{"name": "z", "value": "1"}]}`,
			owner: `kubectl-edit {"f:spec": {"f:env": {"k:{\"name\":\"z\"}": {}}}}`, warning: "spec.env[0] was changed by kubectl-edit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			spec := Spec{Manifest: manifestOf(t, widget, `{"spec": `+c.applied+`}`)}
			seen := observe(remote{}, intentOf(spec, nil), c.record, liveOf(t, widget, `{"spec": `+c.live+`}`, cmp.Or(c.owner, "other {}")))
			assert.Equal(t, tree(t, cmp.Or(c.refreshed, c.live)), seen.Manifest["spec"])
			spec.Computed = c.computedNow
			assert.Equal(t, c.warning, strings.Join(undoneDrift(newIntent(spec, &Prior{Manifest: seen.Manifest, Record: seen.Record})), "\n"))
		})
	}
}

func TestAFieldThatTheSchemaLostIsNotPromisedBack(t *testing.T) {
	spec := Spec{Manifest: manifestOf(t, widget, `{"mode": "fast"}`)}
	in := newIntent(spec, nil)
	seen := observe(remote{}, in.withSchema(in.ref, &openapi.Schema{Type: openapi.Object}), Record{}, liveOf(t, widget, `{}`))
	assert.Equal(t, []Drift{{Path: paths("mode")[0], How: Undeclared}}, seen.Record.Drift)
	assert.Empty(t, undoneDrift(newIntent(spec, &Prior{Manifest: seen.Manifest, Record: seen.Record})))
}

func TestARefreshNeverTakesAStrangersObjectForOurs(t *testing.T) {
	const byUs, byThem = `Terraform {"f:a": {}}`, `kubectl-create {"f:a": {}}`
	unconfirmed := Record{Manager: DefaultManager, Unconfirmed: true}
	for name, c := range map[string]struct {
		record    Record
		owner     string
		uid       string
		recreated bool
	}{
		"the same":                   {Record{UID: "ours"}, byThem, "ours", false},
		"another":                    {Record{UID: "earlier"}, byUs, "earlier", true},
		"an import":                  {Record{}, byThem, "ours", false},
		"a create that arrived late": {unconfirmed, byUs, "ours", false},
		"one that somebody overtook": {unconfirmed, byThem, "ours", true},
	} {
		seen := newResult(remote{}, intent{}, liveOf(t, widget, `{}`, c.owner), c.record).Record
		assert.Equal(t, c.uid, seen.UID, name)
		assert.Equal(t, c.recreated, seen.Recreated, name)
		assert.Equal(t, c.recreated, seen.Unsettled() != "", name)
	}
	terminating := payload.With(liveOf(t, widget, `{}`), "now", "metadata", "deletionTimestamp")
	assert.Contains(t, newResult(remote{}, intent{}, terminating, Record{}).Record.Unsettled(), "is being deleted")
	assert.True(t, newResult(remote{}, intent{}, nil, Record{}).Record.Unconfirmed)
}
