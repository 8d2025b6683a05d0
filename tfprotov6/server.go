// Package tfprotov6 holds the hand-written handlers of Terraform's plugin
// protocol 6. A handler decodes a request, calls down, and encodes the answer;
// errors become diagnostics in one place, diagnostics.go.
package tfprotov6

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/provider"
)

// server is the half of the provider that owns the provider block, the raw resources, the generic data sources and the functions.
type server struct {
	unsupported
	shared      *provider.Shared
	resources   map[string]resource
	dataSources map[string]dataSource

	stopped context.Context
	stop    context.CancelFunc
	// applying is set once this process has begun to apply, so that its plans are second plans.
	applying atomic.Bool
	// refreshed and managed hold the objects whose Read, and whose Read or update plan, this process served.
	refreshed, managed sync.Map
	// warned holds the warnings already given, since Terraform may plan one resource several times.
	warned sync.Map
}

// New returns the server. It configures shared, which the SDK half reads.
func New(shared *provider.Shared) proto.ProviderServer {
	s := &server{shared: shared}
	s.stopped, s.stop = context.WithCancel(context.Background())
	s.resources = map[string]resource{
		manifestType:        manifestResource{s},
		"kubernetes_bundle": bundleResource{s},
		"kubernetes_patch":  patchResource{s},
		"kubernetes_wait":   waitResource{s},
	}
	s.dataSources = map[string]dataSource{
		"kubernetes_resource":       objectSource{s},
		"kubernetes_resources":      listSource{s},
		"kubernetes_server_version": versionSource{s},
	}
	return s
}

var capabilities = &proto.ServerCapabilities{
	GetProviderSchemaOptional: true, MoveResourceState: true, PlanDestroy: true, GenerateResourceConfig: true,
}

func (s *server) GetMetadata(context.Context, *proto.GetMetadataRequest) (*proto.GetMetadataResponse, error) {
	response := &proto.GetMetadataResponse{ServerCapabilities: capabilities}
	for _, name := range slices.Sorted(maps.Keys(s.resources)) {
		response.Resources = append(response.Resources, proto.ResourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(s.dataSources)) {
		response.DataSources = append(response.DataSources, proto.DataSourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		response.Functions = append(response.Functions, proto.FunctionMetadata{Name: name})
	}
	return response, nil
}

func (s *server) GetProviderSchema(context.Context, *proto.GetProviderSchemaRequest) (*proto.GetProviderSchemaResponse, error) {
	response := &proto.GetProviderSchemaResponse{
		ServerCapabilities: capabilities,
		Provider:           providerSchema,
		ResourceSchemas:    map[string]*proto.Schema{},
		DataSourceSchemas:  map[string]*proto.Schema{},
		Functions:          functionDefinitions(),
	}
	for name, resource := range s.resources {
		response.ResourceSchemas[name] = resource.schema()
	}
	for name, source := range s.dataSources {
		response.DataSourceSchemas[name] = source.schema()
	}
	return response, nil
}

func (s *server) StopProvider(context.Context, *proto.StopProviderRequest) (*proto.StopProviderResponse, error) {
	s.stop()
	return &proto.StopProviderResponse{}, nil
}
