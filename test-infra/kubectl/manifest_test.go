package kubectl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

const address = "kubectl_manifest.it"

func TestDriftShowsItsFieldsAndIsCorrectedUnlessItIsIgnoredOrConflicts(t *testing.T) {
	s := under(t, "terraform")
	text := configMap("it", "a: one, b.c: two, password: hush-4711")
	s.manifest("it", text, `ignore_fields = ["data.b.c"]`, `show_drift_values = "full"`)
	s.Apply()
	edit := func(data string) {
		s.kubectl("patch", "configmap/it", "--field-manager", "another-team", "--patch", `{"data": {`+data+`}}`)
	}
	edit(`"b.c": "theirs"`)
	s.RequireEmptyPlan()

	edit(`"a": "edited", "password": "hush-0815"`)
	applied := s.Apply().Flat()
	assert.Regexp(t, `data.a: edited .*data.password: \(changed in the cluster\).*data.a was changed by another-team`, applied)
	assert.NotContains(t, applied, "hush-")
	assert.Equal(t, `{"a":"one","b.c":"theirs","password":"hush-4711"}`, s.field("configmap/it", ".data"))

	s.manifest("it", configMap("it", "a: two"), "server_side_apply = true")
	s.Apply()
	assert.Equal(t, `{"a":"two","b.c":"theirs"}`, s.field("configmap/it", ".data"))
	edit(`"a": "edited"`)
	assert.Regexp(t, "another-team.*force_conflicts = true", s.ApplyFails().Errors[0])
}

func TestAnObjectThatExistsIsJoinedAndGoesOnlyWithItsLastOwner(t *testing.T) {
	s := under(t, "tofu")
	s.kubectl("create", "configmap", "it", "--from-literal=theirs=x")
	s.kubectl("create", "secret", "generic", "login", "--from-literal=phrase=hush-4711")
	s.manifest("login", secret("login", "phrase: hush-0815"))
	refused := s.PlanFails().Flat()
	assert.Contains(t, refused, fmt.Sprintf(`allow_data_loss = ["Secret/%s/login"]`, s.namespace))
	assert.NotContains(t, refused, "hush-")
	s.drop("login")

	s.manifest("first", configMap("it", "a: one"), "server_side_apply = true", `field_manager = "first"`)
	s.Apply()
	s.manifest("second", configMap("it", "b: one"), "server_side_apply = true", `field_manager = "second"`)
	s.Apply()
	s.manifest("first", configMap("it", "a: two"), "server_side_apply = true", `field_manager = "first"`)
	s.Apply()
	assert.Equal(t, `{"a":"two","b":"one","theirs":"x"}`, s.field("configmap/it", ".data"))

	s.drop("first")
	assert.Contains(t, s.Apply().Flat(), "another resource has adopted it")
	assert.NotEmpty(t, s.field("configmap/it", ".metadata.uid"))
	s.Destroy()
	assert.Empty(t, s.field("configmap/it", ".metadata.uid"))
}

func TestAnObjectIsReplacedOnlyForAnAcceptableOneAndNeverUnderApplyOnly(t *testing.T) {
	s := under(t, "terraform")
	service := func(port int) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: it, namespace: @NS@}, spec: {ports: [{port: %d}]}}", port)
	}
	s.manifest("it", service(80), "force_new = true")
	s.manifest("kept", configMap("kept", "a: one"), "apply_only = true")
	s.Apply()
	first := s.field("service/it", ".metadata.uid")
	s.manifest("it", service(70000), "force_new = true")
	assert.Contains(t, s.ApplyFails().Flat(), "70000")
	assert.Equal(t, first, s.field("service/it", ".metadata.uid"))

	s.manifest("it", service(81), "force_new = true")
	s.manifest("kept", configMap("renamed", "a: one"), "apply_only = true")
	assert.Contains(t, s.Apply().Flat(), "2 added, 0 changed, 2 destroyed")
	assert.NotContains(t, []string{first, ""}, s.field("service/it", ".metadata.uid"))

	s.use(own, `protected_kinds = ["Service"]`)
	assert.Contains(t, s.PlanFails("-destroy").Flat(), "protected_kinds")
	s.use(own)
	s.Destroy()
	assert.Equal(t, "one one", s.field("configmap/kept", ".data.a")+" "+s.field("configmap/renamed", ".data.a"))
}

func TestATextThatIsUnknownUpdatesAndRefusesALateName(t *testing.T) {
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			s := under(t, program)
			configure := func(text string) {
				s.file("main.tf", fmt.Sprintf(`resource "terraform_data" "late" { input = %q }
resource "kubectl_manifest" "it" { yaml_body = terraform_data.late.output }`, text))
			}
			configure(configMap("first", "a: one"))
			s.Apply()
			configure(configMap("first", "a: two"))
			assert.Contains(t, s.Apply().Flat(), "0 destroyed")
			s.RequireEmptyPlan()

			configure(configMap("second", "a: three"))
			// OpenTofu does not tell the provider which plan is the second, and then stops the apply itself.
			s.ToleratesFaults = program == "tofu"
			assert.Regexp(t, "names another object|inconsistent final plan", s.ApplyFails().Flat())
			s.ToleratesFaults = false
			assert.Equal(t, "two", s.field("configmap/first", ".data.a"))
			s.Apply()
			assert.Equal(t, " three", s.field("configmap/first", ".data.a")+" "+s.field("configmap/second", ".data.a"))
		})
	}
}

func TestAFailedRolloutEndsWithItsReasonAndIsNotCalledDone(t *testing.T) {
	s := under(t, "terraform")
	kubelet.Run(t, s.cluster, s.namespace)
	s.use(own, "apply_retry_count = 15")
	s.manifest("it", deployment("replicas: 0,", "image: example.test/app"))
	s.Apply()
	s.manifest("it", deployment("", fmt.Sprintf("image: %q", kubelet.Invalid)))
	assert.Contains(t, s.ApplyFails().Flat(), "InvalidImageName")
	assert.Contains(t, s.ApplyFails().Flat(), "InvalidImageName")
}

func TestAValueThatBeginsToBeHiddenIsNotPrinted(t *testing.T) {
	s := under(t, "terraform")
	const hides = `sensitive_fields = ["data.licence"]`
	s.manifest("it", configMap("it", "licence: hush-4711, a: one"))
	s.Apply()
	s.manifest("it", configMap("it", "licence: hush-4711, a: two"), hides)
	printed := s.PlanFails().Output
	s.manifest("it", configMap("it", "licence: hush-4711, a: one"), hides)
	printed += s.PlanFails("-replace="+address).Output + s.Apply().Output
	s.manifest("it", configMap("it", "licence: hush-0815, a: two"), hides)
	assert.NotContains(t, printed+s.Apply().Output, "hush-")
	assert.Equal(t, "hush-0815", s.field("configmap/it", ".data.licence"))
}

func TestAnImportRemovesNothingAndFurtherDocumentsAreOnlyNamed(t *testing.T) {
	s := under(t, "terraform")
	s.kubectl("create", "secret", "generic", "it", "--from-literal=theirs=x")
	s.manifest("it", secret("it", "a: one")+"\n---\n"+configMap("forgotten", ""))
	s.file("import.tf", "import {\nto = "+address+"\nid = \"v1//Secret//it//@NS@\"\n}\n")
	assert.Regexp(t, "not applied: ConfigMap .*/forgotten.*1 imported, 0 added, 1 changed", s.Apply().Flat())
	assert.Equal(t, `{"a":"b25l","theirs":"eA=="}`, s.field("secret/it", ".data"))
	assert.Empty(t, s.field("configmap/forgotten", ".metadata.uid"))
	s.RequireEmptyPlan()
}

func TestAMoveToKubernetesManifestSaysWhatBecomesOfApplyOnly(t *testing.T) {
	s := under(t, "terraform")
	s.manifest("it", configMap("it", "a: one"), "apply_only = true")
	s.Apply()
	s.drop("it")
	move := func(argument string) {
		s.file("main.tf", fmt.Sprintf(`provider "kubernetes" { config_path = %q }
moved {
  from = kubectl_manifest.it
  to   = kubernetes_manifest.it
}
resource "kubernetes_manifest" "it" {
  manifest = yamldecode(file("it.yaml"))
  %s
}`, s.cluster.Kubeconfig, argument))
	}
	s.file("providers.tf", fmt.Sprintf("terraform {\nrequired_providers {\nkubernetes = { source = %q }\n}\n}\n", cli.Source))
	move("")
	assert.Contains(t, strings.Join(s.Plan().Warnings, " "), `set deletion_policy = "keep"`)
	move(`deletion_policy = "keep"`)
	assert.Empty(t, s.Apply().Warnings)
	s.Destroy()
	assert.Equal(t, "one", s.field("configmap/it", ".data.a"))
}

func TestTheDefaultKubeconfigServesTheSourcesThatReadAnObject(t *testing.T) {
	s := under(t, "terraform")
	s.connect(own)
	s.Setenv("KUBE_CONFIG_PATH", "missing")
	s.Setenv("KUBECONFIG", s.cluster.Kubeconfig)
	s.kubectl("create", "service", "clusterip", "it", "--tcp=80")
	s.file("base/kustomization.yaml", "{namePrefix: shop-, resources: [all.yaml]}")
	s.file("base/all.yaml", "{apiVersion: v1, kind: Service, metadata: {name: b}}\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}")
	read := func(field string) {
		s.file("main.tf", fmt.Sprintf(`data "kubectl_manifest" "it" {
  api_version = "v1"
  kind        = "Service"
  namespace   = "@NS@"
  name        = "it"
  fields      = { port = %q, selector = "spec.selector" }
}
data "kubectl_kustomize_documents" "it" { target = "base" }
output "read" { value = data.kubectl_manifest.it.results }
output "built" { value = data.kubectl_kustomize_documents.it.documents }`, field))
	}
	read("spec.ports.[0].port")
	s.Apply()
	assert.Equal(t, map[string]any{"port": "80", "selector": `{"app":"it"}`}, s.Output("read"))
	assert.Equal(t, []any{"apiVersion: v1\nkind: Service\nmetadata:\n  name: shop-b\n", "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: shop-a\n"}, s.Output("built"))
	read("spec.ports.1.port")
	assert.Contains(t, s.PlanFails().Flat(), "has nothing at spec.ports.1.port")

	s.connect(own, "load_config_file = false")
	assert.Contains(t, s.PlanFails().Flat(), "No cluster is configured")
}

func TestAClientSideApplyLeavesOthersKeysInAnAtomicMap(t *testing.T) {
	s := under(t, "terraform")
	service := func(selector string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: @NS@}, spec: {ports: [{port: 80}], selector: {" + selector + "}}}"
	}
	s.manifest("web", service("app: one, dropped: x"))
	s.Apply()
	s.kubectl("patch", "service/web", "--field-manager", "rollouts", "--patch", `{"spec": {"selector": {"hash": "abc"}}}`)
	s.manifest("web", service("app: two"))
	s.Apply()
	assert.JSONEq(t, `{"app": "two", "hash": "abc"}`, s.field("service/web", ".spec.selector"))
	s.RequireEmptyPlan()
}

func TestASecretThatIsKeyedByItsYAMLCanBeEdited(t *testing.T) {
	s := under(t, "terraform")
	s.file("main.tf", "resource \"kubectl_manifest\" \"it\" {\nfor_each = toset([file(\"login.yaml\")])\nyaml_body = each.value\n}\n")
	s.file("login.yaml", secret("login", "a: one"))
	s.Apply()
	s.file("login.yaml", secret("login", "a: two"))
	s.Apply()
	assert.Equal(t, "dHdv", s.field("secret/login", ".data.a"))
	s.RequireEmptyPlan()
}

func TestASecretOfAnotherProgramWithTheSameManagerIsNotOverwritten(t *testing.T) {
	s := under(t, "terraform")
	s.kubectl("create", "secret", "generic", "login", "--from-literal", "a=only-copy", "--field-manager", "HashiCorp")
	s.manifest("login", secret("login", "a: changed"))
	assert.Contains(t, s.PlanFails().Flat(), "allow_data_loss")
}
