// Package legacy is the half of the provider that is built on the plugin SDK: the typed resources.
//
// A kind declares its fields in package attr's terms, and the few things that it does its own way.
// One engine makes its resource and its data source from that. The declarations are in the files named kind_*.go.
package legacy

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
)

var catalogue = []*kind{
	namespace, configMap, secret, serviceAccount, defaultServiceAccount,
	role, roleBinding, clusterRole, clusterRoleBinding,
	service, ingress, ingressClass, networkPolicy,
	storageClass, persistentVolumeClaim, priorityClass, resourceQuota, limitRange, podDisruptionBudget,
}

// New returns the SDK half, in protocol 5. Its resources get sessions as their meta value.
func New(sessions *session.Holder) tfprotov5.ProviderServer {
	sdk := newProvider()
	sdk.SetMeta(sessions)
	return server{schema.NewGRPCProviderServer(sdk), sessions}
}

// kindOf returns the kind that a resource type stands for, or nil.
func kindOf(typeName string) *kind {
	if at := slices.IndexFunc(catalogue, func(k *kind) bool { return slices.Contains(k.typeNames(), typeName) }); at >= 0 {
		return catalogue[at]
	}
	return nil
}

func newProvider() *schema.Provider {
	sdk := &schema.Provider{
		ResourcesMap:   map[string]*schema.Resource{},
		DataSourcesMap: map[string]*schema.Resource{"kubernetes_all_namespaces": allNamespaces(), "kubernetes_nodes": nodes()},
	}
	for _, k := range catalogue {
		resource, dataSource := k.resource(), k.dataSource()
		for _, name := range k.typeNames() {
			sdk.ResourcesMap[name] = resource
			if dataSource != nil {
				sdk.DataSourcesMap[name] = dataSource
			}
		}
	}
	for _, p := range partials {
		sdk.ResourcesMap[p.typeName] = p.resource()
	}
	return sdk
}

// server leaves the provider block to the other half. The SDK would take unknown settings for empty ones.
type server struct {
	*schema.GRPCProviderServer
	sessions *session.Holder
}

func (s server) GetProviderSchema(ctx context.Context, request *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	response, err := s.GRPCProviderServer.GetProviderSchema(ctx, request)
	if err == nil {
		response.Provider, response.ProviderMeta = nil, nil
		response.ServerCapabilities.PlanDestroy = true
	}
	return response, err
}

// GetMetadata, like GetProviderSchema, asks the mux to pass on the plan of a destroy.
func (s server) GetMetadata(ctx context.Context, request *tfprotov5.GetMetadataRequest) (*tfprotov5.GetMetadataResponse, error) {
	response, err := s.GRPCProviderServer.GetMetadata(ctx, request)
	if err == nil {
		response.ServerCapabilities.PlanDestroy = true
	}
	return response, err
}

func (server) PrepareProviderConfig(context.Context, *tfprotov5.PrepareProviderConfigRequest) (*tfprotov5.PrepareProviderConfigResponse, error) {
	return &tfprotov5.PrepareProviderConfigResponse{}, nil
}

func (server) ConfigureProvider(context.Context, *tfprotov5.ConfigureProviderRequest) (*tfprotov5.ConfigureProviderResponse, error) {
	return &tfprotov5.ConfigureProviderResponse{}, nil
}

// MoveResourceState serves a moved block between the two names of a kind, which the SDK would refuse.
func (s server) MoveResourceState(ctx context.Context, request *tfprotov5.MoveResourceStateRequest) (*tfprotov5.MoveResourceStateResponse, error) {
	if k := kindOf(request.SourceTypeName); k == nil || k != kindOf(request.TargetTypeName) {
		return &tfprotov5.MoveResourceStateResponse{Diagnostics: []*tfprotov5.Diagnostic{{
			Severity: tfprotov5.DiagnosticSeverityError, Summary: "The resource cannot be moved",
			Detail: "A " + request.SourceTypeName + " cannot become a " + request.TargetTypeName + ". Use a removed block and an import block.",
		}}}, nil
	}
	upgraded, err := s.UpgradeResourceState(ctx, &tfprotov5.UpgradeResourceStateRequest{
		TypeName: request.TargetTypeName, Version: request.SourceSchemaVersion, RawState: request.SourceState,
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov5.MoveResourceStateResponse{
		TargetState: upgraded.UpgradedState, TargetPrivate: request.SourcePrivate, Diagnostics: upgraded.Diagnostics,
	}, nil
}
