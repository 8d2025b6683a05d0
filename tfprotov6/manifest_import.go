package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func (s *server) ImportResourceState(ctx context.Context, request *proto.ImportResourceStateRequest) (*proto.ImportResourceStateResponse, error) {
	response := &proto.ImportResourceStateResponse{}
	response.Diagnostics = s.run(ctx, func(ctx context.Context) error {
		if request.TypeName != manifestType {
			return problem.New("This type cannot be imported", "%s has nothing to import. Apply it; where it has `adopt`, "+
				"set that to take over existing objects.", request.TypeName)
		}
		ref, err := s.findImported(ctx, request)
		if err != nil {
			return err
		}
		state, err := closeManifest(attributes{}, manifest.Arriving(migrate.Source{Ref: ref}, s.session().Shape))
		if err != nil {
			return err
		}
		imported := &proto.ImportedResource{TypeName: manifestType}
		response.ImportedResources = []*proto.ImportedResource{imported}
		return state.encodeInto(manifestSchema, &imported.State, &imported.Private, &imported.Identity)
	})
	return response, nil
}

func (s *server) findImported(ctx context.Context, request *proto.ImportResourceStateRequest) (ref cluster.Ref, err error) {
	if request.ID == "" && request.Identity != nil {
		ref, err = decodeIdentity(request.Identity)
	} else {
		ref, err = migrate.ParseID(request.ID)
	}
	if err == nil {
		err = lifecycle.CheckName(lifecycle.WithName(nil, ref), "The object to import", "")
	}
	if err != nil {
		return ref, err
	}
	client, err := s.session().Provider()
	if errors.Is(err, cluster.ErrNotConfigured) {
		return ref, problem.New("Import needs the provider's connection", "%s cannot be imported, since an import does not see kube_config. "+
			"Configure the provider block, or set adopt = true on the resource instead.", ref)
	}
	if err != nil {
		return ref, err
	}
	handle, live, err := lifecycle.Get(ctx, client, ref)
	if err == nil && live == nil {
		err = problem.New("The object does not exist", "%s cannot be imported, because it does not exist. "+
			"Check the name, the namespace and the cluster, or apply the resource to create it.", handle.Ref)
	}
	return handle.Ref, err
}

// GenerateResourceConfig keeps the manifest, which an import has already cut down to what a person would write.
func (s *server) GenerateResourceConfig(ctx context.Context, request *proto.GenerateResourceConfigRequest) (*proto.GenerateResourceConfigResponse, error) {
	response := &proto.GenerateResourceConfigResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		state, err := decode(request.State, manifestSchema)
		if err == nil {
			response.Config, err = attributes{}.keep(state, "manifest").encode(manifestSchema)
		}
		return err
	})
	return response, nil
}

func (s *server) MoveResourceState(ctx context.Context, request *proto.MoveResourceStateRequest) (*proto.MoveResourceStateResponse, error) {
	response := &proto.MoveResourceStateResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		if request.TargetTypeName != manifestType || request.SourceState == nil {
			return problem.New("This move is not supported", "Only %s can be the target of a move from another type.", manifestType)
		}
		state, err := movedManifest(request, s.session().Shape)
		if err != nil {
			return err
		}
		return state.encodeInto(manifestSchema, &response.TargetState, &response.TargetPrivate, &response.TargetIdentity)
	})
	return response, nil
}

// movedManifest goes by the type's name alone, since OpenTofu shortens the provider's address.
func movedManifest(request *proto.MoveResourceStateRequest, shape morph.Shape) (instance, error) {
	if request.SourceTypeName != manifestType {
		source, err := migrate.FromState(request.SourceTypeName, request.SourceState.JSON)
		if err != nil {
			return instance{}, err
		}
		return closeManifest(attributes{}, manifest.Arriving(source, shape))
	}
	values, err := decodeStored(request.SourceState, manifestSchema)
	if err != nil {
		return instance{}, err
	}
	values = hideStored(request.SourceState, values, shape)
	state, err := openManifest(instance{values: values, private: request.SourcePrivate}, shape)
	if err != nil {
		return instance{}, err
	}
	return sealManifest(values, state.Private)
}
