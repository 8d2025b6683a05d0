package tfprotov6

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// This file has the provider's object_shape, and what each phase does while that is unknown.

func objectShapeArgument() *declared {
	return optional("object_shape", tftypes.String, "The shape of `object` in `kubernetes_manifest`, `kubernetes_resource` and `kubernetes_resources`. "+
		"`\"compact\"` has only what is set, for a small state. `\"hashicorp\"` is as in hashicorp/kubernetes: it has nulls at every depth, "+
		"and hides only `sensitive_fields` and `sensitive_values`, so plans may print a Secret's data. Unset, each object lists its unset fields as null. A change of it updates no resource.")
}

func objectShape(config attributes) (morph.Shape, error) {
	text, isSet := config.get("object_shape").(string)
	if shape := morph.Shape(text); !isSet || shape == morph.Compact || shape == morph.Hashicorp {
		return shape, nil
	}
	return morph.Shallow, problem.New("Invalid object_shape", "object_shape is %q. Use %q or %q, or leave it out.",
		text, morph.Compact, morph.Hashicorp).At("object_shape")
}

// refreshedShape returns the shape that a refresh gives a state.
func (s *server) refreshedShape(state manifest.State) morph.Shape {
	if s.session().ShapeUnknown {
		return state.Shape
	}
	return s.session().Shape
}

// leavesShapeOpen reports whether neither the setting nor the prior state tells a plan which shape the apply will give.
func (s *server) leavesShapeOpen(prior instance) bool {
	if !s.session().ShapeUnknown {
		return false
	}
	// Unreadable private data has its error where the state is opened.
	_, isOurs, _ := decodePrivate[manifest.Private](prior.private)
	return prior.values == nil || !isOurs
}

// sourceShape returns the shape for a data source, whose result may not be unknown. A guess could hand a module null for a Secret's data.
func (s *server) sourceShape() (morph.Shape, error) {
	if s.session().ShapeUnknown {
		return morph.Shallow, problem.New("object_shape is not known yet", "This data source is read during the plan, and the provider's object_shape "+
			"is not known until apply. Give object_shape a value that the plan knows, or give the data source a depends_on for the resource that decides it.")
	}
	return s.session().Shape, nil
}
