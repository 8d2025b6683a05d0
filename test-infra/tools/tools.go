// Package tools finds the programs that the tests run: on PATH where a recent
// enough one is there, else in the checkout's .tools folder, which it fills
// from conda-forge on demand.
//
// KUBERNETES_VERSION, ETCD_VERSION, TERRAFORM_VERSION, TOFU_VERSION, HELM_VERSION, ACTIONLINT_VERSION and
// GOLANGCI_LINT_VERSION each choose a conda-forge version, and then PATH is
// not searched.
package tools

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

type program struct {
	condaPackage string
	pinned       string
	variable     string
	versionArgs  string
}

const pinnedKubernetes = "1.34.3"

var programs = map[string]program{
	"etcd":                    {"etcd", "3.4.16", "ETCD_VERSION", "--version"},
	"kube-apiserver":          {"kubernetes-server", pinnedKubernetes, "KUBERNETES_VERSION", "--version"},
	"kube-controller-manager": {"kubernetes-server", pinnedKubernetes, "KUBERNETES_VERSION", "--version"},
	"kubectl":                 {"kubernetes-client", pinnedKubernetes, "KUBERNETES_VERSION", "version --client"},
	"terraform":               {"terraform", "1.15.5", "TERRAFORM_VERSION", "version"},
	"tofu":                    {"opentofu", "1.11.5", "TOFU_VERSION", "version"},
	"helm":                    {"kubernetes-helm", "4.2.0", "HELM_VERSION", "version --short"},
	"golangci-lint":           {"golangci-lint", "2.12.2", "GOLANGCI_LINT_VERSION", "version"},
	"actionlint":              {"actionlint", "1.7.12", "ACTIONLINT_VERSION", "-version"},
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Names lists the programs that Path knows.
func Names() []string {
	return slices.Sorted(maps.Keys(programs))
}

// Path returns the named program, installing it if need be. One on PATH is
// passed over when it is from an older minor release than the pinned one,
// since the tests use features of that release.
func Path(name string) (string, error) {
	p, known := programs[name]
	if !known {
		return "", fmt.Errorf("%q is not one of %s", name, strings.Join(Names(), ", "))
	}
	if path, found := p.onPath(name); found {
		return path, nil
	}
	prefix, err := install(p.condaPackage, p.wanted())
	if err != nil {
		return "", fmt.Errorf("%s %s is needed, on PATH or from conda-forge: %w", name, p.wanted(), err)
	}
	return filepath.Join(prefix, "bin", name), nil
}

// Version returns the version that the program found by Path reports.
func Version(name string) (*version.Version, error) {
	path, err := Path(name)
	if err != nil {
		return nil, err
	}
	return programs[name].reported(path)
}

// KubernetesVersion returns KUBERNETES_VERSION, else the pinned version. It installs nothing.
func KubernetesVersion() string {
	return programs["kube-apiserver"].wanted()
}

func (p program) wanted() string {
	return strings.TrimPrefix(cmp.Or(os.Getenv(p.variable), p.pinned), "v")
}

func (p program) onPath(name string) (string, bool) {
	path, err := exec.LookPath(name)
	if err != nil || os.Getenv(p.variable) != "" {
		return "", false
	}
	found, err := p.reported(path)
	return path, err == nil && found.AtLeast(version.MustParseGeneric(p.pinned).WithPatch(0))
}

func (p program) reported(path string) (*version.Version, error) {
	cmd := exec.Command(path, strings.Fields(p.versionArgs)...)
	// etcd would read ETCD_VERSION as a flag, and terraform would look for updates.
	// A kubectl dispatcher would ask the user's own cluster which release to run.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "CHECKPOINT_DISABLE=1", "KUBECONFIG=" + os.DevNull,
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", path, p.versionArgs, err)
	}
	return version.ParseGeneric(versionPattern.FindString(string(output)))
}
