package e2e

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// Every secret in these tests contains this word.
const secretWord = "marmalade"

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func assertHidden(t *testing.T, text string) {
	t.Helper()
	assert.NotContains(t, text, secretWord)
	assert.NotContains(t, text, encoded(secretWord))
}

// traced makes the provider log all it can into a file, and checks that file when the test ends.
func (s *scene) traced() {
	s.Setenv("TF_LOG_PROVIDER", "trace")
	s.Setenv("TF_LOG_PATH", filepath.Join(s.Dir, "trace.log"))
	s.t.Cleanup(func() {
		log := s.read("trace.log")
		assert.Contains(s.t, log, "Kubernetes request")
		assertHidden(s.t, log)
	})
}

func TestHiddenValuesShowInNoOutputOrLog(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.traced()
		s.crd("Login", `{"type":"object","properties":{"users":{"type":"array","items":{"type":"object","properties":{
			"name":{"type":"string"},"password":{"type":"string","pattern":"^[a-z0-9-]*$"}}}}}}`)
		s.file("word.tf", `variable "word" { sensitive = true }`)
		s.deployment(0, `image = "example.test/app:1", env = [{ name = "KEY", value = var.word }]`)
		s.file("more.tf", `resource "kubernetes_manifest" "secret" {
  manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "it", namespace = "@NS@" }, stringData = { key = var.word } }
}
resource "kubernetes_manifest" "login" {
  manifest = {
    apiVersion = "@API@", kind = "Login", metadata = { name = "it", namespace = "@NS@" }
    spec       = { users = [{ name = "ann", password = var.word }] }
  }
  sensitive_fields = ["spec.users[*].password"]
}
output "hidden" {
  sensitive = true
  value = [
    kubernetes_manifest.m.sensitive_object.spec.template.spec.containers[0].env,
    base64decode(kubernetes_manifest.secret.sensitive_object.data.key), kubernetes_manifest.login.sensitive_object.spec.users,
  ]
}
output "shown" { value = [kubernetes_manifest.secret.object.data, kubernetes_manifest.login.object.spec] }`)
		for _, word := range []string{secretWord + "-1", secretWord + "-2"} {
			s.Setenv("TF_VAR_word", word)
			assertHidden(t, s.Apply().Output)
		}
		s.outputIs("hidden", `[[{"name":"KEY","value":"marmalade-2"}],"marmalade-2",[{"name":"ann","password":"marmalade-2"}]]`)
		s.outputIs("shown", `[{"key":"`+morph.HiddenValue+`"},{"users":[{"name":"ann","password":"`+morph.HiddenValue+`"}]}]`)

		s.kubectl("patch", "secret/it", "-p", `{"stringData":{"key":"marmalade-3","more":"marmalade-4"}}`)
		s.kubectl("set", "env", "deployment/it", "KEY=marmalade-5")
		s.kubectl("patch", "logins."+strings.TrimSuffix(s.api, "/v1")+"/it", "--type=merge",
			"-p", `{"spec":{"users":[{"name":"bob","password":"marmalade-6"},{"name":"eve","password":"marmalade-7"}]}}`)
		assertHidden(t, s.Apply().Output)
		s.it("v1", "Secret").has("data.key", `"`+encoded("marmalade-2")+`"`)

		s.Setenv("TF_VAR_word", secretWord+"!")
		refused := s.ApplyFails()
		s.failsOnce(refused, `spec\.users\[0\]\.password`)
		assertHidden(t, refused.Output)
		assertHidden(t, s.Destroy().Output)
	})
}

func TestThePlanThatHidesAValueDoesNotPrintItAndNoCopyOfItsPlaceholderIsSent(t *testing.T) {
	s := underOne(t)
	data := `data = { phrase = sensitive("` + secretWord + `") }`
	member := "{apiVersion: v1, kind: ConfigMap, metadata: {name: member}, data: {phrase: " + secretWord + "}}"
	s.manifest("v1", "ConfigMap", data)
	s.bundle("b", "", member)
	s.Apply()

	s.manifest("v1", "ConfigMap", data, `sensitive_fields = ["data.phrase"]`)
	s.bundle("b", `sensitive_values = ["`+secretWord+`"]`, member)
	hiding := s.Apply()
	assertHidden(t, hiding.Output)
	assert.Empty(t, hiding.Warnings)
	assertHidden(t, s.Plan("-refresh-only").Output)

	s.file("copy.tf", `resource "kubernetes_manifest" "copy" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "copy", namespace = "@NS@" }, data = kubernetes_manifest.m.object.data }
}`)
	s.failsOnce(s.PlanFails(), `data\.phrase.*sensitive_object.*object_shape`)
}

func TestServerMessagesThatQuoteAWholeSpecAreCut(t *testing.T) {
	s := underOne(t)
	for _, word := range []string{"-1", "-2"} {
		s.manifest("batch/v1", "Job", `spec = { suspend = true, template = { spec = { restartPolicy = "Never", containers = [
      { name = "main", image = "example.test/app:1", env = [{ name = "KEY", value = sensitive("`+secretWord+word+`") }] },
    ] } } }`)
		assertHidden(t, s.Apply().Output)
	}
	s.manifest("v1", "Secret", `data = { "bad key" = base64encode(sensitive("`+secretWord+`")) }`)
	assertHidden(t, s.PlanFails().Output)
}

func TestWriteOnlyValuesAreStoredNowhereAndOutliveOtherUpdates(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.traced()
		web := s.it("apps/v1", "Deployment")
		s.file("word.tf", `variable "word" { ephemeral = true }`)
		apply := func(word, image, revision string) {
			s.Setenv("TF_VAR_word", secretWord+word)
			s.deployment(0, `image = "example.test/app:`+image+`", env = [{ name = "PLAIN", value = "1" }]`, "manifest_wo_revision = "+revision,
				`manifest_wo = { spec = { template = { spec = { containers = [{ name = "main", args = [var.word], env = [{ name = "KEY", value = var.word }] }] } } } }`)
			assertHidden(t, s.Plan("-out=saved").Output+s.unzipped("saved"))
			applied := s.Run("apply", "saved")
			require.Zero(t, applied.ExitCode, applied.Output)
			assert.Empty(t, applied.Warnings)
			s.Apply("-refresh-only")
			assertHidden(t, s.read("terraform.tfstate")+s.privateData())
			s.RequireEmptyPlan()
		}
		holds := func(word string) {
			web.has("spec.template.spec.containers[0].env", `[{"name":"PLAIN","value":"1"},{"name":"KEY","value":"`+secretWord+word+`"}]`)
			web.has("spec.template.spec.containers[0].args", `["`+secretWord+word+`"]`)
		}
		apply("-1", "1", "1")
		apply("-2", "2", "1")
		holds("-1")
		apply("-3", "2", "2")
		holds("-3")
		s.kubectl("set", "env", "deployment/it", "KEY-")
		apply("-3", "2", "2")
		holds("-3")

		s.deployment(0, `image = "example.test/app:2", env = [{ name = "PLAIN", value = "1" }]`)
		s.settles()
		assertHidden(t, asJSON(t, web.get()))
	})
}

// unzipped returns the contents of a saved plan.
func (s *scene) unzipped(name string) string {
	archive, err := zip.OpenReader(filepath.Join(s.Dir, name))
	require.NoError(s.t, err)
	defer archive.Close()
	var all strings.Builder
	for _, entry := range archive.File {
		part, err := entry.Open()
		require.NoError(s.t, err)
		_, err = io.Copy(&all, part)
		require.NoError(s.t, err)
	}
	return all.String()
}

func (s *scene) privateData() string {
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	require.NoError(s.t, json.Unmarshal([]byte(s.read("terraform.tfstate")), &state))
	private := string(state.Resources[0].Instances[0].Private)
	require.NotEmpty(s.t, private)
	return private
}

const quotingPolicy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: @NS@}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @NS@}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE, DELETE]}]
  validations: [{expression: "false", messageExpression: '"weak key " + (object != null ? object : oldObject).data.key'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: @NS@}
spec: {policyName: @NS@, validationActions: [Warn]}`

func TestAPolicyThatQuotesASecretInItsWarningsPrintsNone(t *testing.T) {
	s := underOne(t)
	s.cluster.Apply(t, "admission", s.fill(quotingPolicy))
	t.Cleanup(func() { s.kubectl("delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", s.ns) })
	s.manifest("v1", "Secret", `stringData = { key = sensitive("`+secretWord+`") }`)
	s.bundle("b", "", "{apiVersion: v1, kind: Secret, metadata: {name: member}, stringData: {key: "+secretWord+"}}")
	testcluster.Eventually(t, func(t *assert.CollectT) { assert.Contains(t, s.Plan().Flat(), "weak key") })

	// With -json the CLI folds no warning into another.
	for _, result := range []cli.Result{s.Apply("-json"), s.Destroy("-json")} {
		assert.Contains(t, result.Output, "weak key")
		assertHidden(t, result.Output)
	}
}

func TestTheImportOfAWorkloadPrintsNoEnvValueAndKeepsThem(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.kubectl("create", "deployment", "it", "--image=example.test/app:1", "--replicas=0")
		s.kubectl("set", "env", "deployment/it", "PHRASE="+secretWord)
		s.config(`import {
  to = kubernetes_manifest.m
  id = "apiVersion=apps/v1,kind=Deployment,namespace=@NS@,name=it"
}`)
		assertHidden(t, s.Plan("-generate-config-out=generated.tf").Output)
		assertHidden(t, s.Apply().Output)
		s.RequireEmptyPlan()
		s.it("apps/v1", "Deployment").has("spec.template.spec.containers[0].env", `[{"name":"PHRASE","value":"`+secretWord+`"}]`)
	})
}

func TestWhatAReplacedBundleLeavesIsPrunedWithoutItsValues(t *testing.T) {
	s := underOne(t)
	configure := func(document, arguments string) {
		s.config(`resource "terraform_data" "late" { input = sensitive(%q) }
resource "kubernetes_bundle" "b" {
  yaml      = terraform_data.late.output
  namespace = "@NS@"
  %s
}`, document, arguments)
	}
	configure(mapDocument("old", secretWord), `sensitive_values = ["`+secretWord+`"]`)
	s.Apply()
	configure(mapDocument("new", "plain"), "")
	assert.Contains(t, s.Apply("-replace=kubernetes_bundle.b").Flat(), "A replaced bundle has left objects")

	assertHidden(t, s.Apply().Output)
	assert.Empty(t, s.kubectl("get", "configmap", "old", "--ignore-not-found"))
}

func TestAReplacementIsRefusedInThePlanThatBeginsToHide(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		configure := func(hiding string) {
			s.configMap(`{ phrase = sensitive("`+secretWord+`") }`, hiding)
			s.bundle("b", hiding, "{apiVersion: v1, kind: ConfigMap, metadata: {name: member}, data: {phrase: "+secretWord+"}}")
			s.file("wait.tf", `resource "kubernetes_wait" "w" {
  api_version = "v1"
  kind        = "ConfigMap"
  namespace   = "@NS@"
  name        = "theirs"
  %s
}`, hiding)
		}
		s.kubectl("create", "configmap", "theirs", "--from-literal=phrase="+secretWord)
		configure("")
		s.Apply()

		configure(`sensitive_fields = ["data.phrase"]`)
		for _, address := range []string{"kubernetes_manifest.m", "kubernetes_wait.w", "kubernetes_bundle.b"} {
			refused := s.PlanFails("-replace=" + address)
			s.failsOnce(refused, `begins to hide.*data\.phrase`)
			assertHidden(t, refused.Output)

			s.Run("taint", address)
			refused = s.PlanFails()
			s.failsOnce(refused, `begins to hide.*data\.phrase.*terraform untaint`)
			assertHidden(t, refused.Output)
			s.Run("untaint", address)
		}
		assertHidden(t, s.Apply().Output)
		assertHidden(t, s.Apply("-replace=kubernetes_manifest.m", "-replace=kubernetes_wait.w", "-replace=kubernetes_bundle.b").Output)
	})
}

func TestANewSensitiveValueThatIsUnknownDoesNotPrintWhatTheStateShows(t *testing.T) {
	for name, resource := range map[string]string{
		"manifest": manifest("v1", "ConfigMap", "data = { a = local.word }", "%s"),
		"bundle": `resource "kubernetes_bundle" "b" {
  yaml = jsonencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", namespace = "@NS@" }, data = { a = local.word } })
  %s
}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := underOne(t)
			configure := func(run int, hiding string) {
				s.file("word.tf", `locals { word = sensitive(terraform_data.word.output) }
resource "terraform_data" "word" {
  input            = sensitive(%q)
  triggers_replace = %d
}`, secretWord, run)
				s.config(resource, hiding)
			}
			configure(1, "")
			s.Apply()

			configure(2, "sensitive_values = [local.word]")
			s.failsOnce(s.PlanFails(), `not known until apply.*-target`)
			s.Apply("-target=terraform_data.word")
			assertHidden(t, s.Apply().Output)
			assertHidden(t, s.Plan("-refresh-only").Output)
		})
	}
}
