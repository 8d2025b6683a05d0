package change_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

const (
	pvc      = "PersistentVolumeClaim ledger"
	settings = "ConfigMap settings"
	kept     = "metadata: {annotations: {helm.sh/resource-policy: Keep}}"
)

type lines = []string

var verbNames = map[change.Verb]string{
	change.Unchanged: "leave", change.Create: "create", change.Update: "update", change.MayRecreate: "may recreate", change.MayReplace: "may replace",
	change.Delete: "delete", change.HandOff: "hand off", change.RunHook: "run", change.Wait: "wait for",
}

// stepsOf describes a request's steps, such as "delete settings (pruned)".
func stepsOf(request change.Request) lines {
	var all lines
	for _, step := range change.Build(request).Steps(func(change.Verb) bool { return true }) {
		text := verbNames[step.Verb] + " " + cmp.Or(step.Object.Ref.Name, step.Recorded.Record.Ref.Name)
		switch {
		case step.Verb == change.Delete && !step.Deletion.Deletes():
			text = "spare " + step.Recorded.Record.Ref.Name
		case step.Verb == change.Delete:
			text += " (" + string(step.Deletion.Reason) + ")"
		}
		all = append(all, text)
	}
	return all
}

func TestAnUpgradeWritesWaitsAndPrunesBetweenItsHooks(t *testing.T) {
	request := enginetest.Bundle(t, lines{"ConfigMap old", "Deployment web", settings}, lines{
		enginetest.Hook("Job after", "post-upgrade", ""), "Deployment web spec: {paused: true}", settings, "ServiceAccount robot",
		enginetest.Hook("Job before", "pre-upgrade", ""), "Namespace shop",
	})
	request.Wait = new(wait.Spec)
	assert.Equal(t, lines{
		"create shop", "run before", "create robot", "leave settings", "may recreate web",
		"wait for web", "wait for robot", "wait for shop", "delete old (pruned)", "run after",
	}, stepsOf(request))
}

func TestWhatAnAPIServiceServesIsInstalledAfterIt(t *testing.T) {
	request := enginetest.Bundle(t, nil, lines{"Gauge gauge", "APIService api spec: {group: metrics.test, service: {}}", "Widget widget", "Secret secret", "ServiceAccount account", "Namespace shop"})
	assert.Equal(t, lines{"create shop", "create account", "create secret", "create widget", "create api", "create gauge"}, stepsOf(request))
}

func TestWhatMayHaveFinalizersIsDeletedBeforeTheWorkloads(t *testing.T) {
	request := enginetest.Bundle(t, lines{"Namespace shop", enginetest.WidgetCRD, "Widget widget", settings, "StatefulSet store"}, nil).Deleting(change.PlanNote{Destroy: true})
	assert.Equal(t, lines{
		"delete widget (destroyed)", "delete widgets.a.test (destroyed)", "delete store (destroyed)", "delete settings (destroyed)", "delete shop (destroyed)",
	}, stepsOf(request))
}

func TestOnlyAnotherObjectPrunesARecordedOne(t *testing.T) {
	for wanted, prunes := range map[string]bool{
		"HorizontalPodAutoscaler web apiVersion: autoscaling/v1":  false,
		"HorizontalPodAutoscaler web metadata: {namespace: away}": true,
		"HorizontalPodAutoscaler api":                             true,
		"HorizontalPodAutoscaler web apiVersion: example.test/v1": true,
	} {
		assert.Equal(t, prunes, slices.Contains(stepsOf(enginetest.Bundle(t, lines{"HorizontalPodAutoscaler web"}, lines{wanted})), "delete web (pruned)"), wanted)
	}

	request := enginetest.Bundle(t, lines{settings}, lines{settings})
	request.Objects[0].Key, request.Objects[0].Ref.Namespace = "ConfigMap/settings", ""
	assert.Empty(t, change.Build(request).Removals(), "the connection's namespace is the recorded one")
}

func TestOnlyAChangeThatMayBeImmutableMayRecreate(t *testing.T) {
	frozen := func(r change.Request) {
		enginetest.Edit(r, "it", func(recorded *change.Recorded) { recorded.Frozen = []morph.Path{morph.KnownPath("spec.zone")} })
	}
	for name, c := range map[string]struct {
		before, after string
		edit          func(change.Request)
		want          string
	}{
		"a new spec":                  {"Deployment it", "Deployment it spec: {a: 1}", nil, "may recreate it"},
		"a new label":                 {"Deployment it", "Deployment it metadata: {labels: {a: b}}", nil, "update it"},
		"a kept object":               {"Secret it " + kept, "Secret it type: a, " + kept, nil, "update it"},
		"a PVC":                       {"PersistentVolumeClaim it", "PersistentVolumeClaim it spec: {a: 1}", nil, "update it"},
		"a field that no rule holds":  {"Widget it spec: {zone: a}", "Widget it spec: {zone: a, size: 2}", frozen, "update it"},
		"a field that a rule freezes": {"Widget it spec: {zone: a}", "Widget it spec: {zone: b}", frozen, "may recreate it"},
		"a stranger's object": {"Deployment it", "Deployment it spec: {a: 1}", func(r change.Request) {
			enginetest.Edit(r, "it", func(recorded *change.Recorded) { recorded.Record.Recreated = true })
		}, "update it"},
		"drift": {"Deployment it", "Deployment it", func(r change.Request) {
			enginetest.Edit(r, "it", func(recorded *change.Recorded) {
				recorded.Record.Drift = []object.Drift{{Path: morph.KnownPath("spec.a")}}
			})
		}, "may recreate it"},
	} {
		request := enginetest.Bundle(t, lines{c.before}, lines{c.after})
		if c.edit != nil {
			c.edit(request)
		}
		assert.Equal(t, lines{c.want}, stepsOf(request), name)
	}
}

func TestAPVCMayBeRecreatedOnlyIfItsLossIsAllowed(t *testing.T) {
	for _, key := range []string{"PersistentVolumeClaim/shop/ledger", "PersistentVolumeClaim/ledger"} {
		request := enginetest.Bundle(t, lines{pvc}, lines{pvc + " spec: {a: 1}"})
		request.AllowDataLoss = lines{key}
		assert.Equal(t, lines{"may recreate ledger"}, stepsOf(request), key)
	}
}

func TestWhatIsKeptKeepsItsNamespace(t *testing.T) {
	request := enginetest.Bundle(t, lines{"Namespace shop", "Namespace other", "Secret a " + kept, "Secret b", enginetest.WidgetCRD}, nil)
	enginetest.Edit(request, "widgets.a.test", func(recorded *change.Recorded) { recorded.InCRDsFolder = true })
	assert.Equal(t, lines{"hand off widgets.a.test", "spare a", "delete b (pruned)", "delete other (pruned)", "spare shop"}, stepsOf(request))
}

func TestARevertDoesNotLearnOfACRDFromTheCRDsFolder(t *testing.T) {
	request := enginetest.Bundle(t, lines{settings}, lines{settings, "Secret added", enginetest.WidgetCRD})
	for i, desired := range request.Objects {
		request.Objects[i].InCRDsFolder = desired.Ref.Name == "widgets.a.test"
	}
	refs := change.Build(request).Additions()
	require.Len(t, refs, 1)
	assert.Equal(t, "added", refs[0].Name)
}

func TestAReplacementKeepsDataAndARetryAllButWhatFailed(t *testing.T) {
	replacing := func(edit func(old *change.Request)) lines {
		old := enginetest.Bundle(t, lines{pvc, settings, "Job migrate", "Secret dropped"}, nil)
		edit(&old)
		return stepsOf(enginetest.Bundle(t, nil, lines{pvc, settings, "Job migrate"}).Replacing(old))
	}
	assert.Equal(t, lines{
		"delete migrate (replaced)", "delete settings (replaced)", "delete dropped (pruned)", "update ledger", "create settings", "create migrate",
	}, replacing(func(*change.Request) {}))
	assert.Equal(t, lines{"spare dropped", "update ledger", "update settings", "update migrate"}, replacing(func(old *change.Request) { old.Policy = change.Keep }))
	assert.Equal(t, lines{"delete migrate (replaced)", "update ledger", "may recreate settings", "create migrate", "delete dropped (pruned)"},
		replacing(func(old *change.Request) {
			enginetest.Edit(*old, "migrate", func(recorded *change.Recorded) { recorded.Tainted, recorded.Run = true, change.Failed })
		}))
	assert.Equal(t, lines{"update ledger", "may recreate settings", "may recreate migrate", "delete dropped (pruned)"},
		replacing(func(old *change.Request) {
			enginetest.Edit(*old, "migrate", func(recorded *change.Recorded) { recorded.Recovered = true })
		}))
}

func TestTheDeleteOfAReplacementDeletesOnlyWhatThePlanCompared(t *testing.T) {
	old := enginetest.Bundle(t, lines{pvc, settings}, nil)
	deletes := map[string]change.DeleteReason{"ConfigMap/shop/settings": change.Replaced}
	assert.Equal(t, lines{"delete settings (replaced)", "hand off ledger"}, stepsOf(old.Deleting(change.PlanNote{ComparedWith: old.Recorded.Keys(), Deletes: deletes})))
	assert.Equal(t, lines{"hand off settings", "hand off ledger"}, stepsOf(old.Deleting(change.PlanNote{})))
	assert.Equal(t, lines{"hand off settings", "hand off ledger"}, stepsOf(old.Deleting(change.PlanNote{ComparedWith: lines{"another"}, Deletes: deletes})))

	assert.Equal(t, lines{"delete settings (pruned)", "delete ledger (pruned)"}, stepsOf(old.Deleting(change.PlanNote{Accepted: lines{"Secret/new"}})))
	assert.Equal(t, lines{"spare settings", "spare ledger"}, stepsOf(old.Deleting(change.PlanNote{Accepted: lines{"Secret/new"}, KeepsDropped: true})))

	single := enginetest.Single(t, settings, settings)
	assert.Equal(t, lines{"hand off settings"}, stepsOf(single.Deleting(change.PlanNote{Successor: single.Successor()})))
	assert.Equal(t, lines{"delete settings (replaced)"}, stepsOf(single.Deleting(change.PlanNote{Successor: enginetest.Single(t, "", "ConfigMap other").Successor()})))
}

func TestANewBundleIsTakenForATaintedOneByTheObjectsInCommon(t *testing.T) {
	old := enginetest.Bundle(t, lines{pvc, settings, "Job migrate"}, nil)
	assert.True(t, enginetest.Bundle(t, nil, lines{pvc, settings}).IsLikelyReplacementOf(old))
	assert.False(t, enginetest.Bundle(t, nil, lines{settings}).IsLikelyReplacementOf(old))
	enginetest.Edit(old, "migrate", func(recorded *change.Recorded) { recorded.Tainted = true })
	assert.True(t, enginetest.Bundle(t, nil, lines{settings}).IsLikelyReplacementOf(old))
}

func TestANewObjectTakesOverTheReplicasThatWereLeftToOthers(t *testing.T) {
	computed := []morph.Path{morph.KnownPath("spec.replicas")}
	for name, c := range map[string]struct {
		prior    change.PriorReplicas
		fields   string
		computed []morph.Path
		want     json.Number
	}{
		"left out":             {change.PriorReplicas{Live: "4"}, "", nil, "4"},
		"scaled to zero":       {change.PriorReplicas{Live: "0"}, "", nil, "0"},
		"dropped at zero":      {change.PriorReplicas{Live: "0", Configured: "0"}, "", nil, ""},
		"configured":           {change.PriorReplicas{Live: "4", Configured: "2"}, "spec: {replicas: 2}", nil, ""},
		"computed":             {change.PriorReplicas{Live: "4", Configured: "2"}, "spec: {replicas: 2}", computed, "4"},
		"computed and changed": {change.PriorReplicas{Live: "4", Configured: "2"}, "spec: {replicas: 3}", computed, ""},
		"ignored":              {change.PriorReplicas{Live: "4", Configured: "2", Ignored: true}, "spec: {replicas: 2}", nil, "4"},
	} {
		assert.Equal(t, c.want, c.prior.For(object.Spec{Manifest: enginetest.Object(t, "Deployment web "+c.fields), Computed: c.computed}), name)
	}
}

func TestOnlyRulesOnTheLiveValuesFreezeThem(t *testing.T) {
	frozen := &openapi.Schema{Rules: []openapi.Rule{{Expression: "self == oldSelf"}, {Expression: "self > 0"}}}
	schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"zone": frozen, "unset": frozen, "size": {}}}
	live := enginetest.Live(t, "Widget it zone: a, size: b")
	recorded := change.Recorded{}.Observed(&object.Result{Live: live, Schema: schema, Record: object.Record{Ref: cluster.RefOf(live)}})
	assert.Equal(t, lines{"zone"}, morph.Texts(recorded.Frozen))
}

func TestAJobThatIsGoneIsDoneUnlessItOrItsWaitFailed(t *testing.T) {
	for _, c := range []struct {
		condition         string
		waitFailed, wants bool
	}{{"Complete", true, true}, {"Failed", false, false}, {"Suspended", false, true}, {"Suspended", true, false}} {
		live := enginetest.Live(t, "Job migrate spec: {ttlSecondsAfterFinished: 0}, status: {conditions: [{type: "+c.condition+`, status: "True"}]}`)
		recorded := change.Recorded{Manifest: live}.Observed(&object.Result{Live: live, Record: object.Record{Ref: cluster.RefOf(live)}})
		assert.Equal(t, c.wants, recorded.MayBeGone(c.waitFailed), c)
	}
}
