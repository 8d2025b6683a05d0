package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

// Source is this provider's source address.
const Source = "kubemorph/kubernetes"

const (
	ownVersion        = "0.0.1"
	providersTemplate = `terraform {
  required_providers {
    kubernetes = { source = %q }
  }
}

provider "kubernetes" {
  config_path = %q
}
`
)

var (
	// defaultHosts are what each CLI puts before a short source address. Neither is contacted.
	defaultHosts = []string{"registry.terraform.io", "registry.opentofu.org"}

	ownProvider = buildOnce(tools.OwnProvider)
	// furtherProviders are this checkout's others, by type.
	furtherProviders = map[string]func() (string, error){"helm": buildProgramOnce("terraform-provider-helm"), "kubectl": buildProgramOnce("terraform-provider-kubectl")}
	// buildFolder is held until the process ends, which is what removes it.
	buildFolder = sync.OnceValues(func() (*tether.Group, error) { return tether.New("provider") })
)

func buildOnce(build func(ctx context.Context, dir string) (string, error)) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		folder, err := buildFolder()
		if err != nil {
			return "", err
		}
		return build(context.Background(), folder.Dir)
	})
}

func buildProgramOnce(name string) func() (string, error) {
	return buildOnce(func(ctx context.Context, dir string) (string, error) { return tools.OwnProgram(ctx, name, dir) })
}

// OfferOwn makes this checkout's Helm or kubectl provider installable under a source address, at this version alone.
func (w *Workspace) OfferOwn(source, version string) {
	w.t.Helper()
	binary, err := furtherProviders[path.Base(source)]()
	require.NoError(w.t, err)
	// The provider takes its major version from the name that it is started under.
	named := w.private("terraform-provider-" + path.Base(source) + "_v" + version)
	require.NoError(w.t, os.RemoveAll(named))
	require.NoError(w.t, os.Symlink(binary, named))
	w.mirror(source, version, named)
}

// UseProvider rewrites providers.tf so that "kubernetes" is the given source, on the shared cluster.
func (w *Workspace) UseProvider(source string) {
	w.t.Helper()
	w.Write("providers.tf", fmt.Sprintf(providersTemplate, source, testcluster.Shared(w.t).Kubeconfig))
}

// UsePeer makes hashicorp/kubernetes or alekc/kubectl installable, at this version
// alone. The configuration must still ask for it: see UseProvider.
func (w *Workspace) UsePeer(source, version string) {
	w.t.Helper()
	binary, err := tools.Provider("terraform-provider-"+path.Base(source), version)
	require.NoError(w.t, err)
	w.mirror(source, version, binary)
}

// mirror offers a launcher in place of the binary: the CLI hashes a provider's
// package on every command, and the real one is tens of megabytes.
func (w *Workspace) mirror(source, version, binary string) {
	w.t.Helper()
	launcher := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", strings.ReplaceAll(binary, "'", `'\''`))
	name := fmt.Sprintf("terraform-provider-%s_v%s", path.Base(source), version)
	for _, host := range defaultHosts {
		versions := filepath.Join(w.private("mirror"), host, source)
		require.NoError(w.t, os.RemoveAll(versions))
		w.writeFile(filepath.Join(versions, version, runtime.GOOS+"_"+runtime.GOARCH, name), launcher, 0o755)
	}
	w.initialised = false
}

// writeCLIConfig makes the mirror the only source of providers, which keeps init off the network.
func (w *Workspace) writeCLIConfig() string {
	file := w.private("cli.tfrc")
	w.writeFile(file, fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", w.private("mirror")), 0o644)
	return file
}
