package tfprotov6

import (
	"context"
	"fmt"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// dataSource is a data source type, in terms of decoded values.
type dataSource interface {
	schema() *proto.Schema
	validate(config attributes) error
	// read returns the computed attributes.
	read(ctx context.Context, config attributes) (map[string]any, error)
}

func (s *server) dataSource(name string) (dataSource, error) {
	if found, ok := s.dataSources[name]; ok {
		return found, nil
	}
	return nil, fmt.Errorf("this provider has no data source %q", name)
}

func (s *server) ValidateDataResourceConfig(ctx context.Context, request *proto.ValidateDataResourceConfigRequest) (*proto.ValidateDataResourceConfigResponse, error) {
	source, err := s.dataSource(request.TypeName)
	if err != nil {
		return nil, err
	}
	return &proto.ValidateDataResourceConfigResponse{Diagnostics: s.validateSource(ctx, source, request.Config)}, nil
}

func (s *server) validateSource(ctx context.Context, source dataSource, encoded *proto.DynamicValue) []*proto.Diagnostic {
	return s.run(ctx, func(context.Context) error {
		config, err := decode(encoded, source.schema())
		if err != nil {
			return err
		}
		return source.validate(config)
	})
}

func (s *server) ReadDataSource(ctx context.Context, request *proto.ReadDataSourceRequest) (*proto.ReadDataSourceResponse, error) {
	source, err := s.dataSource(request.TypeName)
	if err != nil {
		return nil, err
	}
	response := &proto.ReadDataSourceResponse{}
	response.State, response.Diagnostics = s.readSource(ctx, source, request.Config)
	return response, nil
}

func (s *server) readSource(ctx context.Context, source dataSource, encoded *proto.DynamicValue) (state *proto.DynamicValue, diagnostics []*proto.Diagnostic) {
	diagnostics = s.run(ctx, func(ctx context.Context) error {
		config, err := decode(encoded, source.schema())
		if err != nil {
			return err
		}
		results, err := source.read(ctx, config)
		if err == nil {
			state, err = config.with(results).encode(source.schema())
		}
		return err
	})
	return state, diagnostics
}
