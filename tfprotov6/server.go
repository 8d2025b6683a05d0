// Package tfprotov6 holds the hand-written handlers of Terraform's plugin
// protocol 6. A handler decodes a request, calls down, and encodes the answer;
// errors become diagnostics in one place, diagnostics.go.
package tfprotov6

import (
	"context"
	"maps"
	"slices"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/cleanup"
)

// server serves one provider's types. In the Kubernetes provider it is the half that owns the provider block,
// the raw resources, the generic data sources, the ephemeral and list resources and the functions.
type server struct {
	sessions    *session.Holder
	block       providerBlock
	functions   map[string]function
	resources   map[string]resource
	dataSources map[string]dataSource
	ephemerals  map[string]dataSource
	lists       map[string]listResource
	// standsInForSDK says that the resources plan defaults for arguments that are merely optional, as the plugin SDK does.
	standsInForSDK bool
}

// New returns the server. It begins the sessions, which the SDK half shares.
func New(sessions *session.Holder) proto.ProviderServer { return NewWithLists(sessions, nil) }

// NewWithLists is New for a server that also answers the queries for those types of the SDK half.
func NewWithLists(sessions *session.Holder, typed map[string]query.Type) proto.ProviderServer {
	s := &server{sessions: sessions, block: kubernetesBlock{sessions}, functions: functions}
	s.resources = map[string]resource{
		manifestType:         manifestResource{s},
		policyType:           policyResource{s},
		bundleType:           bundleResource{s, new(bundle.Parser)},
		cleanup.ResourceType: cleanupResource{s},
		"kubernetes_patch":   patchResource{s},
		"kubernetes_wait":    waitResource{s},
	}
	s.dataSources = map[string]dataSource{
		"kubernetes_kustomization":  kustomizationSource{},
		"kubernetes_resource":       objectSource{s},
		"kubernetes_resources":      listSource{s},
		"kubernetes_server_version": versionSource{s},
	}
	s.ephemerals = map[string]dataSource{
		"kubernetes_certificate_signing_request_v1": certificateSource{s},
		"kubernetes_resource":                       ephemeralSource{objectSource{s}},
		"kubernetes_token_request_v1":               tokenSource{s},
	}
	s.lists = map[string]listResource{manifestType: manifestResource{s}, policyType: policyResource{s}}
	for name, t := range typed {
		s.lists[name] = typedList{s, t}
	}
	return s
}

func (s *server) session() *session.Session { return s.sessions.Current() }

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
	for _, name := range slices.Sorted(maps.Keys(s.ephemerals)) {
		response.EphemeralResources = append(response.EphemeralResources, proto.EphemeralResourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(s.lists)) {
		response.ListResources = append(response.ListResources, proto.ListResourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		response.Functions = append(response.Functions, proto.FunctionMetadata{Name: name})
	}
	return response, nil
}

func (s *server) GetProviderSchema(context.Context, *proto.GetProviderSchemaRequest) (*proto.GetProviderSchemaResponse, error) {
	response := &proto.GetProviderSchemaResponse{
		ServerCapabilities:       capabilities,
		Provider:                 s.block.schema(),
		ResourceSchemas:          map[string]*proto.Schema{},
		DataSourceSchemas:        map[string]*proto.Schema{},
		EphemeralResourceSchemas: map[string]*proto.Schema{},
		ListResourceSchemas:      map[string]*proto.Schema{},
		Functions:                s.functionDefinitions(),
	}
	for name, resource := range s.resources {
		response.ResourceSchemas[name] = resource.schema()
	}
	for name, resource := range s.lists {
		response.ListResourceSchemas[name] = resource.listSchema()
	}
	for name, source := range s.ephemerals {
		response.EphemeralResourceSchemas[name] = source.schema()
	}
	for name, source := range s.dataSources {
		response.DataSourceSchemas[name] = source.schema()
	}
	return response, nil
}

func (s *server) StopProvider(context.Context, *proto.StopProviderRequest) (*proto.StopProviderResponse, error) {
	s.session().Stop()
	return &proto.StopProviderResponse{}, nil
}
