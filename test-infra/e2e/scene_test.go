package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

// scene is a workspace with a namespace of its own. Text given to it has @NS@, @API@ (the last CRD's apiVersion),
// @GROUP@ (a fresh API group), @HOST@ and @KUBECONFIG@ filled in.
type scene struct {
	*cli.Workspace
	t       *testing.T
	cluster *testcluster.Cluster
	ns, api string
}

func newScene(t *testing.T, w *cli.Workspace) *scene {
	cluster := testcluster.Shared(t)
	return &scene{Workspace: w, t: t, cluster: cluster, ns: cluster.Namespace(t)}
}

// underBoth runs a test under Terraform and OpenTofu. It is for what touches the contract with the CLI.
func underBoth(t *testing.T, test func(*testing.T, *scene)) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) { test(t, newScene(t, w)) })
}

// underOne runs a test whose subject is the cluster under one CLI, Terraform unless TEST_CLI names the other.
func underOne(t *testing.T) *scene {
	t.Parallel()
	name := os.Getenv("TEST_CLI")
	if name == "" {
		name = "terraform"
	}
	return newScene(t, cli.New(t, name))
}

func (s *scene) fill(text string) string {
	return strings.NewReplacer("@NS@", s.ns, "@API@", s.api, "@GROUP@", s.group(),
		"@HOST@", s.cluster.Config.Host, "@KUBECONFIG@", s.cluster.Kubeconfig).Replace(text)
}

func (s *scene) group() string { return s.ns + ".example.test" }

func (s *scene) file(name, format string, args ...any) {
	s.Write(name, s.fill(fmt.Sprintf(format, args...)))
}

func (s *scene) config(format string, args ...any) { s.file("main.tf", format, args...) }

// provider replaces the provider block's body.
func (s *scene) provider(format string, args ...any) {
	s.file("providers.tf", "terraform {\n required_providers {\n kubernetes = { source = %q }\n }\n}\nprovider \"kubernetes\" {\n%s\n}\n",
		cli.Source, fmt.Sprintf(format, args...))
}

// proxy puts a fault proxy between the provider and the cluster.
func (s *scene) proxy() *faults.Proxy {
	proxy := faults.Start(s.t, s.cluster.Config)
	s.provider("host = %q", proxy.URL)
	return proxy
}

// signIn returns the provider arguments for a token.
func (s *scene) signIn(token string) string {
	return fmt.Sprintf("host = %q\ntoken = %q\ncluster_ca_certificate = %q\n", s.cluster.Config.Host, token, s.cluster.Config.CAData)
}

// account returns the token of an account that has those verbs on ConfigMaps in the namespace.
func (s *scene) account(name, verbs string) string {
	token := s.cluster.ServiceAccountToken(s.t, s.ns, name)
	s.kubectl("create", "role", name, "--verb", verbs, "--resource", "configmaps")
	s.kubectl("create", "rolebinding", name, "--role", name, "--serviceaccount", s.ns+":"+name)
	return token
}

func (s *scene) crd(kind, specSchema string) { s.api = s.cluster.CRD(s.t, kind, specSchema) }

func (s *scene) kubectl(args ...string) string {
	return s.cluster.Kubectl(s.t, append([]string{"--namespace", s.ns}, args...)...)
}

// manifest returns kubernetes_manifest.m for the object "it" in the namespace, with more keys and more arguments.
func manifest(apiVersion, kind, keys string, arguments ...string) string {
	return fmt.Sprintf(`resource "kubernetes_manifest" "m" {
  manifest = {
    apiVersion = %q
    kind       = %q
    metadata   = { name = "it", namespace = "@NS@" }
    %s
  }
  %s
}
`, apiVersion, kind, keys, strings.Join(arguments, "\n"))
}

func (s *scene) manifest(apiVersion, kind, keys string, arguments ...string) {
	s.config("%s", manifest(apiVersion, kind, keys, arguments...))
}

func (s *scene) configMap(data string, arguments ...string) {
	s.manifest("v1", "ConfigMap", "data = "+data, arguments...)
}

// deployment takes the container's keys, other than its name.
func (s *scene) deployment(replicas int, container string, arguments ...string) {
	s.manifest("apps/v1", "Deployment", fmt.Sprintf(`spec = {
      replicas = %d
      selector = { matchLabels = { app = "it" } }
      template = { metadata = { labels = { app = "it" } }, spec = { containers = [{ name = "main", %s }] } }
    }`, replicas, container), arguments...)
}

func (s *scene) output(name, expression string) {
	s.file(name+".tf", "output %q { value = %s }\n", name, expression)
}

// target is an object in the scene's namespace.
type target struct {
	*scene
	apiVersion, kind, name string
}

func (s *scene) object(apiVersion, kind, name string) target {
	return target{s, s.fill(apiVersion), kind, s.fill(name)}
}

func (s *scene) it(apiVersion, kind string) target { return s.object(apiVersion, kind, "it") }

func (o target) get() map[string]any { return o.cluster.Get(o.t, o.apiVersion, o.kind, o.ns, o.name) }

func (o target) at(path string) any {
	parsed, err := morph.ParsePath(path)
	require.NoError(o.t, err)
	live := o.get()
	require.NotNil(o.t, live, "%s %s does not exist", o.kind, o.name)
	return parsed.Get(live)
}

func (o target) uid() any { return o.at("metadata.uid") }

func (o target) has(path, wantJSON string) {
	o.t.Helper()
	assert.JSONEq(o.t, o.fill(wantJSON), asJSON(o.t, o.at(path)), "%s %s: %s", o.kind, o.name, path)
}

func (o target) isGone() {
	o.t.Helper()
	assert.Nil(o.t, o.get(), "%s %s still exists", o.kind, o.name)
}

func (o target) patch(patch string) { o.cluster.Patch(o.t, o.apiVersion, o.kind, o.ns, o.name, patch) }

func (o target) delete() { o.cluster.Delete(o.t, o.apiVersion, o.kind, o.ns, o.name) }

func asJSON(t *testing.T, tree any) string {
	text, err := json.Marshal(tree)
	require.NoError(t, err)
	return string(text)
}

func (s *scene) outputIs(name, wantJSON string) {
	s.t.Helper()
	assert.JSONEq(s.t, s.fill(wantJSON), asJSON(s.t, s.Output(name)), "output %s", name)
}

func (s *scene) plans(address, action string) {
	s.t.Helper()
	assert.Equal(s.t, action, s.PlannedActions()[address], "planned action for %s", address)
}

// settles applies, and demands no warning and an empty plan afterwards.
func (s *scene) settles(args ...string) {
	s.t.Helper()
	result := s.Apply(args...)
	assert.Empty(s.t, result.Warnings, result.Output)
	s.RequireEmptyPlan(args...)
}

// failsOnce demands exactly one error, which matches each pattern.
func (s *scene) failsOnce(result cli.Result, patterns ...string) {
	s.t.Helper()
	require.Len(s.t, result.Errors, 1, result.Output)
	_, message, _ := strings.Cut(result.Flat(), "Error: ")
	for _, pattern := range patterns {
		assert.Regexp(s.t, s.fill(pattern), message)
	}
	assert.NotRegexp(s.t, `tftypes|AttributeName|rpc error|%!`, message)
}

func (s *scene) warnsOnce(result cli.Result, summary string) {
	s.t.Helper()
	require.Len(s.t, result.Warnings, 1, result.Output)
	assert.Contains(s.t, result.Warnings[0], summary)
}

func (s *scene) read(name string) string {
	text, err := os.ReadFile(filepath.Join(s.Dir, name))
	require.NoError(s.t, err)
	return string(text)
}

const address = "kubernetes_manifest.m"
