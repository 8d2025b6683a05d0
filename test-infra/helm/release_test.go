package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

func TestAnUpgradesPlanShowsEachChangeAndDriftIsCorrectedWithoutARevision(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		const drawn = `{apiVersion: v1, kind: Secret, metadata: {name: cookie, labels: {id: a{{ randAlpha 8 }} }}, data: {key: {{ randAlphaNum 20 | b64enc }} }}`
		s := newSite(t, w, keptPassword, deployment, drawn)
		s.Write("output.tf", `output "cookie" { value = helm_release.it.objects["Secret/`+s.namespace+`/cookie"] }`)
		s.release("value: one, maps: [old]")
		s.Apply()
		password := s.field("secret/login", ".data.password")
		s.RequireEmptyPlan()

		s.release("value: two, maps: [new]")
		plan := s.Plan("-out=saved")
		assert.Regexp(t, `value = "one" -> "two".*-> "\(generated\)"`, plan.Flat())
		assert.NotContains(t, plan.Flat(), "/login")
		require.Len(t, plan.Warnings, 2)
		assert.Regexp(t, `/cookie again .*: key\. .* will delete 1 object, ConfigMap \S+/old`, plan.Flat())
		s.Apply("saved")
		assert.False(t, s.exists("configmap/old"))
		s.RequireEmptyPlan()

		s.kubectl("patch", "configmap/settings", "--patch", `{"data": {"value": "edited"}}`)
		s.kubectl("patch", "deployment/web", "--field-manager", "autoscaler", "--patch", `{"spec": {"replicas": 3}}`)
		s.kubectl("delete", "secret/login")
		assert.Contains(t, s.Apply().Flat(), `"edited" -> "two"`)
		assert.Equal(t, "two 3 "+password, s.value()+" "+s.field("deployment/web", ".spec.replicas")+" "+s.field("secret/login", ".data.password"))
		assert.Equal(t, "superseded deployed", s.revisions())

		s.Destroy()
		assert.Empty(t, s.kubectl("get", "secrets,deployments", "--output", "name"))
	})
}

func TestALocalChartsEditIsAnUpgradeUnlessItFollowsThePlan(t *testing.T) {
	s := under(t, "tofu")
	s.release("value: one", "max_history = 1")
	s.Apply()
	s.release("value: one", "max_history = 1", "timeout = 60")
	s.Apply()
	assert.Contains(t, s.helm("list"), "\t1  ")

	s.Write("chart/templates/new.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: planned}}")
	s.Plan("-out=saved")
	s.Write("chart/templates/new.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: later}}")
	assert.Contains(t, s.ApplyFails("saved").Flat(), "The chart has changed since it was read")
	s.Apply()
	assert.True(t, s.exists("configmap/later"))
	assert.Equal(t, "deployed", s.revisions())
}

func TestWhatALookupFindsLaterNeitherBreaksThePlanNorDeletesUnannounced(t *testing.T) {
	const copied = `{{ with lookup "v1" "ConfigMap" .Release.Namespace "given" }}{apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {{ toJson .data }} }{{ end }}`
	const asked = `{{ if not (.Capabilities.APIVersions.Has (print .Release.Namespace ".example.test/v1")) }}{apiVersion: v1, kind: ConfigMap, metadata: {name: fallback}}{{ end }}`
	s := under(t, "terraform", copied, asked)
	s.kubectl("create", "configmap", "given", "--from-literal", "colour=red")
	s.release("value: one")
	s.Apply()

	s.release("value: two")
	assert.Regexp(t, `may delete up to 1 object, ConfigMap \S+/copy`, s.Plan("-out=saved").Flat())
	s.kubectl("patch", "configmap/given", "--patch", `{"data": {"colour": "blue"}}`)
	s.Apply("saved")
	assert.Equal(t, "blue", s.field("configmap/copy", ".data.colour"))

	s.release("value: three")
	s.Plan("-out=saved")
	s.cluster.Apply(t, "test", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s.example.test},
  spec: {group: %[1]s.example.test, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, s.namespace))
	s.kubectl("wait", "--for", "condition=Established", "crd/widgets."+s.namespace+".example.test")
	assert.Regexp(t, `would delete more than its plan showed.*/fallback`, s.ApplyFails("saved").Flat())
	assert.True(t, s.exists("configmap/fallback"))
	assert.Equal(t, "superseded deployed", s.revisions())
}

func TestWhatHelm3InstallsIsInstalledAndAnInvalidObjectFailsInThePlan(t *testing.T) {
	s := under(t, "terraform", `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {colour: blue, ports: [{port: {{ .Values.port }} }]}}`)
	s.release("port: 70000")
	assert.Contains(t, s.PlanFails().Flat(), "70000")
	s.release("port: 80")
	assert.Regexp(t, `applied without them: spec\.colour`, s.Apply().Flat())
	s.RequireEmptyPlan()
}

func TestTheCRDsFolderIsInstalledUpgradedIfAskedAndNeverDeleted(t *testing.T) {
	s := under(t, "terraform")
	group := s.namespace + ".example.test"
	define := func(fields string) {
		s.Write("chart/crds/widgets.yaml", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {%s}}}}]}}`, group, fields))
	}
	fields := func() string { return s.field("crd/widgets."+group, "..properties.*.type") }
	s.Write("chart/templates/widget.yaml", fmt.Sprintf(`{{ if .Capabilities.APIVersions.Has "%[1]s/v1" }}{apiVersion: %[1]s/v1, kind: Widget, metadata: {name: it}}{{ end }}`, group))
	define("")
	s.release("")
	s.Apply()
	assert.True(t, s.exists("widgets."+group+"/it"))

	define("colour: {type: string}")
	s.Apply()
	assert.Empty(t, fields())
	s.release("", "upgrade_crds = true")
	s.Apply()
	assert.Equal(t, "string", fields())
	assert.NotContains(t, s.state()+s.privateData(), "colour")

	define("")
	assert.Regexp(t, `Data would be lost.*colour`, s.PlanFails().Flat())
	s.Destroy("-refresh=false")
	assert.Equal(t, "string", fields())
}

func TestPostRenderForceUpdateAndRecreatePodsMeanWhatTheySay(t *testing.T) {
	s := under(t, "terraform", deployment)
	kubelet.Run(t, s.cluster, s.namespace)
	s.release("value: one, replicas: 1")
	s.Apply()
	pod := "pod/" + s.field("pods", ".items[0].metadata.name")
	s.kubectl("label", "configmap/settings", "added=by-hand")

	s.release("value: one, replicas: 1", `postrender = { binary_path = "sed", args = ["s/\"one\"/filtered/"] }`, "force_update = true", "recreate_pods = true")
	assert.Regexp(t, `Every object is overwritten.*Pods will be deleted`, s.Apply().Flat())
	assert.Equal(t, "filtered", s.value())
	assert.Empty(t, s.field("configmap/settings", ".metadata.labels.added"))
	assert.False(t, s.exists(pod))
	s.RequireEmptyPlan()
}

func TestRecordsMayBeConfigMapsAndTheExperimentFillsTheManifest(t *testing.T) {
	s := under(t, "tofu")
	s.use(own3, "helm_driver = \"configmap\"\nexperiments = { manifest = true }")
	s.Write("output.tf", fmt.Sprintf(`output "values" {
  value = [jsondecode(helm_release.it.manifest)["%[1]s/configmap/v1/settings"].data.value, jsondecode(helm_release.it.resources["configmap/v1/%[1]s/settings"]).data.value]
}`, s.namespace))
	s.release("value: one")
	s.Apply()
	assert.Equal(t, []any{"one", "one"}, s.Output("values"))
	assert.Equal(t, "deployed", s.field("configmap/sh.helm.release.v1.shop.v1", ".metadata.labels.status"))
	s.RequireEmptyPlan()
	s.use(own3, `helm_driver = "sql"`)
	assert.Contains(t, s.PlanFails().Flat(), "This driver is not supported")
}

func TestTheExamplesWork(t *testing.T) {
	s := under(t, "terraform")
	const examples = "../../examples"
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(examples, path))
		require.NoError(t, err)
		return string(text)
	}
	s.OfferOwn("kubemorph/helm", "0.0.1")
	s.Write("providers.tf", read("helm/provider/provider.tf"))
	s.Write("main.tf", read("helm/resources/helm_release/resource.tf")+read("helm/data-sources/helm_template/data-source.tf"))
	assert.Empty(t, s.Run("validate").Errors)

	require.NoError(t, os.CopyFS(filepath.Join(s.Dir, "shop"), os.DirFS(filepath.Join(examples, "chart", "shop"))))
	s.Write("providers.tf", read("chart/main.tf"))
	s.Write("main.tf", "")
	s.Setenv("TF_VAR_kubeconfig", s.cluster.Kubeconfig)
	s.Setenv("TF_VAR_namespace", s.namespace)
	kubelet.Run(t, s.cluster, s.namespace).SetImage("busybox", kubelet.Image{Exits: true})
	s.Apply()
	assert.Contains(t, s.Apply("-var", "schema_version=2").Flat(), "The release will run 1 hook")
	assert.Equal(t, "2", s.field("deployment/shop", ".spec.template.spec.containers[0].env[0].value"))
	assert.Equal(t, 2.0, s.Output("revision"))
}

func TestAChartMayLookUpWhatOthersHaveAddedToItsSecret(t *testing.T) {
	s := under(t, "tofu", `{apiVersion: v1, kind: Secret, metadata: {name: auth}, data: {user: YQ==
{{- with lookup "v1" "Secret" .Release.Namespace "auth" }}, copy: {{ required "not issued" .data.issued }}{{ end }} }}`)
	s.release("value: one")
	s.Apply()
	s.kubectl("patch", "secret/auth", "--patch", `{"data": {"issued": "Yg=="}}`)
	s.release("value: two")
	s.Apply()
	assert.Equal(t, "Yg==", s.field("secret/auth", ".data.copy"))
	s.RequireEmptyPlan()
}

func TestAReleaseRestartsAWorkloadForNewValuesAndForDriftThatIsCorrected(t *testing.T) {
	s := under(t, "terraform", strings.Replace(deployment, "name: main,", "name: main, envFrom: [{configMapRef: {name: settings}}],", 1))
	const restarts = "restart_on_config_change = true"
	last := ""
	applyRestarts := func() bool {
		output := s.Apply().Flat()
		before := last
		last = s.field("deployment/web", ".spec.template.metadata.annotations")
		assert.Equal(t, before != last, strings.Contains(output, "will restart 1 object, Deployment"))
		assert.Equal(t, before != last, strings.Contains(output, " restarts = {"))
		return before != last
	}
	s.release("value: one")
	s.Apply()
	s.release("value: one, maps: [other]", restarts)
	assert.False(t, applyRestarts())
	s.release("value: two", restarts)
	assert.True(t, applyRestarts())
	s.kubectl("patch", "configmap/settings", "--patch", `{"data": {"value": "by-hand"}}`)
	assert.True(t, applyRestarts())
	s.RequireEmptyPlan()
	s.release("value: three")
	assert.False(t, applyRestarts())
}
