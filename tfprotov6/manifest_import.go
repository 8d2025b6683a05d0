package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

const pendingTakeover = "its fields are still to be taken over from the earlier tool"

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
		state, err := arriving(migrate.Source{Ref: ref}).close()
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
	client, err := s.shared.Provider()
	if errors.Is(err, cluster.ErrNoAccess) {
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

// arriving returns the first state of an object that another tool has managed. The refresh that follows fills it in.
func arriving(source migrate.Source) manifestState {
	private := manifestPrivate{
		Record:     lifecycle.Record{Ref: source.Ref, Manager: source.Manager, Takeover: true},
		Unfinished: pendingTakeover, Stub: source.Manifest == nil,
	}
	name := lifecycle.WithName(nil, source.Ref)
	if private.Stub {
		source.Manifest = name
	}
	values := attributes{}.with(viewAttributes(morph.Show(name, nil, morph.Options{}, source.Manifest))).
		with(map[string]any{"manifest": source.Manifest, "pending": pendingTakeover})
	return manifestState{values, private}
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
		moved, err := movedManifest(request)
		if err != nil {
			return err
		}
		state, err := moved.close()
		if err != nil {
			return err
		}
		return state.encodeInto(manifestSchema, &response.TargetState, &response.TargetPrivate, &response.TargetIdentity)
	})
	return response, nil
}

// movedManifest goes by the type's name alone, since OpenTofu shortens the provider's address.
func movedManifest(request *proto.MoveResourceStateRequest) (manifestState, error) {
	if request.SourceTypeName != manifestType {
		source, err := migrate.FromState(request.SourceTypeName, request.SourceState.JSON)
		return arriving(source), err
	}
	values, err := decodeStored(request.SourceState, manifestSchema)
	if err != nil {
		return manifestState{}, err
	}
	return openManifest(instance{values: hideStored(values), private: request.SourcePrivate})
}
