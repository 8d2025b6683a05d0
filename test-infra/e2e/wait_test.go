package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestFailedRolloutStopsTheApplyAndTheNextOneWaitsAgain(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		kubelet.Run(t, s.cluster, s.ns)
		const rollout = "wait { rollout = true }"
		s.deployment(1, `image = "example.test/app:1"`, rollout)
		s.output("ready", address+".object.status.readyReplicas")
		s.Apply()
		s.outputIs("ready", "1")
		uid := s.it("apps/v1", "Deployment").uid()

		s.deployment(1, `image = "`+kubelet.Invalid+`"`, rollout)
		for range 2 {
			s.failsOnce(s.ApplyFails(), "Deployment @NS@/it has failed", "container main: InvalidImageName")
		}
		assert.Contains(t, s.Plan().Flat(), `pending = "the last apply did not finish: The object has failed" -> null`)
		s.deployment(1, `image = "example.test/app:2"`, rollout)
		s.Apply()
		assert.Equal(t, uid, s.it("apps/v1", "Deployment").uid())
	})
}

func TestWaitForIsCombinedWithWaitAndDeprecated(t *testing.T) {
	s := underOne(t)
	s.configMap(`{ a = "1" }`, `wait_for = { fields = { "data.b" = "^2$" } }`, `wait { until = "data.a == '1'" }`, `timeouts { create = "2s" }`)
	result := s.ApplyFails()
	s.failsOnce(result, "Timed out", "create timeout of 2s", `data\.b`)
	s.warnsOnce(result, "wait_for is deprecated")
	assert.Equal(t, []string{address}, s.StateList())
}

func TestFailedWaitDoesNotTaintAnAdoptedObject(t *testing.T) {
	s := underOne(t)
	s.kubectl("create", "configmap", "it")
	uid := s.it("v1", "ConfigMap").uid()
	s.configMap(`{ a = "1" }`, "adopt = true", `wait { fail_if = "data.a == '1'" }`)
	s.failsOnce(s.ApplyFails(), "has failed")
	s.configMap(`{ a = "1" }`, "adopt = true")
	s.Apply()
	assert.Equal(t, uid, s.it("v1", "ConfigMap").uid())
}

func TestWaitResourceAwaitsAnObjectWhoseKindIsYetToCome(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.widgets()
		write := func(trigger, size string) {
			s.config(`resource "kubernetes_wait" "w" {
  api_version = "@GROUP@/v1"
  kind        = "Widget"
  name        = "it"
  namespace   = "@NS@"
  triggers    = { round = %s }
  wait { until = "spec.size == %s" }
}
output "size" { value = kubernetes_wait.w.object.spec.size }`, trigger, size)
		}
		proxy := s.proxy()
		write("1", "2")
		running := s.Start("apply", "-auto-approve")
		testcluster.Eventually(t, func(t *assert.CollectT) { assert.Positive(t, proxy.Count("", s.group())) })
		s.cluster.Apply(t, "test", s.fill(widgetCRD(`{"size":{"type":"integer"}}`, "v1")))
		s.cluster.Apply(t, "test", s.fill(`{"apiVersion":"@GROUP@/v1","kind":"Widget","metadata":{"name":"it","namespace":"@NS@"},"spec":{"size":2}}`))
		assert.Zero(t, running.Wait().ExitCode)
		s.outputIs("size", "2")

		s.it("@GROUP@/v1", "Widget").patch(`{"spec":{"size":3}}`)
		s.RequireEmptyPlan()
		write("2", "3")
		s.Apply()
		s.outputIs("size", "3")
		s.Destroy()
		s.it("@GROUP@/v1", "Widget").has("spec.size", "3")
	})
}

func TestInterruptEndsAWaitAndKeepsTheObjectInTheState(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		proxy := s.proxy()
		s.configMap(`{}`, `wait { fields = { "data.never" = "*" } }`)
		running := s.Start("apply", "-auto-approve")
		testcluster.Eventually(t, func(t *assert.CollectT) { assert.Positive(t, proxy.Count("", "watch=true")) })
		running.Interrupt()
		assert.Contains(t, running.Wait().Flat(), "the run was interrupted")
		assert.Equal(t, []string{address}, s.StateList())
	})
}

func TestDeleteThatTimesOutNamesTheFinalizer(t *testing.T) {
	s := underOne(t)
	s.configMap(`{}`, `timeouts { delete = "2s" }`)
	s.Apply()
	s.it("v1", "ConfigMap").patch(`{"metadata":{"finalizers":["example.test/hold"]}}`)
	s.failsOnce(s.ApplyFails("-destroy"), "delete timeout of 2s", `example\.test/hold`)
	assert.Equal(t, []string{address}, s.StateList())
	s.it("v1", "ConfigMap").patch(`{"metadata":{"finalizers":null}}`)
	s.Destroy()
}
