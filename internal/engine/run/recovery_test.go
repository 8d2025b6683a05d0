package run_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const anotherCluster = "Namespace kube-system metadata: {uid: another}"

// inFirstCluster gives the request's objects the identity of a cluster that no test connects to.
func inFirstCluster(request change.Request) change.Request {
	for key, recorded := range request.Recorded {
		recorded.Record.Cluster = "first"
		request.Recorded[key] = recorded
	}
	return request
}

func TestNothingIsWrittenToAnotherClustersObject(t *testing.T) {
	server := enginetest.NewServer(t, anotherCluster, settings+" metadata: {uid: theirs}")
	before, after := settings, settings+" data: {a: b}"
	for _, request := range []change.Request{
		enginetest.Single(t, before, after),
		enginetest.Bundle(t, lines{before}, lines{after, enginetest.Hook("Secret seed", "pre-upgrade", "")}),
	} {
		request.RefreshSkipped = true
		require.ErrorContains(t, update(t, server, inFirstCluster(request)), "moved_to_clusters = [")
		require.ErrorContains(t, destroy(t, server, request), "another cluster")
	}
	assert.Empty(t, server.Writes())
}

func TestNoHookRunsInAnotherClusterThanThePlanWasFor(t *testing.T) {
	server := enginetest.NewServer(t, anotherCluster)
	request := inFirstCluster(enginetest.Bundle(t, lines{settings, enginetest.Hook("Secret wipe", "pre-delete", "")}, nil))
	require.ErrorContains(t, destroy(t, server, request), "The plan was made for the cluster that has ConfigMap shop/settings")
	assert.Empty(t, server.Writes())
}

func TestNothingIsWrittenToWhatAnotherStateHasAdopted(t *testing.T) {
	server := enginetest.NewServer(t, settings+" metadata: {annotations: {kubemorph/owner: another}}")
	for _, request := range []change.Request{
		enginetest.Single(t, settings, settings+" data: {a: b}"),
		enginetest.Bundle(t, lines{settings}, lines{settings, enginetest.Hook("Secret seed", "pre-upgrade", "")}),
	} {
		require.ErrorContains(t, update(t, server, request), "kubectl annotate configmap settings --namespace shop kubemorph/owner-")
	}
	assert.Empty(t, server.Writes())
}

func TestAnUpdateGoesOnWithWhatAKilledRunHasAdded(t *testing.T) {
	server := enginetest.NewServer(t, settings)
	killed := enginetest.Bundle(t, lines{settings}, lines{settings, "Secret added", "Deployment web invalid: 1"})
	server.FailsAfter = regexp.MustCompile("deployments/web")
	require.Error(t, update(t, server, killed))
	assert.Contains(t, payload.Text(server.Get(settings), "metadata", "annotations", "kubemorph/adding"), `"name":"added"`)
	server.Recover()

	require.ErrorContains(t, update(t, server, enginetest.Bundle(t, lines{"Secret other"}, lines{"Secret added"})), "already exists")
	require.NoError(t, update(t, server, enginetest.Bundle(t, lines{settings}, lines{settings, "Secret added"})))
	assert.Nil(t, payload.At(server.Get("Secret added"), "metadata", "annotations", "kubemorph/unfinished"))
	assert.Nil(t, payload.At(server.Get(settings), "metadata", "annotations", "kubemorph/adding"))
}

func TestAnExpiredJobRunsAgainOnlyForAChangeOrInAnotherCluster(t *testing.T) {
	const job = "Job migrate spec: {ttlSecondsAfterFinished: 1}"
	resent := func(after string) change.Request {
		request := enginetest.Single(t, job, after)
		request.Resend, request.RefreshSkipped = true, true
		return request
	}
	runs := func(request change.Request) bool {
		server := enginetest.NewServer(t, anotherCluster)
		require.NoError(t, update(t, server, request))
		return server.Get(job) != nil
	}
	assert.False(t, runs(resent(job)))
	assert.True(t, runs(resent(job+", metadata: {labels: {a: b}}")))
	assert.True(t, runs(inFirstCluster(resent(job))))
}

func TestAFailedApplyLeavesNothingForAnotherStateToTake(t *testing.T) {
	server := enginetest.NewServer(t)
	request := enginetest.Bundle(t, nil, lines{"Secret login", "Deployment web invalid: 1", enginetest.Hook("ConfigMap last", "post-install", "")})
	require.ErrorContains(t, update(t, server, request), "it is too small")
	require.ErrorContains(t, update(t, server, request), "Secret shop/login already exists")
}

func TestARetryThatNoPlanCouldCompareLosesNoPVCByAScaleDown(t *testing.T) {
	set := func(replicas int) string {
		return fmt.Sprintf("StatefulSet db spec: {replicas: %d, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}}]}", replicas)
	}
	retry := func(note change.PlanNote, allowed ...string) error {
		_, c := enginetest.NewServer(t, set(2), "PersistentVolumeClaim data-db-1").Connect()
		tainted, next := enginetest.Bundle(t, lines{set(1)}, nil), enginetest.Bundle(t, nil, lines{set(1)})
		enginetest.Edit(tainted, "db", func(recorded *change.Recorded) { recorded.Tainted = true })
		next.AllowDataLoss = allowed
		require.NoError(t, run.Delete(t.Context(), c, tainted.Deleting(note)))
		_, err := run.Create(t.Context(), c, next)
		return err
	}
	require.ErrorContains(t, retry(change.PlanNote{}), `allow_data_loss = ["StatefulSet.apps/shop/db"]`)
	require.NoError(t, retry(change.PlanNote{}, "StatefulSet.apps/shop/db"))
	require.NoError(t, retry(change.PlanNote{Matched: true}))
}

func TestAnAdoptionLosesNoPVCByAScaleDown(t *testing.T) {
	const set = "StatefulSet db spec: {replicas: %d, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}}]}"
	server := enginetest.NewServer(t, fmt.Sprintf(set, 2), "PersistentVolumeClaim data-db-1")
	adopt := func(allowed ...string) error {
		_, c := server.Connect()
		request := enginetest.Bundle(t, nil, lines{fmt.Sprintf(set, 1)})
		request.Spec.AdoptionID, request.AllowDataLoss = "ours", allowed
		_, err := run.Create(t.Context(), c, request)
		return err
	}
	require.ErrorContains(t, adopt(), `allow_data_loss = ["StatefulSet.apps/shop/db"]`)
	assert.Empty(t, server.Writes())
	require.NoError(t, adopt("StatefulSet.apps/shop/db"))
}

func TestAnOfferThatAnotherResourceHasAcceptedIsNotMadeAgain(t *testing.T) {
	server := enginetest.NewServer(t, settings)
	request := enginetest.Bundle(t, lines{settings}, lines{enginetest.Hook("Secret seed", "pre-upgrade", "")})
	enginetest.Edit(request, "settings", func(recorded *change.Recorded) { recorded.Record.AdoptionID = "released" })
	require.NoError(t, update(t, server, request))
	assert.Equal(t, lines{"write Secret shop/seed"}, server.Writes())
}

func TestACreateThatInheritsLosesNoData(t *testing.T) {
	server := enginetest.NewServer(t, "Secret login data: {password: b2xk}, metadata: {annotations: {kubemorph/owner: released}}")
	require.ErrorContains(t, update(t, server, enginetest.Single(t, "", "Secret login data: {password: bmV3}")), "allow_data_loss")
	assert.Empty(t, server.Writes())
}

func TestASavedPlanForOneObjectIsRefusedInAnotherCluster(t *testing.T) {
	server, request := enginetest.NewServer(t, anotherCluster), inFirstCluster(enginetest.Single(t, settings, settings+" data: {a: b}"))
	require.ErrorContains(t, update(t, server, request), "The plan was made for the cluster")
	require.ErrorContains(t, destroy(t, server, request), "The plan was made for the cluster")

	server.Put(settings)
	require.NoError(t, update(t, server, request), "the recorded uid outranks the identity")
}

func TestAnObjectThatLeavesTheBundleAndStaysKeepsNoList(t *testing.T) {
	server := enginetest.NewServer(t, settings+" metadata: {annotations: {helm.sh/resource-policy: keep}}")
	require.NoError(t, update(t, server, enginetest.Bundle(t, lines{settings}, lines{"Secret added"})))
	require.NotNil(t, server.Get(settings))
	assert.Nil(t, payload.At(server.Get(settings), "metadata", "annotations", "kubemorph/adding"))
}
