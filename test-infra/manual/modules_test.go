package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const (
	// exampleNamespace is the namespace that the guides assume.
	exampleNamespace  = "shop"
	exampleKubeconfig = "~/.kube/config"

	requiredProviders = `terraform {
  required_providers {
    kubernetes = { source = "kubemorph/kubernetes" }
    helm       = { source = "kubemorph/helm" }
    kubectl    = { source = "kubemorph/kubectl" }
  }
}
`
	providerBlocks = `
provider "kubernetes" { config_path = %[1]q }
provider "helm" { kubernetes = { config_path = %[1]q } }
provider "kubectl" { config_path = %[1]q }
`
)

var variableReference = regexp.MustCompile(`\bvar\.(\w+)`)

// fixtureFolders has the folders whose files the examples read, each with its place in an example's module.
var fixtureFolders = map[string]string{
	"testdata":                                  ".",
	repository + "/examples/chart/shop":         "chart",
	repository + "/examples/kustomize/base":     "base",
	repository + "/examples/kustomize/overlays": "overlays",
}

// newWorkspace returns a root module that has all three providers, on the shared cluster.
func newWorkspace(t *testing.T, program string) *cli.Workspace {
	t.Helper()
	w := cli.NewEmpty(t, program)
	w.OfferOwn("kubemorph/helm", "0.0.1")
	w.OfferOwn("kubemorph/kubectl", "0.0.1")
	w.Write("providers.tf", requiredProviders+fmt.Sprintf(providerBlocks, testcluster.Shared(t).Kubeconfig))
	return w
}

// newNamespace returns a namespace in which pods become ready, and the example chart's migration succeeds.
func newNamespace(t *testing.T) string {
	t.Helper()
	cluster := testcluster.Shared(t)
	namespace := cluster.Namespace(t)
	kubelet.Run(t, cluster, namespace).SetImage("busybox", kubelet.Image{Exits: true})
	return namespace
}

// writeFixtures copies the files that examples read into a module's folder.
func writeFixtures(t *testing.T, w *cli.Workspace, folder, namespace string) {
	t.Helper()
	for source, place := range fixtureFolders {
		require.NoError(t, fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				w.Write(path.Join(folder, place, name), strings.ReplaceAll(readFile(t, source, name), exampleNamespace, namespace))
			}
			return err
		}))
	}
}

// writeModule writes examples as a child module, with all that the guides leave out, and calls it from the root.
// Each of the module's variables gets the root's sensitive variable "input", which validate takes for unknown.
func writeModule(t *testing.T, w *cli.Workspace, name, examples, namespace string) {
	t.Helper()
	text := strings.NewReplacer(exampleNamespace, namespace, exampleKubeconfig, testcluster.Shared(t).Kubeconfig).Replace(examples)
	if !strings.Contains(text, "required_providers") {
		text += requiredProviders
	}
	if strings.Contains(text, "module.cluster.") {
		text += `module "cluster" { source = "./cluster" }` + "\n"
	}
	arguments := []string{fmt.Sprintf("source = %q", "./"+name)}
	declarations := []string{text}
	for _, variable := range listVariables(examples) {
		declarations = append(declarations, fmt.Sprintf("variable %q { type = string }", variable))
		arguments = append(arguments, variable+" = var.input")
	}
	writeFixtures(t, w, name, namespace)
	w.Write(path.Join(name, "main.tf"), strings.Join(declarations, "\n"))
	w.Write(name+".tf", fmt.Sprintf("module %q {\n%s\n}\n", name, strings.Join(arguments, "\n")))
	w.Write("input.tf", "variable \"input\" {\ndefault = \"some-secret\"\nsensitive = true\n}\n")
}

func listVariables(text string) []string {
	var names []string
	for _, reference := range variableReference.FindAllStringSubmatch(text, -1) {
		names = append(names, reference[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}
