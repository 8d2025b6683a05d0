package e2e

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

func TestARollbackKeepsDataProtectedObjectsAndWhatTheUpdateHid(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	s.provider("config_path = \"@KUBECONFIG@\"\nprotected_kinds = [\"ServiceAccount\"]")
	s.bundle("b", rollsBack, mapDocument("it", "one"))
	s.Apply()

	claim := "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ledger, annotations: {note: " + secretWord + "}}, " +
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	account := "{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}"
	s.bundle("b", rollsBack+fmt.Sprintf("sensitive_values = [%q]", secretWord), mapDocument("it", "two"), claim, account, brokenPod)
	failed := s.ApplyFails()
	assert.Regexp(t, `A failure would delete.*Objects of the failed apply were kept.*ledger.*reader.*InvalidImageName.*restored: ConfigMap \S+/it These were deleted again: Pod`, failed.Flat())
	s.it("v1", "ConfigMap").has("data.a", `"one"`)
	s.object("v1", "Pod", "broken").isGone()
	assertHidden(t, failed.Output+s.Run("show").Output)

	s.bundle("b", fmt.Sprintf("sensitive_values = [%q]", secretWord), mapDocument("it", "two"), claim, account)
	assertHidden(t, s.Apply().Output)
	s.RequireEmptyPlan()
}

// brokenPod fails a bundle's wait at once.
var brokenPod = fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: broken}, spec: {containers: [{name: main, image: %q}]}}", kubelet.Invalid)

const rollsBack = "on_failure = \"rollback\"\nwait { ready = true }\n"

func TestARollbackRestoresWhatWasLiveAndRunsNoJobAgain(t *testing.T) {
	s := underOne(t)
	login := func(value string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + value + "}}"
	}
	database := func(replicas string) string {
		return "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {" + replicas + " selector: {matchLabels: {app: db}}, " +
			"persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, " +
			"template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: example.test/db}]}}}}"
	}
	migration := func(tag string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, " +
			"spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: 'example.test/app:" + tag + "'}]}}}}"
	}
	const refused = "{apiVersion: example.test/v1, kind: Unserved, metadata: {name: last}}"
	const arguments = "on_failure = \"rollback\"\ntimeouts { update = \"5s\" }\nfield_manager { force_conflicts = true }"
	s.bundle("b", arguments, login("revoked"), database("replicas: 1,"), migration("1"))
	s.Apply()

	s.object("v1", "Secret", "login").patch(`{"stringData": {"password": "` + secretWord + `"}}`)
	s.kubectl("scale", "statefulset/db", "--replicas=3")
	s.bundle("b", arguments, login("newest"), database(""), migration("2"), refused)
	failed := s.ApplyFails()
	assert.Regexp(t, `restored: Secret \S+/login StatefulSet \S+/db$`, failed.Flat())
	s.object("v1", "Secret", "login").has("data.password", fmt.Sprintf("%q", base64.StdEncoding.EncodeToString([]byte(secretWord))))
	s.object("apps/v1", "StatefulSet", "db").has("spec.replicas", "3")
	s.object("batch/v1", "Job", "migrate").has("spec.template.spec.containers[0].image", `"example.test/app:2"`)
	assertHidden(t, failed.Output+s.read("terraform.tfstate"))

	s.bundle("b", arguments, login("revoked"), database("replicas: 1,"))
	assert.Regexp(t, `Secret \S+/login`, s.Plan().Flat())
}

func TestAKeptObjectOfARolledBackUpdateIsWaitedForAgain(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	const arguments = rollsBack + `deletion_policy = "keep"`
	s.bundle("b", arguments, mapDocument("it", "one"))
	s.Apply()

	s.bundle("b", arguments, mapDocument("it", "two"), brokenPod)
	for range 2 {
		failed := s.ApplyFails().Flat()
		assert.Contains(t, failed, "InvalidImageName")
		assert.NotContains(t, failed, "deleted again")
		assert.NotNil(t, s.object("v1", "Pod", "broken").get())
	}
}

func TestARollbackRestoresAsConfiguredWhatWasRemovedByHand(t *testing.T) {
	s := underOne(t)
	web := func(tag string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0, selector: {matchLabels: {app: web}}, " +
			"strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}, template: {metadata: {labels: {app: web}}, spec: {containers: " +
			"[{name: main, image: 'example.test/app:" + tag + "', livenessProbe: {httpGet: {port: 80}}}]}}}}"
	}
	const arguments = rollsBack + "field_manager { force_conflicts = true }"
	kubelet.Run(t, s.cluster, s.ns)
	s.bundle("b", arguments, web("1"))
	s.Apply()

	s.kubectl("patch", "deployment/web", "--type=json", "--patch", `[{"op": "remove", "path": "/spec/template/spec/containers/0/livenessProbe"},
		{"op": "replace", "path": "/spec/strategy", "value": {"type": "Recreate"}}]`)
	s.bundle("b", arguments, web("2"), brokenPod)
	assert.Regexp(t, `restored: Deployment \S+/web`, s.ApplyFails().Flat())
	deployment := s.object("apps/v1", "Deployment", "web")
	deployment.has("spec.template.spec.containers[0].image", `"example.test/app:1"`)
	deployment.has("spec.template.spec.containers[0].livenessProbe.httpGet.port", "80")
	deployment.has("spec.strategy.type", `"RollingUpdate"`)
}
