// Command terraform-provider-helm is the kubemorph/helm provider for Terraform and OpenTofu. It stands in for hashicorp/helm 2 and 3.
package main

import (
	"os"
	"path/filepath"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart/helmlib"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6/plugin"
)

const address = "kubemorph/helm"

// version is set by the linker.
var version = "dev"

func main() {
	plugin.Main(address, version, func() (func() proto.ProviderServer, error) {
		server := tfprotov6.NewHelm(session.NewHolder(version), helmlib.New(helmlib.DefaultLimits), majorVersionOf(os.Args[0]))
		return func() proto.ProviderServer { return server }, nil
	})
}

// majorVersionOf returns which hashicorp/helm to stand in for. The CLI starts a provider under a name that ends in the version which was asked for.
func majorVersionOf(program string) int {
	if strings.Contains(filepath.Base(program), "_v2.") {
		return 2
	}
	return 3
}
