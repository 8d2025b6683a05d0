package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// objectResource is a resource that stands for one named thing, and so can be imported and moved to.
type objectResource interface {
	resource
	// identitySchema is nil if the provider that is stood in for stores no identity.
	identitySchema() *proto.ResourceIdentitySchema
	imported(ctx context.Context, request *proto.ImportResourceStateRequest) (instance, error)
	// generated returns the configuration to write for an imported state.
	generated(state attributes) attributes
	moved(request *proto.MoveResourceStateRequest) (instance, error)
}

func (s *server) objectResource(name string) (objectResource, error) {
	if r, ok := s.resources[name].(objectResource); ok {
		return r, nil
	}
	return nil, problem.New("This type cannot be imported", "%s has nothing to import. Apply it; where it has `adopt`, "+
		"set that to take over existing objects.", name)
}

func (s *server) ImportResourceState(ctx context.Context, request *proto.ImportResourceStateRequest) (*proto.ImportResourceStateResponse, error) {
	response := &proto.ImportResourceStateResponse{}
	response.Diagnostics = s.run(ctx, func(ctx context.Context) error {
		r, err := s.objectResource(request.TypeName)
		if err != nil {
			return err
		}
		state, err := r.imported(ctx, request)
		if err != nil {
			return err
		}
		imported := &proto.ImportedResource{TypeName: request.TypeName}
		response.ImportedResources = []*proto.ImportedResource{imported}
		return state.encodeInto(r.schema(), &imported.State, &imported.Private, &imported.Identity)
	})
	return response, nil
}

// findImported returns the object's full name and the object, which must exist.
func findImported(ctx context.Context, c *session.Cluster, ref cluster.Ref) (cluster.Ref, map[string]any, error) {
	handle, live, err := object.Get(ctx, c, ref)
	if err == nil && live == nil {
		err = problem.New("The object does not exist", "%s cannot be imported, because it does not exist. "+
			"Check the name, the namespace and the cluster, or apply the resource to create it.", handle.Ref)
	}
	return handle.Ref, live, err
}

func (s *server) GenerateResourceConfig(ctx context.Context, request *proto.GenerateResourceConfigRequest) (*proto.GenerateResourceConfigResponse, error) {
	response := &proto.GenerateResourceConfigResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		r, err := s.objectResource(request.TypeName)
		if err != nil {
			return err
		}
		state, err := decode(request.State, r.schema())
		if err == nil {
			response.Config, err = r.generated(state).encode(r.schema())
		}
		return err
	})
	return response, nil
}

func (s *server) MoveResourceState(ctx context.Context, request *proto.MoveResourceStateRequest) (*proto.MoveResourceStateResponse, error) {
	response := &proto.MoveResourceStateResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		r, err := s.resource(request.TargetTypeName)
		if err != nil {
			return err
		}
		state, err := movedTo(r, request)
		if err != nil {
			return err
		}
		return state.encodeInto(r.schema(), &response.TargetState, &response.TargetPrivate, &response.TargetIdentity)
	})
	return response, nil
}

// movedTo returns the state of a resource that a moved block brings. Terraform also asks for a move within one type, if the provider's source address changes.
func movedTo(r resource, request *proto.MoveResourceStateRequest) (instance, error) {
	target, takesOtherTypes := r.(objectResource)
	switch {
	case request.SourceState != nil && takesOtherTypes:
		return target.moved(request)
	case request.SourceState != nil && request.SourceTypeName == request.TargetTypeName:
		values, err := decodeStored(request.SourceState, r.schema())
		return instance{values: values, private: request.SourcePrivate}, err
	}
	return instance{}, problem.New("This move is not supported", "Only %s can be the target of a move from another type.", manifestType)
}
