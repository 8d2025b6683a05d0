package change_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

func TestHooksGoByWeightThenNameThenKind(t *testing.T) {
	before, _ := enginetest.Bundle(t, nil, lines{
		enginetest.Hook("Job a", "pre-install", "helm.sh/hook-weight: 10"), enginetest.Hook("Job b", "post-install, PRE-INSTALL", `helm.sh/hook-weight: "2"`),
		enginetest.Hook("Job c", "pre-install", ""), enginetest.Hook("ServiceAccount c", "pre-install", "helm.sh/hook-weight: heavy"),
		enginetest.Hook("Job d", "pre-install", "helm.sh/hook-weight: -1"), enginetest.Hook("Job e", "pre-install,crd-install", ""), enginetest.Hook("Job f", "test", ""),
	}).HookRuns(change.Install)
	var order lines
	for _, hook := range before {
		order = append(order, hook.Name())
	}
	assert.Equal(t, lines{"Job shop/d", "ServiceAccount shop/c", "Job shop/c", "Job shop/b", "Job shop/a"}, order)
}

func TestWhenAHookIsDeleted(t *testing.T) {
	const all, keep = `helm.sh/hook-delete-policy: "before-hook-creation, hook-succeeded,hook-failed"`, "helm.sh/resource-policy: keep"
	always := change.HookDeletes{Before: true, OnSuccess: true, OnFailure: true}
	for _, c := range []struct {
		kind, annotations string
		policy            change.Policy
		want              change.HookDeletes
	}{
		{"Secret", "", "", change.HookDeletes{Before: true}},
		{"Secret", all, "", always},
		{"Secret", "helm.sh/hook-delete-policy: hook-failed", "", change.HookDeletes{OnFailure: true}},
		{"Secret", all + ", " + keep, "", change.HookDeletes{}},
		{"Secret", all, change.Keep, change.HookDeletes{}},
		{"Job", "helm.sh/hook-delete-policy: hook-succeeded", "", change.HookDeletes{Before: true, OnSuccess: true}},
		{"Job", all, change.Keep, change.HookDeletes{Before: true}},
		{"PersistentVolumeClaim", "", "", change.HookDeletes{}},
		{"PersistentVolumeClaim", all, "", always},
		{"Namespace", all, "", change.HookDeletes{}},
	} {
		request := enginetest.Bundle(t, nil, lines{enginetest.Hook(c.kind+" a", "pre-install", c.annotations)})
		request.Policy = c.policy
		before, _ := request.HookRuns(change.Install)
		assert.Equal(t, c.want, before[0].Deletes, c)
	}
}

func TestOnlyAChangeOfTheObjectsOrAFailureIsAnAction(t *testing.T) {
	hook := enginetest.Hook("Job a", "pre-upgrade", "")
	chart := enginetest.Content(t, hook, settings)
	for name, c := range map[string]struct {
		before, after    change.Content
		unfinished, want change.Action
	}{
		"the first text":         {change.Content{}, chart, "", change.Install},
		"another order":          {chart, enginetest.Content(t, settings+" data: null", hook), "", ""},
		"a new test":             {chart, enginetest.Content(t, hook, settings, enginetest.Hook("Pod b", "test", "")), "", ""},
		"hooks are turned on":    {change.Content{Objects: chart.All()}, chart, "", ""},
		"a changed object":       {chart, enginetest.Content(t, hook, settings+" data: {a: b}"), "", change.Upgrade},
		"a changed hook":         {chart, enginetest.Content(t, hook+", spec: {}", settings), "", change.Upgrade},
		"after a failed upgrade": {chart, chart, change.Upgrade, change.Upgrade},
		"after a failed install": {chart, enginetest.Content(t, hook), change.Install, change.Install},
		"an emptied text":        {chart, change.Content{}, change.Upgrade, change.Uninstall},
	} {
		assert.Equal(t, c.want, change.ActionBetween(c.before, c.after, c.unfinished), name)
	}
}

func TestWhatAnUninstallLeavesIsNoLiveRelease(t *testing.T) {
	presence := func(line string, record *object.Record) change.Presence {
		var existing *object.Observation
		if record != nil {
			existing = &object.Observation{Result: &object.Result{Live: enginetest.Live(t, line), Record: *record}}
		}
		return change.PresenceOf(enginetest.Content(t, line).Objects[0], existing)
	}
	same, changed := presence(settings, &object.Record{}), presence(settings, &object.Record{Drift: []object.Drift{{}}})
	missing, lasting := presence(settings, nil), presence(pvc, &object.Record{})
	for want, cases := range map[change.Action][][]change.Presence{
		change.Install: {nil, {missing}, {lasting, missing}, {lasting, presence(pvc, nil)}},
		change.Upgrade: {{same, changed}, {same, missing}},
		"":             {{same, lasting}, {lasting}},
	} {
		for _, objects := range cases {
			assert.Equal(t, want, change.ActionOn(objects), objects)
		}
	}
}

func TestDeleteHooksRunOnlyAgainstAReleaseThatIsStillOurs(t *testing.T) {
	runs := func(edit func(*change.Request)) int {
		request := enginetest.Bundle(t, lines{"Namespace shop", "ServiceAccount robot", enginetest.Hook("Job wipe", "pre-delete,post-delete", "")}, nil)
		edit(&request)
		return len(change.Build(request).HookRuns())
	}
	assert.Equal(t, 2, runs(func(*change.Request) {}))
	assert.Equal(t, 1, runs(func(r *change.Request) { delete(r.Recorded, "ServiceAccount/shop/robot") }), "an uninstall that failed late")
	assert.Equal(t, 0, runs(func(r *change.Request) { r.Policy = change.Keep }))
	assert.Equal(t, 0, runs(func(r *change.Request) {
		enginetest.Edit(*r, "robot", func(recorded *change.Recorded) { recorded.Record.AdoptionID = "another" })
	}))
}
