package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (s *scene) patch(name, apiVersion, kind, keys string, arguments ...string) {
	s.file(name+".tf", "%s", strings.Replace(manifest(apiVersion, kind, keys, arguments...), `"kubernetes_manifest" "m"`, `"kubernetes_patch" "`+name+`"`, 1))
}

func TestPatchesShareAnObjectAndRestoreWhatTheyOverwrote(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		const owner = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"it","namespace":"@NS@"},"data":{"a":"theirs","b":"theirs","same":"1"}}`
		settings := s.it("v1", "ConfigMap")
		s.cluster.Apply(t, "owner", s.fill(owner))
		s.patch("p", "v1", "ConfigMap", `data = { a = "p", b = "p", same = "1", added = "p" }`)
		s.patch("q", "v1", "ConfigMap", `data = { other = "q" }`)
		s.settles()

		settings.patch(`{"data":{"a":"drift","added":null}}`)
		assert.Contains(t, s.Apply().Flat(), `a = "drift" -> "p"`)
		s.patch("p", "v1", "ConfigMap", `data = { a = "again", same = "1", added = "p" }`)
		s.settles()
		settings.has("data", `{"a":"again","b":"theirs","same":"1","added":"p","other":"q"}`)

		s.Destroy("-target=kubernetes_patch.p")
		settings.has("data", `{"a":"drift","b":"theirs","same":"1","other":"q"}`)
		s.Destroy()
		assert.NotContains(t, asJSON(t, settings.at("metadata.managedFields")), "kubemorph")
	})
}

func TestPatchOfAWorkloadMergesByKeyAndLeavesNoTrace(t *testing.T) {
	s := underOne(t)
	s.kubectl("create", "deployment", "it", "--image=example.test/app:1", "--replicas=0")
	s.kubectl("set", "env", "deployment/it", "OLD=1")
	web := s.it("apps/v1", "Deployment")
	before := web.at("spec")
	s.patch("p", "apps/v1", "Deployment", `spec = { template = { spec = { containers = [
      { name = "app", env = [{ name = "NEW", value = 2 }, { name = "OLD", value = "3" }], livenessProbe = { tcpSocket = { port = 80 } } },
      { name = "side", image = "example.test/side:1", resources = { limits = { cpu = 0.5 } } },
    ] } } }`)
	s.settles()
	web.has("spec.template.spec.containers[0].env", `[{"name":"OLD","value":"3"},{"name":"NEW","value":"2"}]`)
	web.has("spec.template.spec.containers[0].image", `"example.test/app:1"`)
	s.Destroy()
	assert.Equal(t, before, web.at("spec"))
}

func TestPatchNeverCreatesAndStopsAtConflictsIfAsked(t *testing.T) {
	s := underOne(t)
	s.patch("p", "v1", "ConfigMap", `data = { a = "p" }`, `timeouts { create = "1s" }`)
	s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/it cannot be patched, because it does not exist")
	s.it("v1", "ConfigMap").isGone()

	s.kubectl("create", "configmap", "it", "--from-literal=a=theirs")
	s.patch("p", "v1", "ConfigMap", `data = { a = "p" }`, "field_manager { force_conflicts = false }")
	s.failsOnce(s.ApplyFails(), `data\.a: conflict with "kubectl-create"`)
	s.patch("p", "v1", "ConfigMap", `data = { a = "p" }`)
	s.Apply()
	s.patch("q", "v1", "ConfigMap", `data = { a = "q" }`)
	s.failsOnce(s.ApplyFails(), `conflict with "kubemorph-patch-`)

	s.it("v1", "ConfigMap").delete()
	s.Destroy("-refresh=false")
	s.it("v1", "ConfigMap").isGone()
}
