package e2e

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBadArgumentsAreRefusedAtValidateTime(t *testing.T) {
	const good = `manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it" } }` + "\n"
	cases := [][2]string{
		{`manifest = "kind: ConfigMap"`, `is text, not an object\. Decode`},
		{`manifest = [1]`, `must be one object`},
		{`manifest = { kind = "A", metadata = { name = "a" } }`, `lacks apiVersion`},
		{`manifest = { apiVersion = "a/b/c", kind = "A", metadata = { name = "a" } }`, `malformed apiVersion`},
		{`manifest = { apiVersion = "v1", metadata = { name = "a" } }`, `lacks kind`},
		{`manifest = { apiVersion = "v1", kind = "A", metadata = "a" }`, `lacks metadata\.name`},
		{`manifest = { apiVersion = "v1", kind = "A", metadata = { name = "a/b" } }`, `invalid metadata\.name`},
		{`manifest = yamldecode("{apiVersion: v1, kind: A, metadata: {name: no}}")`, `metadata\.name that is not a string\. In YAML, quote`},
		{good + `computed_fields = ["spec..a"]`, `computed_fields\[0\]: "spec\.\.a" is not a path`},
		{good + `sensitive_fields = ["metadata"]`, `metadata names the object`},
		{good + `deletion_policy = "soon"`, `deletion_policy is "soon"`},
		{good + `timeouts { create = "10" }`, `timeouts\.create is "10"`},
		{good + `manifest_wo = "a"`, `manifest_wo must be an object`},
		{good + `wait { until = "status.a ==" }`, `wait\.until`},
		{good + `wait { fields = { "status.a" = "(" } }`, `wait\.fields`},
		{good + `kube_config = { token = "literal-token" }`, `kube_config\.token is set, but nothing says where`},
		{good + `kube_config = { host = "https://127.0.0.1:1", client_key = "literal-key" }`, `kube_config\.client_key is set without`},
		{good + `kube_config = {}`, `kube_config does not say where`},
	}
	underBoth(t, func(t *testing.T, s *scene) {
		for i, c := range cases {
			s.file(string(rune('a'+i))+".tf", "resource \"kubernetes_manifest\" \"r%d\" {\n%s\n}\n", i, c[0])
		}
		result := s.Run("validate")
		assert.Len(t, result.Errors, len(cases), result.Output)
		for _, c := range cases {
			assert.Regexp(t, c[1], result.Flat())
		}
		assert.NotContains(t, result.Output, "literal-")
	})
}

func TestMistakesInABuiltInKindStopThePlan(t *testing.T) {
	s := underOne(t)
	for keys, want := range map[string]string{
		`spec = { ports = [{ port = 80, tagretPort = 1 }] }`: `spec\.ports\[0\]\.tagretPort is not a field.*"targetPort"`,
		`spec = { ports = { port = 80 } }`:                   `spec\.ports must be a list`,
		`spec = { ports = [{ port = 80 }, { port = 80 }] }`:  `spec\.ports\[1\].*Duplicate value`,
		`spec = { ports = [{ port = 800000 }] }`:             `spec\.ports\[0\]\.port: .*65535`,
	} {
		s.manifest("v1", "Service", keys)
		s.failsOnce(s.PlanFails(), "Service @NS@/it", want)
	}
	s.manifest("apps/v1", "Deploymnet", "")
	s.failsOnce(s.PlanFails(), `Did you mean "Deployment"`)
}

func TestFieldThatTheServerWouldPruneIsAnError(t *testing.T) {
	s := underOne(t)
	s.crd("Oven", `{"type":"object","properties":{"extras":{"type":"object"}}}`)
	s.manifest("@API@", "Oven", `spec = { extras = { fan = 1 } }`, `timeouts { create = "5s" }`)
	s.failsOnce(s.ApplyFails(), `spec\.extras\.fan is not a field`)
	s.it("@API@", "Oven").isGone()
}

func TestBadConnectionIsOneError(t *testing.T) {
	s := underOne(t)
	s.configMap(`{}`)
	s.Write("broken", "users: [secret-word")
	for arguments, want := range map[string]string{
		``:                       `No cluster is configured.*config_path or host`,
		`config_path = "broken"`: `config_path names broken, which is not a valid kubeconfig`,
		`token = "secret-word"`:  `token is set, but nothing says where the cluster is`,
		s.signIn("secret-word"):  `credentials from token`,
		`host = "@HOST@"`:        `cluster_ca_certificate`,
		`config_path = "@KUBECONFIG@"
		exec {
		  api_version = "client.authentication.k8s.io/v1"
		  command     = "sh"
		  args        = ["-c", "echo please sign in >&2; exit 3"]
		}`: `"sh" in exec ended with exit status 3.*please sign in`,
	} {
		s.provider("%s", arguments)
		result := s.PlanFails()
		s.failsOnce(result, want)
		assert.NotContains(t, result.Output, "secret-word")
	}
	// The apply might have written this one, so the plan only warns.
	s.provider(`config_path = "missing"`)
	s.failsOnce(s.ApplyFails(), `config_path names missing, which does not exist`)
}

func TestUnreachableServerIsOneError(t *testing.T) {
	s := underOne(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	s.provider(`host = "https://%s"`, listener.Addr())
	s.configMap(`{}`)
	s.failsOnce(s.PlanFails(), "Cannot reach the cluster", listener.Addr().String(), "Check host")
}
