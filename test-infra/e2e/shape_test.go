package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

func (s *scene) shape(expression string) {
	s.provider("config_path = \"@KUBECONFIG@\"\nobject_shape = %s", expression)
}

func TestAChangeOfShapePlansNothingAndUpdatesGoOn(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		service := func(keys string) { s.manifest("v1", "Service", "spec = { ports = [{ port = 80 }], "+keys+" }") }
		service(`selector = { app = "it" }`)
		s.Apply()
		s.shape(`"compact"`)
		s.RequireEmptyPlan()
		service(`externalIPs = ["192.0.2.7"]`)
		s.output("port", address+".object.spec.ports[0]")
		s.output("nulls", "[for key, value in "+address+".object.spec : key if value == null]")
		s.settles()
		s.outputIs("port", `{"port": 80, "protocol": "TCP", "targetPort": 80}`)
		s.outputIs("nulls", `[]`)

		s.shape(`"hashicorp"`)
		service(`type = "NodePort"`)
		s.output("port", "["+address+".object.spec.ports[0].targetPort, "+address+".object.spec.sessionAffinityConfig]")
		s.settles()
		s.outputIs("port", `["80", {"clientIP": {"timeoutSeconds": null}}]`)
	})
}

func TestTheHashicorpShapeGivesModulesWhatThePeerGave(t *testing.T) {
	s := underOne(t)
	s.UsePeer(peer, "3.1.0")
	s.UseProvider(peer)
	s.deployment(0, `image = "example.test/app:1", env = [{ name = "KEY", value = "open" }], livenessProbe = { tcpSocket = { port = 80 } }`)
	s.output("whole", "jsonencode("+address+".object.spec)")
	s.Apply()
	require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
	s.shape(`"hashicorp"`)
	before := s.Output("whole")
	s.Apply()
	assert.JSONEq(t, before.(string), s.Output("whole").(string))
}

func TestAShapeThatIsUnknownInThePlanIsApplied(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.file("late.tf", `resource "terraform_data" "shape" { input = "compact" }`)
		s.shape("terraform_data.shape.output")
		s.configMap(`{ a = "1" }`)
		s.output("data", address+".object.data")
		s.settles()
		s.outputIs("data", `{"a": "1"}`)
	})
}

func TestAnInvalidShapeNamesTheValidOnes(t *testing.T) {
	s := underOne(t)
	s.shape(`"flat"`)
	s.configMap(`{}`)
	s.failsOnce(s.PlanFails(), `object_shape is "flat". Use "compact" or "hashicorp"`)
}
