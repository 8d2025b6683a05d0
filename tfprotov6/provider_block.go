package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// providerBlock is a provider's own configuration, in terms of decoded values.
type providerBlock interface {
	schema() *proto.Schema
	validate(config attributes) error
	// configure begins a session.
	configure(config attributes) error
}

func (s *server) ValidateProviderConfig(ctx context.Context, request *proto.ValidateProviderConfigRequest) (*proto.ValidateProviderConfigResponse, error) {
	return &proto.ValidateProviderConfigResponse{PreparedConfig: request.Config, Diagnostics: s.withBlock(ctx, request.Config, s.block.validate)}, nil
}

func (s *server) ConfigureProvider(ctx context.Context, request *proto.ConfigureProviderRequest) (*proto.ConfigureProviderResponse, error) {
	return &proto.ConfigureProviderResponse{Diagnostics: s.withBlock(ctx, request.Config, s.block.configure)}, nil
}

func (s *server) withBlock(ctx context.Context, encoded *proto.DynamicValue, use func(attributes) error) []*proto.Diagnostic {
	return s.run(ctx, func(context.Context) error {
		config, err := decode(encoded, s.block.schema())
		if err != nil {
			return err
		}
		return use(config)
	})
}
