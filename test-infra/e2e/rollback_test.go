package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

func TestARollbackKeepsDataProtectedObjectsAndWhatTheUpdateHid(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	s.provider("config_path = \"@KUBECONFIG@\"\nprotected_kinds = [\"ServiceAccount\"]")
	const arguments = "on_failure = \"rollback\"\nwait { ready = true }\n"
	s.bundle("b", arguments, mapDocument("it", "one"))
	s.Apply()

	claim := "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ledger, annotations: {note: " + secretWord + "}}, " +
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	account := "{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}"
	pod := fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: broken}, spec: {containers: [{name: main, image: %q}]}}", kubelet.Invalid)
	s.bundle("b", arguments+fmt.Sprintf("sensitive_values = [%q]", secretWord), mapDocument("it", "two"), claim, account, pod)
	failed := s.ApplyFails()
	assert.Regexp(t, `A failure would delete.*Objects of the failed apply were kept.*ledger.*reader.*InvalidImageName.*restored: ConfigMap \S+/it These were deleted again: Pod`, failed.Flat())
	s.it("v1", "ConfigMap").has("data.a", `"one"`)
	s.object("v1", "Pod", "broken").isGone()
	assertHidden(t, failed.Output+s.Run("show").Output)

	s.bundle("b", fmt.Sprintf("sensitive_values = [%q]", secretWord), mapDocument("it", "two"), claim, account)
	assertHidden(t, s.Apply().Output)
	s.RequireEmptyPlan()
}
