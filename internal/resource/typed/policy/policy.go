// Package policy is the resource kubernetes_validating_admission_policy_v1. Its arguments are nested
// attributes, which the plugin SDK cannot declare, so it stands apart from the other typed resources.
package policy

import (
	"cmp"
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/overlay"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var unknown = payload.Unknown{}

// Ref names a policy.
func Ref(name string) cluster.Ref {
	return cluster.Ref{APIVersion: "admissionregistration.k8s.io/v1", Kind: "ValidatingAdmissionPolicy", Name: name}
}

// Arguments are the values of a configuration, plan or state, as trees. Any part of the first two may be unknown.
type Arguments struct{ ID, Metadata, Spec, Overlay any }

// Private is the resource's private data. It is stored, so its JSON form must not change.
type Private struct {
	Record object.Record `json:"record"`
	// Overlay is the one that was applied, since the stored one may show drift, and Baseline the server's answer to it.
	Overlay  string         `json:"overlay,omitempty"`
	Baseline morph.Baseline `json:"baseline,omitzero"`
	// Removals is what that answer had at the fields which the overlay removes.
	Removals morph.Baseline `json:"removals,omitzero"`
	// AdoptionID is the mark that the policy had when it was imported.
	AdoptionID string `json:"adoptionID,omitempty"`
	// RefreshSkipped says that the last refresh could not ask the cluster.
	RefreshSkipped bool `json:"refreshSkipped,omitempty"`
}

// State is a stored resource.
type State struct {
	Arguments
	Private
}

// Open returns the state for stored arguments. It rebuilds the private data if that is missing, as in a state of
// hashicorp/kubernetes, or belongs to another object, as can happen for a tainted resource.
func Open(stored Arguments, private Private) State {
	if ref := stored.Ref(); private.Record.Ref != ref {
		private = Private{Record: object.Record{Ref: ref, UID: payload.Text(stored.Metadata, "uid"), Manager: manager}, Overlay: payload.Text(stored.Overlay)}
	}
	return State{stored, private}
}

// Ref names the policy, as far as the arguments do.
func (a Arguments) Ref() cluster.Ref { return Ref(payload.Text(a.Metadata, "name")) }

func (a Arguments) isKnown() bool { return payload.Known([]any{a.Metadata, a.Spec, a.Overlay}) }

// Validate checks a configuration without a cluster.
func (a Arguments) Validate() error {
	_, err := overlay.Parse(payload.Text(a.Overlay))
	isNameless := morph.IsZero(payload.At(a.Metadata, "name")) && morph.IsZero(payload.At(a.Metadata, "generate_name"))
	if isNameless && a.Metadata != unknown {
		return errors.Join(err, problem.New("Missing name", "The ValidatingAdmissionPolicy has no name. Set name or generate_name in metadata.").At("metadata"))
	}
	return err
}

// buildManifest returns the object that the arguments other than the overlay stand for.
func (a Arguments) buildManifest() map[string]any {
	metadata := payload.Object(Metadata.toObjectValue(a.Metadata))
	for _, key := range []string{"generation", "resourceVersion", "uid"} {
		delete(metadata, key)
	}
	return object.WithName(map[string]any{"metadata": metadata, "spec": Spec.toObjectValue(a.Spec)}, a.Ref())
}

// PlanCreate returns the planned values of a new policy.
func (a Arguments) PlanCreate() Arguments {
	return a.withComputedValues(unknown, map[string]any{"name": unknown, "uid": unknown, "generation": unknown, "resource_version": unknown})
}

// PlanUpdate returns the planned values of a policy that exists, and whether it must be replaced.
// A configuration that spells the same policy otherwise, as one written for an import may, plans no change.
func (s State) PlanUpdate(config Arguments) (planned Arguments, replace bool) {
	if s.isRenamedBy(config) {
		return config.PlanCreate(), true
	}
	sameSpec := payload.Known(config.Spec) && Spec.isEquivalent(s.Spec, config.Spec) && payload.Equal(s.Arguments.Overlay, config.Overlay)
	if sameSpec && s.hasMetadataOf(config) && !s.RefreshSkipped && !s.Record.Recreated {
		return s.Arguments, false
	}
	results := payload.With(payload.Object(s.Metadata), unknown, "resource_version")
	if !sameSpec {
		results["generation"] = unknown
	}
	return config.withComputedValues(s.ID, results), false
}

func (s State) isRenamedBy(config Arguments) bool {
	switch name := payload.At(config.Metadata, "name"); {
	case config.Metadata == unknown:
		return true
	case name != nil:
		return name != s.Record.Ref.Name
	}
	return payload.At(config.Metadata, "generate_name") != payload.At(s.Metadata, "generate_name")
}

func (s State) hasMetadataOf(config Arguments) bool {
	same := func(name string) bool {
		before, after := payload.At(s.Metadata, name), payload.At(config.Metadata, name)
		bothBlank := morph.IsZero(before) && morph.IsZero(after)
		return bothBlank || payload.Equal(before, after)
	}
	return same("labels") && same("annotations") && same("generate_name")
}

// withComputedValues returns the arguments with those values for the computed ones that are not configured.
func (a Arguments) withComputedValues(id any, metadata map[string]any) Arguments {
	a.ID = cmp.Or(a.ID, id)
	for _, field := range Metadata.Fields {
		if configured, isKnown := a.Metadata.(map[string]any); isKnown && field.Computed && configured[field.Name] == nil {
			a.Metadata = payload.With(configured, metadata[field.Name], field.Name)
		}
	}
	return a
}

// withUnknownsFrom returns planned values with the unknown ones taken from the object.
func (a Arguments) withUnknownsFrom(ref cluster.Ref, live map[string]any) Arguments {
	results := payload.With(Metadata.showFields(live["metadata"], nil), ref.Name, "name")
	for name, value := range payload.Object(a.Metadata) {
		if value == unknown {
			a.Metadata = payload.With(payload.Object(a.Metadata), results[name], name)
		}
	}
	if a.ID == unknown {
		a.ID = ref.Name
	}
	return a
}

// ParseID reads the id of an import.
func ParseID(id string) (cluster.Ref, error) {
	if id == "" || strings.Contains(id, "/") {
		return cluster.Ref{}, problem.New("Invalid id", "%q is not the id of a ValidatingAdmissionPolicy. Write just its name.", id)
	}
	return Ref(id), nil
}
