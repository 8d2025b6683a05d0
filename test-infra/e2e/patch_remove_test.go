package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPatchRemovesItemsOnceAndPutsThemBackInPlace(t *testing.T) {
	s := underOne(t)
	s.cluster.Apply(t, "owner", s.fill(webDocument("it", `args: [a, b, a, c], env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}],
  ports: [{containerPort: 80, name: web}, {containerPort: 81, name: admin}]`, "tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}]")))
	web := s.it("apps/v1", "Deployment")
	before := web.at("spec")
	const env, arg, names, tolerations = mainContainer + ".env[1]", mainContainer + ".args[0]", mainContainer + ".ports[*].name", "spec.template.spec.tolerations[*]"
	write := func(keys string, paths ...string) {
		s.patch("p", "apps/v1", "Deployment", keys, "remove = "+asJSON(t, paths))
	}
	for _, keys := range []string{"", "spec = { minReadySeconds = 3 }"} {
		write(keys, env, arg, names, tolerations)
		s.settles()
		web.has(mainContainer+".env", `[{"name":"A","value":"1"},{"name":"C","value":"3"}]`)
		web.has(mainContainer+".args", `["b","a","c"]`)
		web.has(mainContainer+".ports", `[{"containerPort":80,"protocol":"TCP"},{"containerPort":81,"protocol":"TCP"}]`)
		web.has("spec.template.spec.tolerations", "null")
	}

	write("", arg, names, tolerations)
	s.settles()
	web.has(mainContainer+".env[1]", `{"name":"B","value":"2"}`)
	web.has(mainContainer+".args", `["b","a","c"]`)
	s.Destroy()
	assert.Equal(t, before, web.at("spec"))
}

func TestPatchTellsARemovedItemFromItsTwins(t *testing.T) {
	s := underOne(t)
	s.cluster.Apply(t, "owner", s.fill(webDocument("it", "args: [-v, a, -v, b, -v, c]", "")))
	web := s.it("apps/v1", "Deployment")
	write := func(keys string) {
		s.patch("p", "apps/v1", "Deployment", keys, `remove = ["`+mainContainer+`.args[2]", "`+mainContainer+`.args[4]"]`)
	}
	write("")
	s.Apply()
	web.has(mainContainer+".args", `["-v","a","b","c"]`)
	write("spec = { minReadySeconds = 3 }")
	s.settles()
	web.has(mainContainer+".args", `["-v","a","b","c"]`)
	s.Destroy()
	web.has(mainContainer+".args", `["-v","a","-v","b","-v","c"]`)

	write("")
	s.Apply()
	s.kubectl("patch", "deployment/it", "--type=json", "-p", `[{"op":"remove","path":"/spec/template/spec/containers/0/args/0"}]`)
	write("spec = { minReadySeconds = 3 }")
	s.settles()
	web.has(mainContainer+".args", `["a","b","c"]`)
}

func TestPatchRefusesToRemoveWhatTheServerFillsIn(t *testing.T) {
	s := underOne(t)
	s.cluster.Apply(t, "owner", s.fill(webDocument("it", "workingDir: /srv", "")))
	s.patch("p", "apps/v1", "Deployment", "", `remove = ["spec.revisionHistoryLimit", "`+mainContainer+`.workingDir"]`)
	s.failsOnce(s.ApplyFails(), `cannot be removed.*Deployment @NS@/it.*spec\.revisionHistoryLimit Take them out of remove`)
	s.it("apps/v1", "Deployment").has(mainContainer+".workingDir", `"/srv"`)
}

func TestPatchNeverPrintsTheSecretKeyThatItRemoves(t *testing.T) {
	s := underOne(t)
	s.traced()
	owner := func(version string) {
		s.cluster.Apply(t, "owner", s.fill("{apiVersion: v1, kind: Secret, metadata: {name: it, namespace: @NS@}, data: {keep: MQ==, a: "+
			encoded(secretWord)+", b: "+encoded(secretWord+version)+"}}"))
	}
	owner("1")
	s.patch("p", "v1", "Secret", "", `remove = ["data.a", "stringData.b"]`)
	printed := s.Apply().Output
	s.it("v1", "Secret").has("data", `{"keep":"MQ=="}`)
	owner("2")
	printed += s.Apply().Output + s.Run("show").Output
	s.it("v1", "Secret").has("data", `{"keep":"MQ=="}`)
	assertHidden(t, printed+s.Destroy().Output)
	s.it("v1", "Secret").has("data.b", `"`+encoded(secretWord+"2")+`"`)
}
