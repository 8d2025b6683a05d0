package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

const peer = "hashicorp/kubernetes"

func TestPeerStateOpensWithAnEmptyPlan(t *testing.T) {
	for _, version := range []string{"3.1.0", "2.38.0", "2.11.0"} {
		t.Run(version, func(t *testing.T) {
			underBoth(t, func(t *testing.T, s *scene) {
				s.UsePeer(peer, version)
				s.UseProvider(peer)
				const container = `image = "example.test/app:1", ports = [{ containerPort = 80, protocol = "TCP" }], env = [{ name = "KEY", value = sensitive("marmalade") }]`
				s.deployment(0, container+`, workingDir = "/srv"`, `field_manager { name = "platform" }`)
				s.output("unset", address+".object.spec.template.spec.nodeName == null")
				s.Apply()
				uid := s.it("apps/v1", "Deployment").uid()

				require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
				s.UseProvider(cli.Source)
				s.provider("")
				// Without a refresh the CLI plans to record that sensitive_object is sensitive, and nothing else.
				assert.NotRegexp(t, `\n {6}[~+-] `, s.Plan("-refresh=false").Output)
				assertHidden(t, s.Plan("-refresh=false", "-destroy").Output)
				s.UseProvider(cli.Source)
				s.RequireEmptyPlan()
				s.deployment(0, container, `field_manager { name = "platform" }`)
				s.settles()
				s.it("apps/v1", "Deployment").has("spec.template.spec.containers[0].workingDir", "null")
				assert.Equal(t, uid, s.it("apps/v1", "Deployment").uid())
			})
		})
	}
}

func TestKeyDroppedFromAnEarlierToolsStringDataIsRemoved(t *testing.T) {
	s := underOne(t)
	const computed = `computed_fields = ["stringData"]`
	s.UsePeer(peer, "3.1.0")
	s.UseProvider(peer)
	s.manifest("v1", "Secret", `stringData = { a = "1", b = "2" }`, computed)
	s.Apply()
	require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
	s.UseProvider(cli.Source)
	s.manifest("v1", "Secret", `stringData = { a = "1" }`, computed)
	s.settles()
	s.it("v1", "Secret").has("data", `{"a":"MQ=="}`)
	s.Destroy()

	s.file("secret.yaml", `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "it"}, "stringData": {"a": "1", "b": "2"}}`)
	s.kubectl("apply", "--server-side", "-f", filepath.Join(s.Dir, "secret.yaml"))
	s.manifest("v1", "Secret", `stringData = { a = "1" }`, "adopt = true")
	s.failsOnce(s.PlanFails(), `only copy of: data\.b `, `allow_data_loss = \["Secret/@NS@/it"\]`)
	s.manifest("v1", "Secret", `stringData = { a = "1" }`, "adopt = true", `allow_data_loss = ["Secret/@NS@/it"]`)
	assert.Contains(t, s.Apply().Flat(), "removes data.b")
	s.RequireEmptyPlan()
	s.it("v1", "Secret").has("data", `{"a":"MQ=="}`)
}

func TestMovedBlocksReplaceNothing(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.UsePeer(peer, "3.1.0")
		s.UsePeer("alekc/kubectl", "2.1.3")
		s.file("providers.tf", `terraform {
  required_providers {
    kubernetes = { source = %q }
    old        = { source = %q }
    kubectl    = { source = "alekc/kubectl" }
  }
}
provider "kubernetes" { config_path = "@KUBECONFIG@" }
provider "old" { config_path = "@KUBECONFIG@" }
provider "kubectl" { config_path = "@KUBECONFIG@" }
locals { metadata = { for name in ["kubectl", "typed", "raw", "secret"] : name => { name = name, namespace = "@NS@" } } }`, cli.Source, peer)
		s.config(`resource "kubectl_manifest" "kubectl" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = local.metadata.kubectl, data = { a = "1", b = "2" } })
}
resource "kubectl_manifest" "secret" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "Secret", metadata = local.metadata.secret, stringData = { a = "marmalade", b = "marmalade" } })
}
resource "kubernetes_config_map_v1" "typed" {
  provider = old
  metadata {
    name      = "typed"
    namespace = "@NS@"
  }
  data = { a = "1", b = "2" }
}
resource "kubernetes_manifest" "raw" {
  provider = old
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = local.metadata.raw, data = { a = "1", b = "2" } }
}`)
		s.Apply()
		before := s.kubectl("get", "configmap/kubectl", "configmap/typed", "configmap/raw", "secret/secret", "-o", "jsonpath={..uid}")
		s.kubectl("label", "configmap/kubectl", "by=hand")

		config := `resource "kubernetes_manifest" "new_secret" {
  manifest = { apiVersion = "v1", kind = "Secret", metadata = local.metadata.secret, stringData = { a = sensitive("marmalade") } }
}
moved {
  from = kubectl_manifest.secret
  to   = kubernetes_manifest.new_secret
}
`
		for name, from := range map[string]string{"kubectl": "kubectl_manifest", "typed": "kubernetes_config_map_v1", "raw": "kubernetes_manifest"} {
			config += fmt.Sprintf(`resource "kubernetes_manifest" "new_%[1]s" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = local.metadata.%[1]s, data = { a = "3" } }
}
moved {
  from = %[2]s.%[1]s
  to   = kubernetes_manifest.new_%[1]s
}
`, name, from)
		}
		s.config("%s", config)
		assertHidden(t, s.Apply().Output)
		s.RequireEmptyPlan()
		for _, name := range []string{"kubectl", "typed", "raw"} {
			s.object("v1", "ConfigMap", name).has("data", `{"a":"3"}`)
		}
		s.object("v1", "ConfigMap", "kubectl").has("metadata.labels", `{"by":"hand"}`)
		s.object("v1", "Secret", "secret").has("data", `{"a":"`+encoded(secretWord)+`"}`)
		assert.Equal(t, before, s.kubectl("get", "configmap/kubectl", "configmap/typed", "configmap/raw", "secret/secret", "-o", "jsonpath={..uid}"))
	})
}

func TestGeneratedConfigurationIsShortAppliesAndLosesNothing(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.kubectl("create", "deployment", "it", "--image=example.test/app:1", "--replicas=0")
		s.kubectl("set", "env", "deployment/it", "MODE=fast")
		s.kubectl("rollout", "restart", "deployment/it")
		s.kubectl("create", "service", "nodeport", "it", "--tcp=80")
		s.kubectl("create", "secret", "generic", "it", "--from-literal=key="+secretWord)
		s.config(`import {
  to = kubernetes_manifest.web
  id = "apps/v1/Deployment/@NS@/it"
}
import {
  to = kubernetes_manifest.service
  id = "name=it,namespace=@NS@,kind=Service,apiVersion=v1"
}
import {
  to = kubernetes_manifest.secret
  id = "v1/Secret/@NS@/it"
}`)
		contents := func() string {
			return s.kubectl("get", "deployment/it", "service/it", "secret/it", "-o", "jsonpath={.items[*]['spec','data']}")
		}
		before := contents()
		assertHidden(t, s.Plan("-generate-config-out=generated.tf").Output)
		generated := s.read("generated.tf")
		assertHidden(t, generated)
		assert.NotRegexp(t, `status|uid|io/revision|restartedAt|clusterIP|dnsPolicy|terminationMessage|imagePullPolicy`, generated)
		assert.Regexp(t, `(?s)"MODE".*\(changed in the cluster\)`, generated)
		assert.NotContains(t, generated, `"fast"`)
		s.settles()
		assert.Equal(t, before, contents())
	})
}

func TestImportByIdentityTakesOverFromAnyTool(t *testing.T) {
	t.Parallel()
	s := newScene(t, cli.New(t, "terraform"))
	s.cluster.Apply(t, "home-made", s.fill(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"it","namespace":"@NS@"},"data":{"a":"1","b":"2"}}`))
	s.file("import.tf", `import {
  to       = kubernetes_manifest.m
  identity = { api_version = "v1", kind = "ConfigMap", namespace = "@NS@", name = "it" }
}`)
	s.configMap(`{ a = "1", b = "2" }`)
	s.plans(address, "update")
	s.Apply()
	s.configMap(`{ a = "3" }`)
	s.settles()
	s.it("v1", "ConfigMap").has("data", `{"a":"3"}`)
}

func TestBadImportsSayWhatIsWrong(t *testing.T) {
	s := underOne(t)
	s.configMap(`{}`)
	s.failsOnce(s.Run("import", address, "it"), "apps/v1/Deployment/shop/web", "apiVersion=apps/v1,kind=")
	s.failsOnce(s.Run("import", address, s.fill("v1/ConfigMap/@NS@/it")), "ConfigMap @NS@/it .* does not exist")
}
