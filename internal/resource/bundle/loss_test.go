package bundle

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var (
	home      = named("v1", "Namespace", "home")
	widgets   = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.a.test") + ", spec: {group: a.test, names: {kind: Widget}}"
	ledger    = named("a.test/v1", "Widget", "ledger, namespace: away")
	archive   = named("v1", "PersistentVolumeClaim", "archive")
	settings  = named("v1", "ConfigMap", "settings")
	store     = named("apps/v1", "StatefulSet", "store")
	migration = named("batch/v1", "Job", "migration") + ", spec: {ttlSecondsAfterFinished: 0}"
)

func edited(s State, key string, edit func(*Member)) State {
	member := s[key]
	edit(&member)
	s[key] = member
	return s
}

func TestAPruneCountsAllAndSetsApartWhatHoldsData(t *testing.T) {
	state := edited(applied(nil, parsed(t, "", widgets, archive, settings, store, ledger)), "StatefulSet.apps/store", func(m *Member) { m.Record.DeletesPVCs = true })
	state = edited(state, "Widget.a.test/away/ledger", func(m *Member) { m.Record.AdoptionID = "another" })
	said := func(spec Spec) (all []string) {
		ctx, warnings := problem.Collect(t.Context())
		WarnOfPrune(ctx, spec.Deletions(state, object.Destroyed), 1)
		for _, warning := range warnings.List() {
			all = append(all, strings.Join(strings.Fields(warning.Summary+" | "+warning.Detail), " "))
		}
		return all
	}
	warnings := said(Spec{})
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[0], "Widget away/ledger, because another resource has adopted it")
	assert.Contains(t, warnings[1], "will delete 4 objects")
	assert.Contains(t, warnings[1], "These hold data: CustomResourceDefinition widgets.a.test, with every object of its kind PersistentVolumeClaim home/archive "+
		"StatefulSet home/store, with its PersistentVolumeClaims The others are ConfigMap home/settings.")
	assert.Empty(t, said(Spec{Policy: object.Keep}))
}

func TestAPruneMayNotTakeAlongWhatIsStillInTheText(t *testing.T) {
	state := applied(nil, parsed(t, "", home, widgets, ledger, settings))
	for refused, texts := range map[string][]string{
		"":                              {widgets, ledger, named("rbac.authorization.k8s.io/v1", "ClusterRole", "wide")},
		"Widget away/ledger":            {home, ledger},
		"ConfigMap settings":            {settings},
		"PersistentVolumeClaim archive": {archive},
	} {
		err := Spec{Content: Content{Documents: parsed(t, "", texts...)}}.CheckPrune(state, "home")
		if refused == "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, refused)
		require.NoError(t, Spec{Content: Content{Documents: parsed(t, "", texts...)}, Policy: object.Keep}.CheckPrune(state, "home"))
	}
}

func TestWhatMayHaveFinalizersGoesBeforeTheWorkloads(t *testing.T) {
	var order []string
	for _, stage := range applied(nil, parsed(t, "", home, widgets, ledger, settings, store)).deletionStages() {
		for _, key := range stage {
			order = append(order, key[:4])
		}
		assert.LessOrEqual(t, len(stage), 1)
	}
	assert.Equal(t, []string{"Widg", "Cust", "Stat", "Conf", "Name"}, order)
}

func TestAReplacementKeepsDataAndARetryAllButWhatFailed(t *testing.T) {
	state := func() State { return applied(nil, parsed(t, "", archive, settings, migration)) }
	const claim, configMap, job = "PersistentVolumeClaim/archive", "ConfigMap/settings", "Job.batch/migration"
	assert.Equal(t, []string{claim}, Spec{}.Staying(state()))
	assert.Equal(t, []string{configMap, job, claim}, Spec{Policy: object.Keep}.Staying(state()))
	assert.Equal(t, []string{configMap, job, claim}, Spec{}.Staying(state().Tainted(morph.Visibility{})))
	assert.Equal(t, []string{configMap, claim}, Spec{}.Staying(edited(state(), job, func(m *Member) { m.Run = failed }).Tainted(morph.Visibility{})))

	most, one := Spec{Content: Content{Documents: parsed(t, "", archive, settings)}}, Spec{Content: Content{Documents: parsed(t, "", settings)}}
	assert.True(t, most.Succeeds(state(), "home"))
	assert.False(t, one.Succeeds(state(), "home"))
	assert.True(t, one.Succeeds(state().Tainted(morph.Visibility{}), "home"))
}

func TestAJobThatIsGoneIsDoneOnlyIfItWasSeenToComplete(t *testing.T) {
	for condition, done := range map[string]bool{"Complete": true, "Failed": false, "Suspended": false} {
		member := applied(nil, parsed(t, "", migration))["Job.batch/migration"]
		live := payload.With(member.manifest, []any{map[string]any{"type": condition, "status": "True"}}, "status", "conditions")
		member, stays := member.remember(&object.Result{Record: member.Record, Live: live}).observed(nil, morph.Visibility{})
		assert.Equal(t, done, stays, condition)
		assert.Equal(t, done, member.Expired, condition)
	}
}

func TestOnlyRulesOnTheLiveValuesFreezeThem(t *testing.T) {
	frozen := &openapi.Schema{Rules: []openapi.Rule{{Expression: "self == oldSelf"}, {Expression: "self > 0"}}}
	schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"zone": frozen, "unset": frozen, "size": {}}}
	assert.Equal(t, []string{"zone"}, morph.Texts(frozenPaths(map[string]any{"zone": "a", "size": "b"}, schema, nil)))
}

func TestAPlanShowsScalarsAsTheyAreSent(t *testing.T) {
	texts := State{}.Plan(parsed(t, "", named("v1", "Pod", "010, labels: {a: NO}")+", spec: {mode: 0644, version: 1.10, containers: [{args: [on]}]}"), nil, morph.Visibility{})
	assert.Equal(t, map[string]any{"Pod/010": `{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"a":"NO"},"name":"010"},` +
		`"spec":{"containers":[{"args":["on"]}],"mode":420,"version":1.10}}`}, texts)
}

func TestAStoredTextWithAForgottenSeparatorStillOpens(t *testing.T) {
	const text = "apiVersion: v1\nkind: A\nmetadata: {name: a}\nmetadata: {name: b}\n"
	var parser Parser
	content, err := parser.Parse(Source{YAML: text})
	require.NoError(t, err)
	assert.Equal(t, []string{"A/b"}, keys(content.Documents))
	assert.ErrorContains(t, parser.CheckSeparators(text), "line 4 repeats a key of document 1")
}
