package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// computedFrom returns the computed_fields argument for the paths that pattern's group finds in a message.
func (s *scene) computedFrom(message, pattern string) string {
	s.t.Helper()
	var paths []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(message, -1) {
		paths = append(paths, match[1])
	}
	require.NotEmpty(s.t, paths, message)
	return "computed_fields = " + asJSON(s.t, paths)
}

func TestEitherWayOutOfAConflictOverAUnionWorks(t *testing.T) {
	s := underOne(t)
	write := func(leave, force, mode string) {
		container := "livenessProbe: {httpGet: {port: 80}}, env: [{name: MODE, value: " + mode + "}]"
		const pod = "volumes: [{name: data, emptyDir: {medium: Memory}}]"
		s.bundle("left", leave, webDocument("left", container, pod))
		s.document("single", webDocument("single", container, pod), leave)
		s.bundle("forced", force, webDocument("forced", container, pod))
	}
	write("", "", "one")
	s.Apply()
	s.kubectl("patch", "deployment", "left", "single", "forced", "--field-manager=tuner", "--type=json", "-p", `[
  {"op":"replace","path":"/spec/template/spec/containers/0/livenessProbe","value":{"tcpSocket":{"port":80}}},
  {"op":"replace","path":"/spec/template/spec/volumes/0","value":{"name":"data","configMap":{"name":"other"}}}]`)
	refused := s.ApplyFails()
	require.Len(t, refused.Errors, 3, refused.Output)
	assert.Regexp(t, `force_conflicts = true.*computed_fields`, refused.Flat())

	leave := s.computedFrom(refused.Flat(), `(\S+): conflict with "tuner"`)
	for _, mode := range []string{"one", "two"} {
		write(leave, "field_manager { force_conflicts = true }", mode)
		s.Apply()
		for _, name := range []string{"left", "single"} {
			web := s.object("apps/v1", "Deployment", name)
			web.has(mainContainer+".livenessProbe.tcpSocket", `{"port":80}`)
			web.has("spec.template.spec.volumes[0].configMap.name", `"other"`)
			web.has(mainContainer+".env[0].value", `"`+mode+`"`)
		}
	}
	s.object("apps/v1", "Deployment", "forced").has(mainContainer+".livenessProbe.httpGet.port", "80")
	s.object("apps/v1", "Deployment", "forced").has("spec.template.spec.volumes", `[{"name":"data","emptyDir":{"medium":"Memory"}}]`)
	s.RequireEmptyPlan()
}

func TestDriftAdviceLeavesTheLiveValues(t *testing.T) {
	s := underOne(t)
	write := func(arguments, mode string) {
		container := `args: [a], ports: [{name: web, containerPort: 80}], env: [{name: MODE, value: ` + mode + `}, {name: LEVEL, value: info}], workingDir: /srv`
		s.document("m", webDocument("single", container, ""), arguments)
		s.bundle("b", arguments, webDocument("member", container, ""))
	}
	write("", "one")
	s.Apply()
	s.kubectl("patch", "deployment", "single", "member", "--type=json", "-p", `[
  {"op":"replace","path":"/spec/template/spec/containers/0/env/1/value","value":"debug"},
  {"op":"replace","path":"/spec/template/spec/containers/0/ports/0/containerPort","value":88},
  {"op":"remove","path":"/spec/template/spec/containers/0/workingDir"},
  {"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"b"}]`)
	computed := s.computedFrom(s.Plan("-target="+address).Flat(), `(spec\.\S+) was (?:changed|removed)`)
	for _, mode := range []string{"one", "two"} {
		write(computed, mode)
		assert.Empty(t, s.Apply().Warnings)
		for _, name := range []string{"single", "member"} {
			web := s.object("apps/v1", "Deployment", name)
			web.has(mainContainer+".env", `[{"name":"MODE","value":"`+mode+`"},{"name":"LEVEL","value":"debug"}]`)
			web.has(mainContainer+".args", `["a","b"]`)
			web.has(mainContainer+".ports", `[{"name":"web","containerPort":88,"protocol":"TCP"}]`)
			web.has(mainContainer+".workingDir", "null")
		}
	}
	s.RequireEmptyPlan()
}

func TestDestroyGetsPastASuccessorThatWouldBeRefused(t *testing.T) {
	s := underOne(t)
	s.manifest("v1", "Pod", `spec = { containers = [{ name = "main", image = "example.test/app:1" }] }`)
	s.Apply()
	s.Run("taint", address)
	s.kubectl("label", "namespace", s.ns, "pod-security.kubernetes.io/enforce=restricted")
	s.failsOnce(s.PlanFails("-destroy"), "violates PodSecurity", "A destroy .* -refresh=false")
	s.Destroy("-refresh=false")
	s.it("v1", "Pod").isGone()
}

func TestCRDThatDropsAFieldOfAnUnchangedManifestNamesIt(t *testing.T) {
	s := underOne(t)
	s.widgets()
	write := func(properties, spec string) {
		s.document("crd", widgetCRD(properties, "v1"))
		s.manifest("@GROUP@/v1", "Widget", "spec = "+spec, "depends_on = [kubernetes_manifest.crd]")
	}
	const upgraded, spec = `{"parts":{"type":"array","items":{"type":"object","properties":{"size":{"type":"integer"}}}}}`, `{ parts = [{ size = 1, legacy = "on" }] }`
	write(`{"parts":{"type":"array","items":{"type":"object","properties":{"size":{"type":"integer"},"legacy":{"type":"string"}}}}}`, spec)
	s.Apply()
	write(upgraded, spec)
	assert.Regexp(t, `Warning: .*Widget \S+/it.*spec\.parts\[0\]\.legacy`, s.Apply().Flat())
	assert.NotContains(t, s.Plan().Flat(), "changed outside Terraform")
	write(upgraded, "{ parts = [{ size = 1 }] }")
	s.settles()
}
