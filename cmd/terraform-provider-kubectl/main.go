// Command terraform-provider-kubectl is the kubemorph/kubectl provider for Terraform and OpenTofu.
// It stands in for alekc/kubectl and gavinbunney/kubectl.
package main

import (
	"os"
	"path/filepath"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/template"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6/plugin"
)

const address = "kubemorph/kubectl"

// version is set by the linker.
var version = "dev"

func main() {
	plugin.Main(address, version, func() (func() proto.ProviderServer, error) {
		server := tfprotov6.NewKubectl(session.NewHolder(version), majorVersionOf(os.Args[0]), template.Render)
		return func() proto.ProviderServer { return server }, nil
	})
}

// majorVersionOf returns which provider to stand in for. The CLI starts a provider under a name that ends in the version which was asked for.
func majorVersionOf(program string) kubectl.Major {
	switch name := filepath.Base(program); {
	case strings.Contains(name, "_v1."):
		return kubectl.Gavinbunney
	case strings.Contains(name, "_v3."):
		return kubectl.Alekc3
	}
	return kubectl.Alekc2
}
