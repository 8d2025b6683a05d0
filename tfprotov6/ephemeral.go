package tfprotov6

import (
	"context"
	"fmt"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// An ephemeral resource is served as a data source is. None holds anything that would have to be renewed or closed.

func (s *server) ephemeral(name string) (dataSource, error) {
	if found, ok := s.ephemerals[name]; ok {
		return found, nil
	}
	return nil, fmt.Errorf("this provider has no ephemeral resource %q", name)
}

func (s *server) ValidateEphemeralResourceConfig(ctx context.Context, request *proto.ValidateEphemeralResourceConfigRequest) (*proto.ValidateEphemeralResourceConfigResponse, error) {
	source, err := s.ephemeral(request.TypeName)
	if err != nil {
		return nil, err
	}
	return &proto.ValidateEphemeralResourceConfigResponse{Diagnostics: s.validateSource(ctx, source, request.Config)}, nil
}

func (s *server) OpenEphemeralResource(ctx context.Context, request *proto.OpenEphemeralResourceRequest) (*proto.OpenEphemeralResourceResponse, error) {
	source, err := s.ephemeral(request.TypeName)
	if err != nil {
		return nil, err
	}
	response := &proto.OpenEphemeralResourceResponse{}
	response.Result, response.Diagnostics = s.readSource(ctx, source, request.Config)
	return response, nil
}

func (*server) RenewEphemeralResource(context.Context, *proto.RenewEphemeralResourceRequest) (*proto.RenewEphemeralResourceResponse, error) {
	return &proto.RenewEphemeralResourceResponse{}, nil
}

func (*server) CloseEphemeralResource(context.Context, *proto.CloseEphemeralResourceRequest) (*proto.CloseEphemeralResourceResponse, error) {
	return &proto.CloseEphemeralResourceResponse{}, nil
}
