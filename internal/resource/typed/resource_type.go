package typed

import (
	"context"
	"sync"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// resourceType is what the server needs of a resource for the calls that it answers itself.
type resourceType struct {
	fields    func() attr.Fields
	resource  *schema.Resource
	valueType func() cty.Type
	// kind is nil for a resource that does not stand for a whole object.
	kind *kind
	// setsPart says that the resource sets a part of an object that something else owns.
	setsPart bool
}

func newResourceType(fields func() attr.Fields, resource *schema.Resource, k *kind) *resourceType {
	return &resourceType{
		fields: sync.OnceValue(fields), resource: resource, kind: k,
		valueType: sync.OnceValue(func() cty.Type { return resource.CoreConfigSchema().ImpliedType() }),
	}
}

func newPartType(fields func() attr.Fields, resource *schema.Resource) *resourceType {
	t := newResourceType(fields, resource, nil)
	t.setsPart = true
	return t
}

func (t *resourceType) decode(encoded *tfprotov5.DynamicValue) (map[string]any, error) {
	if encoded == nil {
		return nil, nil
	}
	value, err := msgpack.Unmarshal(encoded.MsgPack, t.valueType())
	if err != nil {
		return nil, err
	}
	return attr.Arguments(value), nil
}

func (t *resourceType) encode(arguments map[string]any) (*tfprotov5.DynamicValue, error) {
	encoded, err := msgpack.Marshal(attr.Encode(arguments, t.valueType()), t.valueType())
	return &tfprotov5.DynamicValue{MsgPack: encoded}, err
}

// GenerateResourceConfig writes what a person would. The SDK's own does not see a schema that is built on demand.
func (s server) GenerateResourceConfig(ctx context.Context, request *tfprotov5.GenerateResourceConfigRequest) (*tfprotov5.GenerateResourceConfigResponse, error) {
	t := s.types[request.TypeName]
	if t == nil {
		return s.GRPCProviderServer.GenerateResourceConfig(ctx, request)
	}
	response := &tfprotov5.GenerateResourceConfigResponse{}
	response.Diagnostics = protocolDiagnostics(diagnose(ctx, func(context.Context) error {
		state, err := t.decode(request.State)
		if err == nil {
			response.Config, err = t.encode(t.fields().Configuration(state))
		}
		return err
	}))
	return response, nil
}

// MoveResourceState serves a moved block between two names for one kind of object, which the SDK would refuse.
// Where their arguments differ, the refresh that follows fills in the new ones.
func (s server) MoveResourceState(ctx context.Context, request *tfprotov5.MoveResourceStateRequest) (*tfprotov5.MoveResourceStateResponse, error) {
	response := &tfprotov5.MoveResourceStateResponse{TargetPrivate: request.SourcePrivate}
	response.Diagnostics = protocolDiagnostics(diagnose(ctx, func(context.Context) error {
		from, to := s.types[request.SourceTypeName], s.types[request.TargetTypeName]
		if !from.canBecome(to) {
			return problem.New("The resource cannot be moved", "A %s cannot become a %s. Use a removed block and an import block.",
				request.SourceTypeName, request.TargetTypeName)
		}
		state, err := payload.Parse(request.SourceState.JSON)
		if err == nil {
			response.TargetState, err = to.encode(to.fields().Upgrade(payload.Object(state)))
		}
		return err
	}))
	return response, nil
}

func (t *resourceType) canBecome(other *resourceType) bool {
	switch {
	case t == nil || other == nil:
		return false
	case t.kind == nil || other.kind == nil:
		return t == other
	}
	return t.kind.groupKind() == other.kind.groupKind()
}
