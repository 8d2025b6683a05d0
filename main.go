// Command terraform-provider-kubernetes is the kubemorph/kubernetes provider for Terraform and OpenTofu.
package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6muxserver"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6/plugin"
)

const address = "kubemorph/kubernetes"

// version is set by the linker.
var version = "dev"

func main() {
	plugin.Main(address, version, func() (func() proto.ProviderServer, error) { return newServer(context.Background()) })
}

// newServer joins the two halves, which share one session.
func newServer(ctx context.Context) (func() proto.ProviderServer, error) {
	sessions := session.NewHolder(version)
	sdkHalf, err := tf5to6server.UpgradeServer(ctx, func() tfprotov5.ProviderServer { return typed.New(sessions) })
	if err != nil {
		return nil, err
	}
	mux, err := tf6muxserver.NewMuxServer(ctx,
		func() proto.ProviderServer { return tfprotov6.NewWithLists(sessions, typed.Lists()) },
		func() proto.ProviderServer { return sdkHalf },
	)
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer, nil
}
