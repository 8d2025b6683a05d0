package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const listConfigMaps = `data "kubernetes_resources" "all" {
  api_version = "v1"
  kind        = "ConfigMap"
  namespace   = "@NS@"
}`

func TestEveryVariableStandsInForItsArgument(t *testing.T) {
	s := underOne(t)
	s.config(listConfigMaps)
	s.provider("")
	certificate, key := s.cluster.ClientCertificate(t, "certified")
	server := map[string]string{"KUBE_HOST": s.cluster.Config.Host, "KUBE_CLUSTER_CA_CERT_DATA": string(s.cluster.Config.CAData)}
	token := s.cluster.ServiceAccountToken(t, s.ns, "nobody")
	file := map[string]string{"KUBE_CONFIG_PATH": s.cluster.Kubeconfig}
	// An error shows whom the server took the caller for, or which setting arrived.
	for want, sets := range map[string][]map[string]string{
		`User "certified"`: {server, {"KUBE_CLIENT_CERT_DATA": certificate, "KUBE_CLIENT_KEY_DATA": key}},
		`:nobody" cannot`:  {{"KUBE_HOST": s.cluster.Config.Host, "KUBE_INSECURE": "true", "KUBE_TOKEN": token}},
		`@NS@:nobody"`:     {{"KUBE_CONFIG_PATHS": "missing" + string(filepath.ListSeparator) + s.cluster.Kubeconfig, "KUBE_TOKEN": token}},

		`not other.test`:                          {server, {"KUBE_TLS_SERVER_NAME": "other.test"}},
		`config_context names "a"`:                {file, {"KUBE_CTX": "a"}},
		`config_context_cluster names "b"`:        {file, {"KUBE_CTX_CLUSTER": "b"}},
		`config_context_auth_info names "c"`:      {file, {"KUBE_CTX_AUTH_INFO": "c"}},
		`proxy_url is not`:                        {file, {"KUBE_PROXY_URL": "nonsense"}},
		`password is set without username`:        {file, {"KUBE_PASSWORD": "p"}},
		`token cannot be combined with username`:  {file, {"KUBE_USER": "u", "KUBE_TOKEN": token}},
		`token cannot be combined with username `: {file, {"KUBE_USERNAME": "u", "KUBE_TOKEN": token}},
		`No cluster is configured`:                {{"KUBECONFIG": s.cluster.Kubeconfig}},
	} {
		setAll := func(value func(string) string) {
			for _, variables := range sets {
				for name, text := range variables {
					s.Setenv(name, value(text))
				}
			}
		}
		setAll(func(text string) string { return text })
		s.failsOnce(s.PlanFails(), want)
		setAll(func(string) string { return "" })
	}
	s.Setenv("KUBE_CONFIG_PATH", "missing")
	s.provider(`config_paths = ["@KUBECONFIG@"]`)
	s.Apply()
}

func TestAnUnusedProviderBlockNeedsNoCluster(t *testing.T) {
	s := underOne(t)
	s.configMap(`{}`, "count = 0")
	for _, block := range []string{`config_path = "absent"`, `host = "https://"`, "host = \"\"\ntoken = \"t\""} {
		s.provider("%s", block)
		assert.Empty(t, s.Apply().Warnings)
	}
	s.configMap(`{}`)
	s.failsOnce(s.PlanFails(), "token is set, but nothing says where the cluster is")
}

func TestAKubeconfigThatTheApplyWritesIsUsed(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.provider(`config_path = "made"`)
		for _, round := range []string{"1", "2"} {
			s.file("cluster.tf", `resource "terraform_data" "cluster" {
  triggers_replace = %s
  provisioner "local-exec" { command = "cp '@KUBECONFIG@' made" }
}`, round)
			s.configMap(`{ a = "`+round+`" }`, "depends_on = [terraform_data.cluster]")
			s.warnsOnce(s.Apply(), "The plan is made without the cluster")
			s.it("v1", "ConfigMap").has("data.a", `"`+round+`"`)
			s.RequireEmptyPlan()
			// The second round starts as a fresh checkout does, with a state and no file.
			require.NoError(t, os.Remove(filepath.Join(s.Dir, "made")))
		}
		s.failsOnce(s.ApplyFails("-destroy"), "config_path names made, which does not exist")
		assert.Contains(t, s.StateList(), address)
	})
}

const execPlugin = `{
  api_version = "client.authentication.k8s.io/v1beta1"
  command     = "sh"
  args        = ["-c", "printf '{\"apiVersion\":\"client.authentication.k8s.io/v1beta1\",\"kind\":\"ExecCredential\",\"status\":{\"token\":\"%%s\"}}' \"$TOKEN\""]
  env         = { TOKEN = %q }
}`

func TestExecPluginSignsInFromTheBlockAndFromKubeConfig(t *testing.T) {
	s := underOne(t)
	plugin := fmt.Sprintf(execPlugin, s.account("writer", "get,create,patch,delete"))
	server := fmt.Sprintf("host = \"@HOST@\"\ncluster_ca_certificate = %q\n", s.cluster.Config.CAData)
	s.provider("%sexec %s", server, plugin)
	s.configMap(`{ a = "1" }`)
	s.settles()
	uid := s.it("v1", "ConfigMap").uid()

	s.configMap(`{ a = "2" }`, "kube_config = {\n"+server+"exec = "+plugin+"\n}")
	s.settles()
	assert.Equal(t, uid, s.it("v1", "ConfigMap").uid())
	s.provider("")
	s.Destroy()
	s.it("v1", "ConfigMap").isGone()
}

func TestExpiredStoredTokenDoesNotLockOutANewOne(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(token, value string, more ...string) {
			s.configMap(`{ a = "`+value+`" }`, append(more, "kube_config = {\n"+s.signIn(token)+"}")...)
		}
		s.provider("")
		old := s.account("old", "get,create,patch,delete")
		write(old, "1")
		assert.NotContains(t, s.Apply().Output, old)
		write("ignored", "1", "lifecycle { ignore_changes = [kube_config.token] }")
		s.RequireEmptyPlan()

		// A stored token that the server does not know stands for an expired one.
		s.Write("terraform.tfstate", strings.ReplaceAll(s.read("terraform.tfstate"), old, "expired"))
		write(s.account("new", "get,create,patch,delete"), "2")
		s.warnsOnce(s.Apply(), "The stored kube_config does not work")
		s.it("v1", "ConfigMap").has("data.a", `"2"`)
		s.RequireEmptyPlan()
	})
}

func TestTwoClusters(t *testing.T) {
	t.Parallel()
	second, err := testcluster.Start(context.Background())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, second.Stop()) })
	onSecond := func(s *scene) map[string]any { return second.Get(s.t, "v1", "ConfigMap", s.ns, "it") }
	prepare := func(s *scene) { second.Kubectl(s.t, "create", "namespace", s.ns) }

	t.Run("a replaced cluster gets the objects in the same apply", func(t *testing.T) {
		underBoth(t, func(t *testing.T, s *scene) {
			prepare(s)
			s.provider("config_path = terraform_data.cluster.output")
			s.configMap(`{ a = "1" }`)
			s.output("uid", address+".object.metadata.uid")
			s.file("bundle.tf", `resource "kubernetes_bundle" "b" {
  namespace = "@NS@"
  yaml      = "{apiVersion: v1, kind: ConfigMap, metadata: {name: bundled}}"
}`)
			for _, kubeconfig := range []string{s.cluster.Kubeconfig, second.Kubeconfig} {
				s.file("cluster.tf", "resource \"terraform_data\" \"cluster\" {\n input = %[1]q\n triggers_replace = %[1]q\n}", kubeconfig)
				s.settles()
			}
			assert.Contains(t, asJSON(t, onSecond(s)), s.Output("uid"))
			assert.NotNil(t, second.Get(t, "v1", "ConfigMap", s.ns, "bundled"))
		})
	})
	t.Run("changing kube_config deletes and clobbers nothing", func(t *testing.T) {
		s := underOne(t)
		prepare(s)
		s.configMap(`{ a = "1" }`)
		s.Apply()
		second.Kubectl(t, "--namespace", s.ns, "create", "configmap", "it", "--from-literal=a=theirs")
		s.configMap(`{ a = "1" }`, fmt.Sprintf("kube_config = { config_raw = file(%q) }", second.Kubeconfig))
		s.failsOnce(s.ApplyFails(), "already exists")
		second.Delete(t, "v1", "ConfigMap", s.ns, "it")
		s.file("other.tf", "%s", strings.ReplaceAll(strings.ReplaceAll(manifest("v1", "ConfigMap", ""), `"m"`, `"other"`), `"it"`, `"other"`))
		s.settles()
		assert.NotNil(t, onSecond(s))
		assert.NotNil(t, s.it("v1", "ConfigMap").get())
		assert.NotNil(t, s.object("v1", "ConfigMap", "other").get())
	})
}
