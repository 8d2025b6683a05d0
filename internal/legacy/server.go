// Package legacy is the half of the provider that is built on the plugin SDK: the typed resources.
package legacy

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/provider"
)

// New returns the SDK half, in protocol 5. Its resources get shared as their meta value.
func New(shared *provider.Shared) tfprotov5.ProviderServer {
	sdk := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	sdk.SetMeta(shared)
	return server{schema.NewGRPCProviderServer(sdk)}
}

// server leaves the provider block to the other half. The SDK would take unknown settings for empty ones.
type server struct{ *schema.GRPCProviderServer }

func (s server) GetProviderSchema(ctx context.Context, request *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	response, err := s.GRPCProviderServer.GetProviderSchema(ctx, request)
	if err == nil {
		response.Provider, response.ProviderMeta = nil, nil
	}
	return response, err
}

func (server) PrepareProviderConfig(context.Context, *tfprotov5.PrepareProviderConfigRequest) (*tfprotov5.PrepareProviderConfigResponse, error) {
	return &tfprotov5.PrepareProviderConfigResponse{}, nil
}

func (server) ConfigureProvider(context.Context, *tfprotov5.ConfigureProviderRequest) (*tfprotov5.ConfigureProviderResponse, error) {
	return &tfprotov5.ConfigureProviderResponse{}, nil
}
