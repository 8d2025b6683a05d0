package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/wire"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// UpgradeResourceState needs no cluster. Most stored versions, hashicorp/kubernetes' too, lack at most some attributes.
func (s *server) UpgradeResourceState(ctx context.Context, request *proto.UpgradeResourceStateRequest) (*proto.UpgradeResourceStateResponse, error) {
	r, err := s.resource(request.TypeName)
	if err != nil {
		return nil, err
	}
	response := &proto.UpgradeResourceStateResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		values, err := decodeVersion(r, request.RawState, request.Version)
		if err != nil {
			return err
		}
		if c, hasHiddenValues := r.(concealer); hasHiddenValues && values != nil {
			values = c.conceal(values, originOf(request.RawState))
		}
		if _, isHider := r.(hider); isHider && values != nil {
			s.storedStates().add(request.TypeName, values)
		}
		response.UpgradedState, err = values.encode(r.schema())
		return err
	})
	return response, nil
}

// reshaped is a resource whose earlier schema versions have other types.
type reshaped interface {
	decodeVersion(stored *proto.RawState, version int64) (attributes, error)
}

func decodeVersion(r resource, stored *proto.RawState, version int64) (attributes, error) {
	if r, isReshaped := r.(reshaped); isReshaped {
		return r.decodeVersion(stored, version)
	}
	return decodeStored(stored, r.schema())
}

// concealer is a resource whose state may still show values that are hidden by now; see [morph.Exposure].
// Terraform upgrades a state before every use, and prints no difference that the upgrade makes.
type concealer interface {
	conceal(values attributes, from stateOrigin) attributes
}

// stateOrigin says who has written a state, and so what it hides.
type stateOrigin int

const (
	thisRelease stateOrigin = iota
	// earlierRelease showed credentials. It is also what a type that has no sensitive_values counts as.
	earlierRelease
	// otherProvider hid nothing.
	otherProvider
)

// originOf goes by the attributes that a state lists, even as null. The state must have been decoded before.
func originOf(stored *proto.RawState) stateOrigin {
	parts, _ := wire.SplitState(stored.JSON)
	switch {
	case parts["sensitive_values"] != nil:
		return thisRelease
	case parts["sensitive_object"] != nil || parts["objects"] != nil:
		return earlierRelease
	}
	return otherProvider
}

func (r manifestResource) conceal(values attributes, from stateOrigin) attributes {
	object, shape := values.object("object"), r.session().Shape
	if from == otherProvider {
		if shape == morph.Hashicorp || morph.NewMask(object, nil).Pick(object) == nil {
			return values
		}
		return values.with(viewAttributes(morph.Show(object, nil, morph.Options{Status: waits(values), Shape: shape}, nil)))
	}

	// The refresh reports a state that cannot be read.
	visibility, _ := visibilityIn(values)
	visibility, view := visibility.AsIn(values.get("manifest")), viewIn(values)
	hidesCredentials := shape != morph.Hashicorp && !r.session().ShapeUnknown
	switch {
	case from == earlierRelease && hidesCredentials:
		mask := visibility.Mask(object)
		if !mask.ExposureIn(object).IsEmpty() {
			return values.with(viewAttributes(morph.View{Object: view.Concealed(mask).Object, Hidden: mask.Pick(view.Whole())}))
		}
	case !visibility.IsDefault():
		// Only the private data tells the stored shape, and every shape hides what the user names.
		mask := visibility.NamedMask(object)
		if !mask.ExposureIn(object).IsEmpty() {
			return values.with(map[string]any{"object": view.Concealed(mask).Object})
		}
	}
	return values
}
