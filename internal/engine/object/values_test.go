package object

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func TestTheEmptyBlocksOfAnEarlierProviderStay(t *testing.T) {
	const (
		owner = `Terraform {"f:spec": {"f:affinity": {}, "f:from": {}, "f:size": {}}}`
		web   = `{"pods": "web", "namespaces": null}`
		live  = `{"spec": {"size": 1, "affinity": {}, "others": {}, "from": [{"pods": "web", "namespaces": {}}]}}`
	)
	for name, c := range map[string]struct {
		stored, manifest, sent string
		isOurState             bool
	}{
		"under another change": {
			manifest: `"size": 2, "affinity": null, "from": [` + web + `]`, sent: `"size": 2, "affinity": {}, "from": [{"pods": "web", "namespaces": {}}]`,
		},
		"once the nulls are left out": {manifest: `"from": [{"pods": "web"}]`, sent: `"affinity": {}, "from": [{"pods": "web", "namespaces": {}}]`},
		"in an item that has moved": {
			manifest: `"from": [{"pods": "db", "namespaces": null}, ` + web + `]`, sent: `"affinity": {}, "from": [{"pods": "db"}, {"pods": "web", "namespaces": {}}]`,
		},
		"in an item that was edited":   {manifest: `"from": [{"pods": "db", "namespaces": null}]`, sent: `"affinity": {}, "from": [{"pods": "db", "namespaces": {}}]`},
		"but not in another item":      {manifest: `"from": [{"pods": "db"}]`, sent: `"affinity": {}, "from": [{"pods": "db"}]`},
		"nor if the user wrote one":    {stored: `"affinity": {}`, manifest: `"size": 1`, sent: `"size": 1`},
		"nor after a write of our own": {isOurState: true, manifest: `"size": 1, "affinity": null`, sent: `"size": 1`},
	} {
		prior := priorOf(t, widget, `{"spec": {`+cmp.Or(c.stored, `"size": 1, "affinity": null, "from": [`+web+`]`)+`}}`)
		prior.Record.Baseline.Recorded = c.isOurState
		w := intentOf(Spec{Manifest: manifestOf(t, widget, `{"spec": {`+c.manifest+`}}`)}, prior).planApply(liveOf(t, widget, live, owner))
		assert.Equal(t, tree(t, `{`+c.sent+`}`), w.sent["spec"], name)
		assert.Equal(t, !c.isOurState && c.stored == "", w.record(nil).EmptyBlocks, name)
	}
}

func TestANullInYAMLIsSentOnlyInFreeFormContent(t *testing.T) {
	manifest := manifestOf(t, widget, `{"metadata": {"creationTimestamp": null}, "other": null, "spec": {"env": null, "values": {"user": null}}}`)
	for keepsNulls, want := range map[bool]string{true: `{"spec": {"values": {"user": null}}}`, false: `{"spec": {"values": {}}}`} {
		in := intentOf(Spec{Manifest: manifest, KeepsNulls: keepsNulls}, nil)
		sent, err := json.Marshal(content(in.planApply(nil).sent))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(sent))

		_, drift := in.driftIn(liveOf(t, widget, want), Record{})
		assert.Empty(t, drift)
		_, drift = in.driftIn(liveOf(t, widget, `{"spec": {"values": {"user": 0}}}`), Record{})
		assert.Equal(t, keepsNulls, len(drift) == 1)
	}
}

func TestRepeatedKeysAreWrittenAsTheyStandBesideTheItemsOfOthers(t *testing.T) {
	const (
		ours   = `Terraform {"f:spec": {"f:env": {"k:{\"name\":\"a\"}": {}, "k:{\"name\":\"gone\"}": {}}}}`
		theirs = `injector {"f:spec": {"f:env": {"k:{\"name\":\"added\"}": {}}}}`
		stored = `{"name": "a", "value": "1"}, {"name": "gone"}, {"name": "a", "from": "2"}`
	)
	env := func(items string) string { return `{"spec": {"env": [` + items + `]}}` }
	live := liveOf(t, deployment, env(stored+`, {"name": "added"}`), ours, theirs)
	_, drift := intentOf(Spec{Manifest: manifestOf(t, deployment, env(stored))}, nil).driftIn(live, Record{})
	assert.Empty(t, drift)
	edited := liveOf(t, deployment, env(strings.Replace(stored, `"2"`, `"9"`, 1)), `Terraform {"f:spec": {"f:env": {}}}`, strings.Replace(ours, "Terraform", "kubectl", 1))
	_, drift = intentOf(Spec{Manifest: manifestOf(t, deployment, env(stored))}, nil).driftIn(edited, Record{})
	assert.Equal(t, []Drift{{Path: paths("spec.env[2].from")[0], By: []string{"kubectl"}}}, drift)

	for _, wanted := range []string{`{"name": "a", "value": "1"}, {"name": "b"}, {"name": "a", "value": "3"}`, `{"name": "b"}, {"name": "b"}, {"name": "a", "value": "3"}`} {
		in := intentOf(Spec{Manifest: manifestOf(t, deployment, env(wanted))}, priorOf(t, deployment, env(stored)))
		assert.Empty(t, in.faults())
		assert.Equal(t, tree(t, env(wanted+`, {"name": "added"}`))["spec"], in.planApply(live).predictObject(nil)["spec"])
	}
	assert.NotEmpty(t, intentOf(Spec{Manifest: manifestOf(t, widget, env(stored))}, nil).faults(), "a custom kind takes none")
}

func TestOnlyAControllerMayNarrowAWebhookWithoutDrift(t *testing.T) {
	const kind, skip, managed = "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", `{"key": "skip"}`, `{"key": "managed"}`
	webhook := &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"namespaceSelector": {Type: openapi.Object, Open: true, Atomic: true}}}
	schema := &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"webhooks": {Type: openapi.List, Keys: []string{"name"}, Element: webhook}}}
	selecting := func(expressions string) string {
		return `{"webhooks": [{"name": "a", "namespaceSelector": {"matchExpressions": [` + expressions + `]}}]}`
	}
	for _, c := range []struct {
		manager, live string
		isDrift       bool
	}{{"enforcer", skip + "," + managed, false}, {"kubectl-edit", skip + "," + managed, true}, {"enforcer", managed, true}} {
		in := newIntent(Spec{Manifest: manifestOf(t, kind, selecting(skip))}, nil)
		live := liveOf(t, kind, selecting(c.live), c.manager+` {"f:webhooks": {"k:{\"name\":\"a\"}": {"f:namespaceSelector": {}}}}`)
		_, drift := in.withSchema(in.ref, schema).driftIn(live, Record{})
		assert.Equal(t, c.isDrift, len(drift) > 0, c)
	}
}

func TestAPlaceholderStandsOnlyForTheValueInWhosePlaceTheStateHasIt(t *testing.T) {
	const (
		alice, bob = `{"user": "alice", "password": "P"}`, `{"user": "bob", "password": "P"}`
		stored     = `"users": [` + alice + `,` + bob + `], "args": ["P", "-a"], "env": [{"name": "A", "value": "P"}], "token": "old"`
	)
	spec := func(fields string) string {
		return `{"spec": {` + strings.ReplaceAll(fields, "P", morph.Placeholder) + `}}`
	}
	for fields, isRefused := range map[string]bool{
		stored: false, `"users": [` + alice + `]`: false, `"args": ["P", "-b", "-c"]`: false, `"env": [{"name": "B"}, {"name": "A", "value": "P"}]`: false,
		`"users": [` + bob + `]`: true, `"args": ["-v", "P", "-a"]`: true, `"env": [{"name": "B", "value": "P"}]`: true, `"token": "P"`: true,
	} {
		err := intentOf(Spec{Manifest: manifestOf(t, widget, spec(fields))}, priorOf(t, widget, spec(stored))).checkPlaceholders()
		assert.Equal(t, isRefused, err != nil, fields)
	}
}

func TestRepeatedKeysKeepWhatIsLeftToOthersAndTheirOrder(t *testing.T) {
	env := func(items string) string { return `{"spec": {"env": [` + items + `]}}` }
	const applied = `{"name": "a", "value": "1"}, {"name": "a", "value": "2"}, {"name": "b"}`
	const live = `{"name": "first"}, {"name": "a", "value": "1"}, {"name": "a", "value": "tuned"}, {"name": "between"}, {"name": "b"}`
	spec := Spec{Manifest: manifestOf(t, deployment, env(applied)), Computed: paths("spec.env[1].value")}
	w := intentOf(spec, priorOf(t, deployment, env(applied))).planApply(liveOf(t, deployment, env(live)))
	assert.Equal(t, tree(t, env(live))["spec"], w.predictObject(nil)["spec"])
}
