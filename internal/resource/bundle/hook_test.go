package bundle

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func hookText(kind, name, events, annotations string) string {
	apiVersion := "v1"
	if kind == "Job" {
		apiVersion = "batch/v1"
	}
	return named(apiVersion, kind, fmt.Sprintf("%s, annotations: {helm.sh/hook: %q, %s}", name, events, annotations))
}

func contentOf(t *testing.T, texts ...string) Content {
	t.Helper()
	content, err := withPatches(nil, texts...)
	require.NoError(t, err)
	return content
}

func TestHooksGoByWeightThenNameThenKind(t *testing.T) {
	var order []string
	for _, hook := range hooksAt(contentOf(t,
		hookText("Job", "a", "pre-install", "helm.sh/hook-weight: 10"), hookText("Job", "b", "post-install, PRE-INSTALL", `helm.sh/hook-weight: "2"`),
		hookText("Job", "c", "pre-install", ""), hookText("ServiceAccount", "c", "pre-install", "helm.sh/hook-weight: heavy"),
		hookText("Job", "d", "pre-install", "helm.sh/hook-weight: -1"), hookText("Job", "e", "pre-install,crd-install", ""), hookText("Job", "f", "test", ""),
	).Hooks, preInstall) {
		order = append(order, hook.name())
	}
	assert.Equal(t, []string{"Job shop/d", "ServiceAccount shop/c", "Job shop/c", "Job shop/b", "Job shop/a"}, order)
}

func TestWhenAHookIsDeleted(t *testing.T) {
	const all, keep = `helm.sh/hook-delete-policy: "before-hook-creation, hook-succeeded,hook-failed"`, "helm.sh/resource-policy: keep"
	for _, c := range []struct {
		kind, annotations string
		spared            bool
		want              deletePolicy
	}{
		{"Secret", "", false, deletePolicy{before: true}},
		{"Secret", all, false, deletePolicy{true, true, true}},
		{"Secret", "helm.sh/hook-delete-policy: hook-failed", false, deletePolicy{failed: true}},
		{"Secret", all + ", " + keep, false, deletePolicy{}},
		{"Secret", all, true, deletePolicy{}},
		{"Job", "helm.sh/hook-delete-policy: hook-succeeded", false, deletePolicy{before: true, succeeded: true}},
		{"Job", all, true, deletePolicy{before: true}},
		{"PersistentVolumeClaim", "", false, deletePolicy{}},
		{"PersistentVolumeClaim", all, false, deletePolicy{true, true, true}},
		{"Namespace", all, false, deletePolicy{}},
	} {
		assert.Equal(t, c.want, contentOf(t, hookText(c.kind, "a", "pre-install", c.annotations)).Hooks[0].deletePolicy(c.spared), c)
	}
}

func TestOnlyAChangeOfTheObjectsOrAFailureIsAnAction(t *testing.T) {
	hook, settings := hookText("Job", "a", "pre-upgrade", ""), named("v1", "ConfigMap", "a")
	chart := contentOf(t, hook, settings)
	plain, err := new(Parser).Parse(Source{YAML: joined([]string{hook, settings}), Namespace: "shop", NoHooks: true})
	require.NoError(t, err)
	for name, c := range map[string]struct {
		before, after    Content
		unfinished, want Action
	}{
		"the first text":         {Content{}, chart, "", Install},
		"another order":          {chart, contentOf(t, settings+", data: null", hook), "", ""},
		"a new test":             {chart, contentOf(t, hook, settings, hookText("Pod", "b", "test", "")), "", ""},
		"hooks are turned on":    {plain, chart, "", ""},
		"a changed object":       {chart, contentOf(t, hook, settings+", data: {a: b}"), "", Upgrade},
		"a changed hook":         {chart, contentOf(t, hook+", spec: {}", settings), "", Upgrade},
		"after a failed upgrade": {chart, chart, Upgrade, Upgrade},
		"after a failed install": {chart, contentOf(t, hook), Install, Install},
		"an emptied text":        {chart, Content{}, Upgrade, Uninstall},
	} {
		assert.Equal(t, c.want, ActionFor(c.before, c.after, c.unfinished), name)
	}
}

func TestWhatAnUninstallLeavesIsNoLiveRelease(t *testing.T) {
	same, changed, missing, lasting := finding{present: true}, finding{present: true, differs: true}, finding{}, finding{present: true, lasting: true}
	for want, cases := range map[Action][][]finding{
		Install: {nil, {missing}, {lasting, missing}, {lasting, {lasting: true}}},
		Upgrade: {{same, changed}, {same, missing}},
		"":      {{same, lasting}, {lasting}},
	} {
		for _, findings := range cases {
			assert.Equal(t, want, actionOn(findings), findings)
		}
	}
}

func TestAnUninstallThatFailedLateRunsOnlyItsLastHooksAgain(t *testing.T) {
	content := contentOf(t, named("v1", "Namespace", "shop"), named("v1", "ServiceAccount", "a"), hookText("Job", "a", "pre-delete,post-delete", ""))
	members := applied(nil, content.Documents)
	due := func(spec Spec, members State) int {
		return len(spec.uninstalling(members).steps("", Uninstall.events()...))
	}
	assert.Equal(t, 2, due(Spec{Before: content}, members))
	assert.Equal(t, 1, due(Spec{Before: content}, members.Only([]string{"Namespace/shop"})))
	assert.Equal(t, 0, due(Spec{Before: content, Policy: object.Keep}, members))
}

func TestAPlanNamesEveryHookThatAnAdoptionMayRun(t *testing.T) {
	ctx, warnings := problem.Collect(t.Context())
	content := contentOf(t, hookText("Job", "seed", "post-install", ""), hookText("Job", "migrate", "pre-upgrade", ""), hookText("Job", "old", "crd-install", ""))
	require.NoError(t, PlanHooks(ctx, nil, Spec{Content: content, Action: Install, Each: object.Spec{AdoptionID: "me"}}, nil))
	require.Len(t, warnings.List(), 2)
	assert.Contains(t, warnings.List()[0].Detail, `Job shop/old has the event "crd-install"`)
	assert.Regexp(t, `(?s)This is an install.*post-install: Job shop/seed.*it is an upgrade.*pre-upgrade: Job shop/migrate`, warnings.List()[1].Detail)
}

func TestAHooksHiddenValueShowsThatItChanged(t *testing.T) {
	secret := hookText("Secret", "a", "pre-install", "") + ", stringData: {key: "
	before, after := contentOf(t, secret+"first}"), contentOf(t, secret+"second}")
	texts := after.HookTexts(HookRevisions{}.Revise(before, after, morph.Visibility{}), nil, morph.Visibility{})
	assert.Contains(t, payload.Text(texts, "Secret/shop/a (pre-install)"), `"key":"(sensitive value 2)"`)
}

func TestAKeptObjectKeepsItsNamespace(t *testing.T) {
	documents := parsed(t, "shop", named("v1", "Namespace", "shop"), named("v1", "Namespace", "other"),
		named("v1", "Secret", "a, annotations: {helm.sh/resource-policy: Keep}"), named("v1", "Secret", "b"))
	var going []string
	for _, d := range (Spec{}).Deletions(Open(applied(nil, documents), documents, nil), object.Destroyed) {
		if d.Deletes() {
			going = append(going, d.Record.Ref.String())
		}
	}
	assert.Equal(t, []string{"Namespace other", "Secret shop/b"}, going)
}
