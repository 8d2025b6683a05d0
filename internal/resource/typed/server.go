// Package typed is the half of the provider that is built on the plugin SDK: the typed resources.
//
// A kind declares its fields in package attr's terms, and the few things that it does its own way.
// One engine makes its resource and its data source from that. The declarations are in the files named kind_*.go.
package typed

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
)

var catalogue = []*kind{
	namespace, configMap, secret, serviceAccount, defaultServiceAccount,
	role, roleBinding, clusterRole, clusterRoleBinding,
	service, ingress, betaIngress, ingressClass, networkPolicy, endpoints, endpointSlice,
	storageClass, persistentVolumeClaim, persistentVolume, csiDriver,
	priorityClass, runtimeClass, resourceQuota, limitRange, podDisruptionBudget,
	deployment, statefulSet, daemonSet, replicationController, pod, job, cronJob, betaCronJob,
	autoscalerV1, autoscalerV2, autoscaler,
	mutatingWebhooks, validatingWebhooks, apiService,
}

// New returns the SDK half, in protocol 5. Its resources get sessions as their meta value.
func New(sessions *session.Holder) tfprotov5.ProviderServer {
	types := resourceTypes()
	sdk := newProvider(types)
	sdk.SetMeta(sessions)
	return server{schema.NewGRPCProviderServer(sdk), sdk, sessions, types}
}

const typePrefix = "kubernetes_"

func resourceTypes() map[string]*resourceType {
	types := map[string]*resourceType{}
	add := func(t *resourceType, names ...string) {
		for _, name := range names {
			types[typePrefix+name] = t
		}
	}
	for _, k := range catalogue {
		add(newResourceType(k.arguments, k.resource(), k), k.types...)
	}
	for _, p := range partials {
		add(newPartType(p.fields, p.resource()), p.name)
	}
	for _, s := range itemSetters {
		add(newPartType(s.fields, s.resource()), s.name)
	}
	for _, c := range credentialTypes {
		add(newResourceType(c.fields, c.resource(), nil), c.types...)
	}
	return types
}

func newProvider(types map[string]*resourceType) *schema.Provider {
	sdk := &schema.Provider{
		ResourcesMap:   map[string]*schema.Resource{},
		DataSourcesMap: map[string]*schema.Resource{"kubernetes_all_namespaces": allNamespaces(), "kubernetes_nodes": nodes()},
	}
	for name, t := range types {
		sdk.ResourcesMap[name] = t.resource
	}
	for _, k := range catalogue {
		if k.lookup == nil {
			continue
		}
		dataSource := k.dataSource()
		for _, name := range k.types {
			sdk.DataSourcesMap[typePrefix+name] = dataSource
		}
	}
	return sdk
}

// server leaves the provider block to the other half. The SDK would take unknown settings for empty ones.
type server struct {
	*schema.GRPCProviderServer
	sdk      *schema.Provider
	sessions *session.Holder
	types    map[string]*resourceType
}

// GetProviderSchema converts a schema once for all its names. The SDK's own would do so for each, in every run of the CLI.
func (s server) GetProviderSchema(ctx context.Context, _ *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	metadata, err := s.GetMetadata(ctx, &tfprotov5.GetMetadataRequest{})
	if err != nil {
		return nil, err
	}
	return &tfprotov5.GetProviderSchemaResponse{
		ServerCapabilities: metadata.ServerCapabilities,
		ResourceSchemas:    protocolSchemas(ctx, s.sdk.ResourcesMap),
		DataSourceSchemas:  protocolSchemas(ctx, s.sdk.DataSourcesMap),
	}, nil
}

func protocolSchemas(ctx context.Context, resources map[string]*schema.Resource) map[string]*tfprotov5.Schema {
	converted := map[*schema.Resource]*tfprotov5.Schema{}
	named := map[string]*tfprotov5.Schema{}
	var conversions sync.WaitGroup
	for name, resource := range resources {
		if converted[resource] == nil {
			result := &tfprotov5.Schema{}
			converted[resource] = result
			conversions.Go(func() { *result = *resource.ProtoSchema(ctx)() })
		}
		named[name] = converted[resource]
	}
	conversions.Wait()
	return named
}

// GetMetadata asks the mux to pass on the plan of a destroy.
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
