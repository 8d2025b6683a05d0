package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/wire"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// UpgradeResourceState needs no cluster. Every stored version so far, hashicorp/kubernetes' too, lacks at most some attributes.
func (s *server) UpgradeResourceState(ctx context.Context, request *proto.UpgradeResourceStateRequest) (*proto.UpgradeResourceStateResponse, error) {
	r, err := s.resource(request.TypeName)
	if err != nil {
		return nil, err
	}
	response := &proto.UpgradeResourceStateResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		values, err := decodeStored(request.RawState, r.schema())
		if err != nil {
			return err
		}
		if request.TypeName == manifestType {
			values = hideStored(request.RawState, values, s.session().Shape)
		}
		response.UpgradedState, err = values.encode(r.schema())
		return err
	})
	return response, nil
}

// hideStored moves the hidden values out of an `object` that hashicorp/kubernetes wrote, so that not even a plan without a refresh prints them.
func hideStored(stored *proto.RawState, values attributes, shape morph.Shape) attributes {
	object := values.object("object")
	if shape == morph.Hashicorp || morph.NewMask(object, nil).Pick(object) == nil {
		return values
	}
	// A state of ours stays in the shape that its private data names. This one has been decoded before.
	if parts, _ := wire.SplitState(stored.JSON); parts["sensitive_object"] != nil {
		return values
	}
	return values.with(viewAttributes(morph.Show(object, nil, morph.Options{Status: waits(values), Shape: shape}, nil)))
}
