package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDriftIsShownWithItsAuthorAndMended(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		web := s.it("apps/v1", "Deployment")
		s.deployment(0, `image = "example.test/app:1", args = tolist(["a"]), resources = { limits = { cpu = "0.5" } }`)
		s.settles()
		s.kubectl("scale", "deployment/it", "--replicas", "2")
		s.kubectl("patch", "deployment/it", "-p", `{"spec":{"template":{"spec":{"containers":[
			{"name":"sidecar","image":"example.test/side"},{"name":"main","args":["a","b"]}]}}}}`)
		plan := s.Plan().Flat()
		assert.Contains(t, plan, "replicas = 2 -> 0")
		assert.Contains(t, plan, "containers[0].args was changed by kubectl-patch")

		// Stored drift goes away again when the cluster does.
		s.Apply("-refresh-only")
		s.kubectl("scale", "deployment/it", "--replicas", "0")
		assert.NotContains(t, s.Plan().Flat(), "replicas =")
		s.Apply()
		s.RequireEmptyPlan()
		assert.Len(t, web.at("spec.template.spec.containers"), 2)
		assert.Contains(t, asJSON(t, web.at("spec.template.spec.containers")), `"args":["a"]`)
	})
}

func TestConflictStopsAtOtherManagersUnlessForced(t *testing.T) {
	s := underOne(t)
	settings := s.it("v1", "ConfigMap")
	s.configMap(`{ a = "1" }`, "field_manager { force_conflicts = false }")
	s.Apply()
	s.kubectl("patch", "configmap/it", "-p", `{"data":{"a":"2"}}`)
	s.failsOnce(s.ApplyFails(), `data.a: conflict with "kubectl-patch"`)

	settings.patch(`{"data":{"a":"3"}}`)
	s.configMap(`{ a = "1" }`)
	s.failsOnce(s.ApplyFails(), `data.a: conflict with "someone-else"`, "force_conflicts", "computed_fields")
	s.configMap(`{ a = "1" }`, "field_manager { force_conflicts = true }")
	s.Apply()
	settings.has("data.a", `"1"`)
}

func TestRenamedManagerKeepsItsFields(t *testing.T) {
	s := underOne(t)
	s.configMap(`{ a = "1", b = "2" }`)
	s.Apply()
	s.configMap(`{ a = "3" }`, `field_manager { name = "platform" }`)
	s.settles()
	s.it("v1", "ConfigMap").has("data", `{"a":"3"}`)
	assert.Len(t, s.it("v1", "ConfigMap").at("metadata.managedFields"), 1)
}

func TestComputedFieldIsLeftToItsNewOwnerUntilItIsConfiguredAnew(t *testing.T) {
	s := underOne(t)
	web := s.it("apps/v1", "Deployment")
	const arguments = "computed_fields = [\"spec.replicas\"]\nfield_manager { force_conflicts = true }"
	s.deployment(1, `image = "example.test/app:1"`, arguments)
	s.Apply()
	web.patch(`{"spec":{"replicas":0}}`)
	s.RequireEmptyPlan()
	for _, image := range []string{"2", "3"} {
		s.deployment(1, `image = "example.test/app:`+image+`"`, arguments)
		s.settles()
		web.has("spec.replicas", "0")
	}
	s.deployment(2, `image = "example.test/app:3"`, arguments)
	s.Apply()
	web.has("spec.replicas", "2")
}

func TestIgnoredChangeIsNeverSentBackStale(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		settings := s.it("v1", "ConfigMap")
		const arguments = "lifecycle { ignore_changes = [manifest.data.theirs] }\nfield_manager { force_conflicts = true }"
		s.configMap(`{ theirs = "0", ours = "0" }`, arguments)
		s.Apply()
		settings.patch(`{"data":{"theirs":"1"}}`)
		assert.Empty(t, s.RequireEmptyPlan().Warnings)
		for _, round := range []string{"2", "3"} {
			s.configMap(`{ theirs = "0", ours = "`+round+`" }`, arguments)
			s.Plan("-out=saved")
			settings.patch(`{"data":{"theirs":"` + round + `"}}`)
			assert.Zero(t, s.Run("apply", "saved").ExitCode)
			settings.has("data", `{"theirs":"`+round+`","ours":"`+round+`"}`)
		}
	})
}

func TestListThatAControllerPaddedIsNeitherDriftNorAConflict(t *testing.T) {
	s := underOne(t)
	s.crd("Route", "")
	route := s.it("@API@", "Route")
	s.manifest("@API@", "Route", `spec = { rules = [{ path = "/" }], note = "a" }`)
	s.Apply()
	route.patch(`{"spec":{"rules":[{"path":"/","weight":1}]}}`)
	s.RequireEmptyPlan()
	s.manifest("@API@", "Route", `spec = { rules = [{ path = "/" }], note = "b" }`)
	s.settles()
	route.has("spec", `{"rules":[{"path":"/","weight":1}],"note":"b"}`)
}
