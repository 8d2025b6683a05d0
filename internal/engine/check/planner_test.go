package check_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	pvc      = "PersistentVolumeClaim ledger"
	settings = "ConfigMap settings"
	allowPVC = `allow_data_loss = ["PersistentVolumeClaim/shop/ledger"]`
)

type lines = []string

func plannerOn(server *enginetest.Server, protectedKinds ...string) check.Planner {
	current, c := server.Connect(protectedKinds...)
	return check.Planner{Session: current, Cluster: c}
}

func offline() check.Planner {
	return check.Planner{Session: session.NewHolder("test").Current(), ConnectError: cluster.ErrUnknownSettings}
}

func update(t *testing.T, planner check.Planner, request change.Request) string {
	return enginetest.Said(t, func(ctx context.Context) error {
		planner.Refreshed(request, nil)
		_, err := planner.Update(ctx, request, request.Ownership, false)
		return err
	})
}

func create(t *testing.T, planner check.Planner, request change.Request) string {
	return enginetest.Said(t, func(ctx context.Context) error {
		_, err := planner.Create(ctx, request, change.PlanNote{})
		return err
	})
}

func destroy(t *testing.T, planner check.Planner, request change.Request) string {
	return enginetest.Said(t, func(ctx context.Context) error {
		_, err := planner.Destroy(ctx, request)
		return err
	})
}

// replace makes the two calls of -replace, and returns the errors of the second.
func replace(t *testing.T, planner check.Planner, request change.Request) (change.PlanNote, error) {
	first, err := planner.Update(t.Context(), request, request.Ownership, false)
	require.NoError(t, err)
	request.Recorded = nil
	second, err := planner.Create(t.Context(), request, first.Note)
	return second.Note, err
}

func TestAPruneLosesDataOnlyIfThatIsAllowed(t *testing.T) {
	for name, c := range map[string]struct {
		pruned string
		others lines
		allow  string
	}{
		"a PVC":                      {pvc, nil, "PersistentVolumeClaim/shop/ledger"},
		"the owner of one":           {"Widget db", lines{pvc + " " + enginetest.OwnedBy("Widget db")}, "Widget.a.test/shop/db"},
		"its owner's owner":          {settings, lines{"Secret login " + enginetest.OwnedBy(settings), pvc + " " + enginetest.OwnedBy("Secret login")}, "ConfigMap/shop/settings"},
		"a Namespace that is in use": {"Namespace shop", lines{"ConfigMap theirs"}, "Namespace/shop"},
		"a Namespace's owner":        {"Tenant team", lines{"Namespace shop " + enginetest.OwnedBy("Tenant team")}, "Tenant.a.test/team"},
		"a CRD that has objects":     {enginetest.WidgetCRD, lines{"Widget theirs"}, "CustomResourceDefinition.apiextensions.k8s.io/widgets.a.test"},
	} {
		server := enginetest.NewServer(t, append(c.others, c.pruned)...)
		request := enginetest.Bundle(t, lines{c.pruned}, nil)
		assert.Regexp(t, `^Error: Data would be lost.*allow_data_loss = \["`+c.allow+`"\]$`, update(t, plannerOn(server), request), name)
		request.AllowDataLoss = lines{c.allow}
		assert.Regexp(t, "^Warning: .*These hold data", update(t, plannerOn(server), request), name)
	}
}

func TestWhatTheGarbageCollectorLeavesIsNoLoss(t *testing.T) {
	for name, c := range map[string]struct {
		pruned string
		others lines
	}{
		"a PVC with a second owner":  {"Widget db", lines{"Widget other", pvc + " " + enginetest.OwnedBy("Widget db", "Widget other")}},
		"a pod's scratch volume":     {"Job task", lines{"Pod task-1 " + enginetest.OwnedBy("Job task"), "PersistentVolumeClaim task-1-scratch " + enginetest.OwnedBy("Pod task-1")}},
		"owners of one another":      {settings, lines{"Secret a " + enginetest.OwnedBy("Secret b"), "Secret b " + enginetest.OwnedBy("Secret a"), pvc + " " + enginetest.OwnedBy("Secret a")}},
		"a Namespace's own fittings": {"Namespace shop", lines{"ServiceAccount default", "ConfigMap kube-root-ca.crt"}},
	} {
		said := update(t, plannerOn(enginetest.NewServer(t, append(c.others, c.pruned)...)), enginetest.Bundle(t, lines{c.pruned}, nil))
		assert.Regexp(t, "^Warning: The bundle is empty", said, name)
		assert.NotContains(t, said, "PersistentVolumeClaim", name)
	}
}

func TestAPVCGoesWithTheLastOfItsOwners(t *testing.T) {
	owners := lines{"Widget db", "Widget other"}
	server := enginetest.NewServer(t, append(owners, pvc+" "+enginetest.OwnedBy(owners...))...)
	assert.Contains(t, update(t, plannerOn(server), enginetest.Bundle(t, owners, nil)), `allow_data_loss = ["Widget.a.test/shop/db", "Widget.a.test/shop/other"]`)
}

func TestWherePVCsCannotBeListedOnlyTheLikelyOwnersCount(t *testing.T) {
	for pruned, isRefused := range map[string]bool{"StatefulSet db": true, "Widget db": true, "Deployment web": false} {
		server := enginetest.NewServer(t, pruned)
		server.Forbidden = regexp.MustCompile("persistentvolumeclaims$")
		assert.Equal(t, isRefused, strings.HasPrefix(update(t, plannerOn(server), enginetest.Bundle(t, lines{pruned}, nil)), "Error"), pruned)
	}
}

func TestAPlanWithoutTheClusterRefusesAPVCAndNamesWhatMayBeRecreated(t *testing.T) {
	assert.Contains(t, update(t, offline(), enginetest.Bundle(t, lines{pvc}, nil)), allowPVC)

	said := update(t, offline(), enginetest.Bundle(t, lines{"Deployment web", settings}, lines{"Deployment web frozen: 1", settings}))
	assert.Contains(t, said, "Warning: The bundle may recreate 1 object, Deployment shop/web")
	assert.NotContains(t, said, "settings")
}

func TestAReadOnlyPlanNamesWhatMayBeRecreated(t *testing.T) {
	server := enginetest.NewServer(t, "Secret login")
	request := enginetest.Bundle(t, lines{"Secret login"}, lines{"Secret login frozen: 1"})
	assert.Contains(t, update(t, plannerOn(server), request), "Secret shop/login will be deleted and recreated")
	assert.Empty(t, update(t, plannerOn(server), enginetest.Bundle(t, lines{"Secret login"}, lines{"Secret login type: a"})))

	server.Forbidden = regexp.MustCompile("^(PATCH|POST)")
	assert.Contains(t, update(t, plannerOn(server), request), "The bundle may recreate 1 object, Secret shop/login")
}

func TestAPruneMayNotTakeAlongWhatIsStillWanted(t *testing.T) {
	before := lines{"Namespace shop", enginetest.WidgetCRD, "Widget db metadata: {namespace: away}", settings}
	for refused, after := range map[string]lines{
		"Widget away/db":                    {before[0], before[2]},
		"ConfigMap shop/settings":           {settings},
		"PersistentVolumeClaim shop/ledger": {pvc},
	} {
		request := enginetest.Bundle(t, before, after)
		assert.Regexp(t, "^Error: A prune would delete objects that are still in the bundle.*"+refused, update(t, offline(), request))
		request.Policy = change.Keep
		assert.Empty(t, update(t, offline(), request))
	}
}

func TestProtectedKindsHoldAtAnyDepthAndOutrankAllowDataLoss(t *testing.T) {
	server := enginetest.NewServer(t, enginetest.WidgetCRD, "Widget db", pvc+" "+enginetest.OwnedBy("Widget db"),
		"PersistentVolume disk spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: ledger}}")
	for _, deleted := range (lines{pvc, "Widget db", enginetest.WidgetCRD}) {
		assert.Regexp(t, "^Error: .*protected", destroy(t, plannerOn(server, "PersistentVolumeClaim"), enginetest.Single(t, deleted, deleted)), deleted)
		assert.Regexp(t, "^Error: .*PersistentVolume disk", destroy(t, plannerOn(server, "PersistentVolume"), enginetest.Single(t, deleted, deleted)), deleted)
		assert.NotContains(t, destroy(t, plannerOn(server, "Secret"), enginetest.Single(t, deleted, deleted)), "Error", deleted)

		request := enginetest.Bundle(t, lines{deleted}, nil)
		request.AllowDataLoss = request.Recorded.Keys()
		assert.Regexp(t, "^Error: .*protected_kinds", update(t, plannerOn(server, "PersistentVolumeClaim"), request), deleted)
	}
}

func TestAProtectedKindThatMatchesNothingIsNamed(t *testing.T) {
	said := destroy(t, plannerOn(enginetest.NewServer(t, settings), "Widget", "Secret", "PVC"), enginetest.Single(t, settings, settings))
	assert.Equal(t, 1, strings.Count(said, "Warning: "))
	assert.Contains(t, said, `has "PVC"`)
}

func TestAReplacementIsRefusedForAnInvalidSuccessorOrAnothersData(t *testing.T) {
	server := enginetest.NewServer(t, settings, "Namespace shop", pvc)
	_, err := replace(t, plannerOn(server), enginetest.Bundle(t, lines{settings}, lines{settings + " invalid: 1"}))
	require.ErrorContains(t, err, "ConfigMap shop/settings is not deleted until its replacement would be accepted")
	_, err = replace(t, plannerOn(server), enginetest.Single(t, "Namespace shop", "Namespace shop"))
	require.ErrorContains(t, err, `allow_data_loss = ["Namespace/shop"]`)

	note, err := replace(t, plannerOn(server), enginetest.Single(t, pvc, pvc))
	require.NoError(t, err)
	assert.Equal(t, map[string]change.DeleteReason{"PersistentVolumeClaim/shop/ledger": change.Replaced}, note.Deletes)

	server.Forbidden = regexp.MustCompile("^(PATCH|POST)")
	note, err = replace(t, plannerOn(server), enginetest.Single(t, pvc, pvc))
	require.NoError(t, err)
	assert.Empty(t, note.Deletes, "the create has to ask again")
}

func TestDataThatChangesHandsInOneApplyIsRefused(t *testing.T) {
	for moved, want := range map[string]string{pvc: "^Error: .*changes hands", settings: "^Warning: .*changes hands"} {
		planner := plannerOn(enginetest.NewServer(t, moved))
		assert.Empty(t, update(t, planner, enginetest.Single(t, moved, moved)))
		assert.Regexp(t, want, destroy(t, planner, enginetest.Single(t, moved, moved)))
	}

	planner := plannerOn(enginetest.NewServer(t, pvc))
	assert.Empty(t, update(t, planner, enginetest.Single(t, pvc, pvc)))
	assert.Regexp(t, "^Warning: Two resources manage one object", update(t, planner, enginetest.Bundle(t, lines{pvc}, lines{pvc})))
}

func TestWhatTheRetryOfATaintedBundlePrunesChangesHandsToo(t *testing.T) {
	planner := plannerOn(enginetest.NewServer(t, settings, "Secret login"))
	assert.Empty(t, update(t, planner, enginetest.Single(t, settings, settings)))
	tainted := enginetest.Bundle(t, lines{settings, "Secret login"}, nil)
	enginetest.Edit(tainted, "login", func(recorded *change.Recorded) { recorded.Tainted = true })
	planner.Refreshed(tainted, []byte("{}"))
	assert.Contains(t, create(t, planner, enginetest.Bundle(t, nil, lines{"Secret login"})), "changes hands: ConfigMap shop/settings")
}

func TestAnAdoptionNamesWhatItOverwritesAndKeepsASecretsValues(t *testing.T) {
	server := enginetest.NewServer(t, settings+" data: {colour: pink, steady: same}", "Secret login data: {password: b2xk}")
	adopting := func(line string) change.Request {
		request := enginetest.Bundle(t, nil, lines{line})
		request.Spec.AdoptionID = "ours"
		return request
	}
	assert.Regexp(t, "^Warning: Adopting changes .* it: changes data.colour$", create(t, plannerOn(server), adopting(settings+" data: {colour: green, steady: same}")))
	assert.Empty(t, create(t, plannerOn(server), adopting("Secret login data: {password: b2xk}")))

	said := create(t, plannerOn(server), adopting("Secret login data: {password: bmV3}"))
	assert.Regexp(t, `^Error: Data would be lost.*data.password.*allow_data_loss = \["Secret/shop/login"\]`, said)
	assert.NotRegexp(t, "b2xk|bmV3", said)
}

func TestAScaleDownNamesThePVCsThatItDeletes(t *testing.T) {
	set := func(replicas int) string {
		return fmt.Sprintf("StatefulSet db spec: {replicas: %d, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}}]}", replicas)
	}
	server := enginetest.NewServer(t, set(3), "PersistentVolumeClaim data-db-0", "PersistentVolumeClaim data-db-1")
	request := enginetest.Single(t, set(3), set(1))
	assert.Regexp(t, `^Warning: .* it deletes PersistentVolumeClaim shop/data-db-1\. `, update(t, plannerOn(server), request))
	assert.Regexp(t, `^Error: .*protected_kinds: PersistentVolumeClaim shop/data-db-1 `, update(t, plannerOn(server, "PersistentVolumeClaim"), request))
	assert.Contains(t, update(t, offline(), request), "data-db-1, PersistentVolumeClaim shop/data-db-2")

	unknown := enginetest.Bundle(t, lines{set(3)}, nil)
	unknown.Content = change.Content{Unknown: true}
	assert.Regexp(t, "Scaling down may delete .*shop/data-db-0, PersistentVolumeClaim shop/data-db-1", update(t, plannerOn(server), unknown))
}

func TestANewStatefulSetLosesThePVCsOfOrphanedPodsOnlyIfThatIsAllowed(t *testing.T) {
	request := enginetest.Single(t, "", "StatefulSet db spec: {replicas: 1, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}}]}")
	claims := lines{"PersistentVolumeClaim data-db-0", "PersistentVolumeClaim data-db-1"}
	server := enginetest.NewServer(t, append(claims, "Pod db-0", "Pod db-1")...)
	const refusal = `With fewer than 2 replicas it deletes PersistentVolumeClaim shop/data-db-1\. `
	assert.Regexp(t, "^Error: .*"+refusal, create(t, plannerOn(server), request))
	_, _, err := check.BeforeApply(t.Context(), plannerOn(server).Cluster, request)
	assert.Regexp(t, refusal, err, "the plan may not have known the manifest")
	assert.Regexp(t, `^Error: .*protected_kinds: PersistentVolumeClaim shop/data-db-1 `, create(t, plannerOn(server, "PersistentVolumeClaim"), request))
	assert.Empty(t, create(t, plannerOn(enginetest.NewServer(t, append(claims, "Pod db-0", "Pod db-other-1")...)), request))

	request.AllowDataLoss = []string{"PersistentVolumeClaim/shop/data-db-1"}
	assert.Empty(t, create(t, plannerOn(server), request))
}

// A destroy begins with such a plan, and must get past it.
func TestAPlanOnlyWarnsOfAnObjectThatAnotherStateHasAdopted(t *testing.T) {
	server := enginetest.NewServer(t, settings+" metadata: {annotations: {kubemorph/owner: another}}")
	for _, refreshedMark := range []string{"", "another"} {
		request := enginetest.Single(t, settings, settings+" data: {a: b}")
		enginetest.Edit(request, "settings", func(recorded *change.Recorded) { recorded.Record.AdoptionID = refreshedMark })
		said := update(t, plannerOn(server), request)
		assert.Regexp(t, "^Warning: Another resource has adopted the object.*the apply fails", said)
		assert.Equal(t, 1, strings.Count(said, "Another resource has adopted"))
		assert.NotContains(t, said, "Error")
	}
}

func TestAHookDeletesAnEarlierPVCOnlyIfThatIsAllowed(t *testing.T) {
	hook := enginetest.Hook("PersistentVolumeClaim ledger", "pre-install", "helm.sh/hook-delete-policy: before-hook-creation")
	assert.NotContains(t, create(t, plannerOn(enginetest.NewServer(t)), enginetest.Bundle(t, nil, lines{hook})), "Error")
	assert.Contains(t, create(t, plannerOn(enginetest.NewServer(t, hook)), enginetest.Bundle(t, nil, lines{hook})), allowPVC)
}

func TestAPlanNamesEveryHookThatAnAdoptionMayRun(t *testing.T) {
	request := enginetest.Bundle(t, nil, lines{enginetest.Hook("Job seed", "post-install", ""), enginetest.Hook("Job migrate", "pre-upgrade", ""), enginetest.Hook("Job old", "crd-install", "")})
	request.Spec.AdoptionID = "ours"
	assert.Regexp(t, `Job shop/old has the event "crd-install".*This is an install.*post-install: Job shop/seed.*it is an upgrade.*pre-upgrade: Job shop/migrate`,
		create(t, offline(), request))
}

func TestUnknownContentNamesAllThatItMayDelete(t *testing.T) {
	request := enginetest.Bundle(t, lines{settings, enginetest.Hook("Job wipe", "pre-delete", "")}, nil)
	request.Content = change.Content{Unknown: true, HookNamespace: new("")}
	said := update(t, plannerOn(enginetest.NewServer(t, settings, enginetest.Hook("Job left", "pre-upgrade", ""))), request)
	assert.Regexp(t, "may delete up to 1 object, ConfigMap shop/settings.*pre-delete: Job shop/wipe.*Job shop/left", said)
}

func TestUnknownContentKeepsItsDataFromOtherResourcesDeletes(t *testing.T) {
	unknown := enginetest.Bundle(t, lines{pvc}, nil)
	unknown.Content = change.Content{Unknown: true}
	planner := plannerOn(enginetest.NewServer(t, pvc))
	assert.NotContains(t, update(t, planner, unknown), "Error")
	assert.Regexp(t, "^Error: .*changes hands", destroy(t, planner, enginetest.Single(t, pvc, pvc)))

	unknown.AllowDataLoss = unknown.Recorded.Keys()
	planner = plannerOn(enginetest.NewServer(t, pvc))
	assert.Empty(t, update(t, planner, enginetest.Single(t, pvc, pvc)))
	assert.Regexp(t, "^Error: .*changes hands", update(t, planner, unknown))
}

func TestARenameIsRefusedForAKnownValueThatIsInvalid(t *testing.T) {
	server := enginetest.NewServer(t, settings)
	renamed := func(fields string) change.Request {
		request := enginetest.Single(t, settings, "ConfigMap renamed "+fields)
		request.Spec.Manifest["data"] = map[string]any{"late": payload.Unknown{}}
		return request
	}
	_, err := replace(t, plannerOn(server), renamed("invalid: 1"))
	require.ErrorContains(t, err, "ConfigMap shop/settings is not deleted until its replacement would be accepted")
	_, err = replace(t, plannerOn(server), renamed(""))
	require.NoError(t, err)

	guessed := enginetest.Single(t, settings+" invalid: 1", "ConfigMap renamed")
	guessed.Spec.Manifest["invalid"] = payload.Unknown{}
	_, err = replace(t, plannerOn(server), guessed)
	require.NoError(t, err, "the old value that stood in is at fault")
}

func TestAServiceIsNotDeletedForANodePortThatMayBeOutOfRange(t *testing.T) {
	service := func(port int) string { return fmt.Sprintf("Service web spec: {ports: [{nodePort: %d}]}", port) }
	for _, c := range []struct {
		before, after int
		isRefused     bool
	}{{30080, 32767, false}, {30080, 0, false}, {30080, 8080, true}, {0, 32768, true}, {8080, 8080, false}, {8080, 30080, true}} {
		server := enginetest.NewServer(t, service(c.before))
		_, err := replace(t, plannerOn(server), enginetest.Single(t, service(c.before), service(c.after)))
		if c.isRefused {
			require.ErrorContains(t, err, fmt.Sprint("asks for the node port ", c.after))
		} else {
			require.NoError(t, err, c)
		}
	}
}

func TestARetryIsComparedWithAFailedCreateThatMadeOnlyWhatHasBeenDropped(t *testing.T) {
	planner := plannerOn(enginetest.NewServer(t, pvc))
	failed := enginetest.Bundle(t, lines{pvc, settings}, lines{pvc, settings})
	delete(failed.Recorded, "ConfigMap/shop/settings")
	enginetest.Edit(failed, "ledger", func(recorded *change.Recorded) { recorded.Tainted = true })
	planner.Refreshed(failed, []byte("private"))
	assert.Contains(t, create(t, planner, enginetest.Bundle(t, nil, lines{settings})), allowPVC)
}

func TestARevertedMoveDoesNotLetTheNewResourceDeleteTheData(t *testing.T) {
	for _, isUnknown := range []bool{false, true} {
		planner := plannerOn(enginetest.NewServer(t, pvc))
		first := enginetest.Bundle(t, lines{pvc}, lines{pvc})
		first.Unknown = isUnknown
		enginetest.Edit(first, "ledger", func(recorded *change.Recorded) { recorded.Record.AdoptionID = "second" })
		assert.NotContains(t, update(t, planner, first), "Error")
		assert.Contains(t, destroy(t, planner, enginetest.Single(t, pvc, pvc)), "Error: An object may be deleted while it changes hands")
	}
}

func TestAProtectedPVCThatCannotChangeIsNotAdvisedToAllowItsLoss(t *testing.T) {
	server, request := enginetest.NewServer(t, pvc+" frozen: 1"), enginetest.Bundle(t, lines{pvc + " frozen: 1"}, lines{pvc + " frozen: 2"})
	assert.Contains(t, update(t, plannerOn(server), request), allowPVC)
	assert.Regexp(t, "^Error: The object is protected", update(t, plannerOn(server, "PersistentVolumeClaim"), request))
}

func TestAnObjectIsNotDeletedForASuccessorThatHasAPlaceholder(t *testing.T) {
	const generated = ` data: {password: "(changed in the cluster)"}`
	server := enginetest.NewServer(t, settings+" data: {password: kept}")
	for _, planner := range []check.Planner{plannerOn(server), offline()} {
		_, err := replace(t, planner, enginetest.Single(t, settings+generated, "ConfigMap renamed"+generated))
		require.ErrorContains(t, err, "has a placeholder instead of a value")
	}
}

func TestDataThatChangesHandsIsRefusedWithoutAConnectionToo(t *testing.T) {
	planner, adopting := offline(), enginetest.Single(t, "", pvc)
	adopting.Spec.AdoptionID = "new"
	assert.Empty(t, create(t, planner, adopting))
	assert.Regexp(t, "^Error: .*changes hands", destroy(t, planner, enginetest.Single(t, pvc, pvc)))
}

func TestAnAdoptingCreateWhoseNameIsUnknownMayWantAnyObject(t *testing.T) {
	request := change.ForObject("kubernetes_manifest", object.Spec{AdoptionID: "new"}, nil)
	plan, err := plannerOn(enginetest.NewServer(t)).Create(t.Context(), request, change.PlanNote{})
	require.NoError(t, err)
	assert.True(t, plan.Note.Adopts)
	assert.Nil(t, plan.Note.Wanted)
}
