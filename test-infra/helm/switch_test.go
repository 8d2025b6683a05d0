package helm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

// The two syntaxes. In version 2, two of the blocks set one value, and the order of their hashes decides.
const (
	settings2 = "set {\nname = \"keys.both\"\nvalue = \"a\"\n}\nset {\nname = \"keys.both\"\nvalue = \"b\"\ntype = \"string\"\n}\n" +
		"set {\nname = \"keys.both\"\nvalue = \"c\"\n}\nset_sensitive {\nname = \"word\"\nvalue = \"hush-4711\"\n}"
	settings3 = `set = [{ name = "keys.both", value = "a" }]` + "\n" + `set_sensitive = [{ name = "word", value = "hush-4711" }]`
	keys      = `{apiVersion: v1, kind: ConfigMap, metadata: {name: keys}, data: {{ toJson .Values.keys }} }`
	// expired stands for a Job that has run and removed itself.
	expired = `{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {ttlSecondsAfterFinished: 0, completions: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.test/app}]}}}}`
)

func TestASwitchChangesNothingAndTheWayBackIsOpen(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ program, real, own, arguments string }{{"terraform", real3, own3, settings3}, {"tofu", real2, own2, settings2}} {
		t.Run(c.real, func(t *testing.T) {
			s := under(t, c.program, keptPassword, deployment, keys, expired)
			versions := func() string {
				return s.kubectl("get", "configmaps,secrets", "--output", "jsonpath={..resourceVersion}")
			}
			s.use(c.real, "")
			s.release("value: one, maps: [old], keys: {goes: x}", c.arguments)
			s.Apply()
			s.kubectl("wait", "--for", "delete", "job/once")
			before, password, winner := versions(), s.field("secret/login", ".data.password"), s.field("configmap/keys", ".data.both")

			s.use(c.own, "")
			s.RequireEmptyPlan()
			s.Apply()
			assert.Equal(t, before, versions())

			s.release("value: two", c.arguments)
			s.Apply()
			assert.Equal(t, fmt.Sprintf(`{"both":%q}`, winner), s.field("configmap/keys", ".data"))
			assert.False(t, s.exists("configmap/old"))
			assert.Equal(t, "1", s.field("deployment/web", ".metadata.generation"))

			s.use(c.real, "")
			s.RequireEmptyPlan()
			s.release("value: three", c.arguments)
			s.Apply()
			assert.Equal(t, "three "+password, s.value()+" "+s.field("secret/login", ".data.password"))
		})
	}
}

func TestTheFirstUpgradeAfterASwitchRestartsNoPodForADefaultThatItDrops(t *testing.T) {
	const database = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 0,
  updateStrategy: {type: RollingUpdate, rollingUpdate: {}}, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: "example.test/db:1"}]}}}}`
	s := under(t, "terraform", database)
	s.use(real3, "")
	s.release("value: one")
	s.Apply()
	template, survived := s.field("statefulset/db", ".spec.template"), s.remember("statefulset/db")
	require.Equal(t, "0", s.field("statefulset/db", ".spec.updateStrategy.rollingUpdate.partition"))

	s.use(own3, "")
	s.release("value: two")
	s.Apply()
	survived()
	assert.Equal(t, template, s.field("statefulset/db", ".spec.template"))
	// Kubernetes takes a missing partition for 0.
	assert.Contains(t, []string{"", "0"}, s.field("statefulset/db", ".spec.updateStrategy.rollingUpdate.partition"))
	s.RequireEmptyPlan()
}

func TestAStateOfVersion2OpensAsVersion3(t *testing.T) {
	s := under(t, "terraform")
	s.use(real2, "")
	s.release("value: one", "set {\nname = \"keys.both\"\nvalue = \"a\"\n}\nset_sensitive {\nname = \"word\"\nvalue = \"hush-4711\"\n}")
	s.Apply()
	s.release("value: one", settings3)
	s.use(own3, "")
	// The CLI shows an update, since version 2's set_sensitive is sensitive as a whole.
	s.Apply("-refresh=false")
	s.RequireEmptyPlan()
	assert.Equal(t, "deployed", s.revisions())
}

func TestTheHelmProgramAndTheProviderTakeTurns(t *testing.T) {
	s := under(t, "terraform", keptPassword)
	s.helm("install", "shop", "./chart", "--set", "value=theirs,maps={old}")
	password := s.field("secret/login", ".data.password")
	s.release("value: one")
	assert.Zero(t, s.Run("import", address, s.namespace+"/shop").ExitCode)
	s.Apply()
	assert.False(t, s.exists("configmap/old"))

	s.helm("upgrade", "shop", "./chart", "--set", "value=by-hand,maps={added}")
	assert.Regexp(t, `changed outside Terraform.*maps\[0\] value`, s.RequireEmptyPlan().Flat())
	s.release("value: two")
	s.Apply()
	assert.False(t, s.exists("configmap/added"))
	s.helm("rollback", "shop", "2")
	assert.Equal(t, "one "+password, s.value()+" "+s.field("secret/login", ".data.password"))
	s.helm("uninstall", "shop")
	assert.Equal(t, "create", s.PlannedActions()[address])
}

func TestATemplateIsByteForByteTheRealProviders(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.NewEmpty(t, "terraform"), deployment+"\n\n", failingHook,
		`{kind: Secret, apiVersion: v1, metadata: {name: a}, seen: "{{ .Capabilities.KubeVersion }} {{ .Capabilities.HelmVersion.Version }} {{ toJson .Values | squote | replace "\"" "" }}"}`)
	s.Write("chart/values.yaml", "{unset: null, tree: {unset: null, removed: 1}, large: 1000000, cache: {byParent: null}}")
	s.Write("chart/crds/a.yaml", "---\nkind: CustomResourceDefinition\n---\nkind: Second\n\n")
	s.Write("chart/charts/cache/Chart.yaml", "{apiVersion: v2, name: cache, version: 1.0.0}")
	s.Write("chart/charts/cache/values.yaml", "{byParent: 1, unset: null}")
	s.Write("chart/charts/cache/templates/a.yaml", "{kind: Service, size: {{ .Values.size }} }")
	s.Write("chart/templates/NOTES.txt", "{{ .Values.large }}\n")
	s.Write("chart/templates/many.yaml", "{{ range until 12 }}\n---\n{kind: Role, number: {{ . }} }\n{{ end }}")
	for _, kind := range []string{"Widget", "ValidatingWebhookConfiguration", "ServiceMonitor", "MutatingWebhookConfiguration", "Issuer", "APIService"} {
		s.Write("chart/templates/"+kind+".yaml", "kind: "+kind)
	}
	s.Write("main.tf", `data "helm_template" "it" {
  name         = "shop"
  chart        = "./chart"
  values       = ["{fails: true, tree: {removed: null}, extra: null}"]
  include_crds = true
}
data "helm_template" "some" {
  name      = "shop"
  chart     = "./chart"
  show_only = ["templates/many.yaml", "templates/W*", "templates/Widget.yaml", "templates/settings.yaml"]
}
output "all" {
  value = [for result in [data.helm_template.it, data.helm_template.some] :
    { for key in ["id", "namespace", "version", "manifest", "manifests", "crds", "notes"] : key => result[key] }]
}`)
	for real, own := range map[string]string{real2: own2, real3: own3} {
		render := func(version string) any {
			s.Write("terraform.tfstate", "")
			s.use(version, "")
			s.Apply()
			return s.Output("all")
		}
		assert.Equal(t, render(real), render(own), real)
	}
}
