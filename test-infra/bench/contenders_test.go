package bench

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// contender is a provider and a way to use it.
type contender struct {
	name     string
	provider provider
	// settings are further arguments of the provider block.
	settings string
	// configure writes the resources for the texts of a workload's objects.
	configure func(w *cli.Workspace, namespace string, texts []string)
}

// provider is the zero value for a contender that needs none.
type provider struct {
	source, version string
	// install makes the provider available. It is nil for the one that every workspace has.
	install func(w *cli.Workspace, source, version string)
	// connection is the part of the provider block that takes the kubeconfig's path.
	connection string
}

const (
	kubernetesConnection = "config_path = %q"
	helmConnection       = "kubernetes = { config_path = %q }"
)

var (
	ourKubernetes  = provider{source: cli.Source, connection: kubernetesConnection}
	ourKubectl     = provider{"alekc/kubectl", "2.99.0", (*cli.Workspace).OfferOwn, kubernetesConnection}
	ourHelm        = provider{"hashicorp/helm", "3.99.0", (*cli.Workspace).OfferOwn, helmConnection}
	peerKubernetes = provider{"hashicorp/kubernetes", "3.1.0", (*cli.Workspace).UsePeer, kubernetesConnection}
	peerKubectl    = provider{"alekc/kubectl", "2.1.3", (*cli.Workspace).UsePeer, kubernetesConnection}
	peerHelm       = provider{"hashicorp/helm", "3.1.2", (*cli.Workspace).UsePeer, helmConnection}
)

const (
	manifestBlock = `resource "kubernetes_manifest" "r%d" { manifest = yamldecode(file(%q)) }`
	kubectlBlock  = `resource "kubectl_manifest" "r%d" {
  yaml_body         = file(%q)
  server_side_apply = true
  wait_for_rollout  = false
}`
	releaseBlock = `resource "helm_release" "shop" {
  name      = "shop"
  namespace = %q
  chart     = "./chart"
  wait      = false
}`
)

var manifestContenders = []contender{
	{name: "manifest", provider: ourKubernetes, configure: resourcePerFile(manifestBlock)},
	{name: "compact", provider: ourKubernetes, settings: `object_shape = "compact"`, configure: resourcePerFile(manifestBlock)},
	{name: "bundle", provider: ourKubernetes, configure: writeBundle},
	{name: "our-kubectl", provider: ourKubectl, configure: resourcePerFile(kubectlBlock)},
	{name: "hashicorp", provider: peerKubernetes, configure: resourcePerFile(manifestBlock)},
	{name: "kubectl", provider: peerKubectl, configure: resourcePerFile(kubectlBlock)},
	{name: "cli", configure: resourcePerFile(`resource "terraform_data" "r%d" { input = yamldecode(file(%q)) }`)},
}

var typedContenders = []contender{
	{name: "typed", provider: ourKubernetes, configure: writeResources},
	{name: "hashicorp", provider: peerKubernetes, configure: writeResources},
}

var chartContenders = []contender{
	{name: "our-helm", provider: ourHelm, configure: writeRelease},
	{name: "helm", provider: peerHelm, configure: writeRelease},
}

// resourcePerFile writes each object to a file, and a resource for it. The block takes the resource's number and the file's path.
func resourcePerFile(block string) func(*cli.Workspace, string, []string) {
	return func(w *cli.Workspace, _ string, texts []string) {
		for i, text := range texts {
			file := w.Write(fmt.Sprint(i, ".yaml"), text)
			w.Write(fmt.Sprint(i, ".tf"), fmt.Sprintf(block, i, file)+"\n")
		}
	}
}

func writeBundle(w *cli.Workspace, _ string, texts []string) {
	file := w.Write("all.yaml", strings.Join(texts, "\n---\n"))
	w.Write("main.tf", fmt.Sprintf(`resource "kubernetes_bundle" "all" { yaml = file(%q) }`, file)+"\n")
}

// writeResources is for texts that are resources already.
func writeResources(w *cli.Workspace, _ string, texts []string) {
	w.Write("main.tf", strings.Join(texts, "\n")+"\n")
}

func writeRelease(w *cli.Workspace, namespace string, texts []string) {
	w.Write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	for i, text := range texts {
		w.Write(fmt.Sprintf("chart/templates/%d.yaml", i), text)
	}
	w.Write("main.tf", fmt.Sprintf(releaseBlock, namespace)+"\n")
}

// workspace returns an initialised root module that manages the objects.
func (c contender) workspace(b *testing.B, namespace string, texts []string) *cli.Workspace {
	w := cli.New(quiet{b}, "terraform")
	kubeconfig := testcluster.Shared(b).Kubeconfig
	if *latency > 0 {
		kubeconfig = distantKubeconfig(b, *latency)
		address := serveState(b, filepath.Join(w.Dir, stateFile))
		w.Write("backend.tf", fmt.Sprintf("terraform {\nbackend \"http\" { address = %q }\n}", address))
	}
	if c.provider.install != nil {
		c.provider.install(w, c.provider.source, c.provider.version)
	}
	w.Write("providers.tf", c.providerBlocks(kubeconfig))
	c.configure(w, namespace, texts)
	// The first command also runs init, which is not what is measured.
	result := w.Run("validate")
	require.Zero(b, result.ExitCode, result.Output)
	return w
}

func (c contender) providerBlocks(kubeconfig string) string {
	if c.provider.source == "" {
		return ""
	}
	return fmt.Sprintf("terraform {\nrequired_providers {\n%[1]s = { source = %[2]q }\n}\n}\nprovider %[1]q {\n%[3]s\n%[4]s\n}\n",
		path.Base(c.provider.source), c.provider.source, fmt.Sprintf(c.provider.connection, kubeconfig), c.settings)
}

// quiet drops the CLI's output, which a benchmark would print even when all is well.
type quiet struct{ testing.TB }

func (quiet) Logf(string, ...any) {}
