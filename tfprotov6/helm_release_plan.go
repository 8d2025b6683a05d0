package tfprotov6

import (
	"errors"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// plannedValues returns the state that a plan promises. Prior is nil for a create.
func (r releaseResource) plannedValues(prior, config attributes, a helmrelease.Arguments, plan helmrelease.Plan) (attributes, error) {
	planned := r.plannedArguments(prior, config).keep(prior, "id", "metadata")
	planned = planned.with(map[string]any{"status": string(helmrelease.Deployed), "pending": nil, "objects": plan.Objects})
	if prior == nil {
		planned = planned.with(map[string]any{"id": unknown})
	}
	planned = planned.with(map[string]any{"restarts": countRestarts(prior, plan.Restarts)})
	if mayRestart(prior, config) && (!payload.Known(plan.Objects) || !config.known("restart_on_config_change")) {
		planned = planned.withUnknown("restarts")
	}
	if plan.MayMakeRevision {
		planned = planned.with(map[string]any{"metadata": r.major.asMetadata(unknownMetadata(planned))})
	}

	switch isSet := config.get("version") != nil; {
	case isSet && config.known("version") && r.library.Satisfies(prior.text("version"), a.Version):
		planned = planned.keep(prior, "version")
	case isSet:
	case !plan.MayMakeRevision:
		planned = planned.keep(prior, "version")
	case plan.ChartVersion != "":
		planned = planned.with(map[string]any{"version": plan.ChartVersion})
	default:
		planned = planned.with(map[string]any{"version": unknown})
	}

	planned, err := r.keepNewlyHiddenInRelease(prior, planned, a)
	if r.session().Applying() {
		// The plan of an apply is not printed.
		err = nil
	}
	if prior != nil && prior.same(planned, "objects") {
		return planned.keep(prior, "manifest", "resources"), err
	}
	return planned.with(r.experimentalResults(planned.get("objects"))), err
}

// plannedArguments returns the configuration with its defaults. Where the state says the same in another way, it keeps the state's.
func (r releaseResource) plannedArguments(prior, config attributes) attributes {
	planned := withDefaults(config, helmDefaults()).with(map[string]any{"set_wo": nil})
	planned = planned.edit("set", withDefaultType(config.get("set")))
	if r.major == helm2 {
		planned = planned.edit("set_sensitive", withDefaultType(config.get("set_sensitive")))
	}
	for _, attribute := range r.declared.Block.Attributes {
		name := attribute.Name
		isUnset := attribute.Optional && attribute.Computed && planned.get(name) == nil
		// An emptied description and a keyring that is not used make no change in hashicorp/helm.
		isIgnored := name == "description" || name == "keyring" && planned.get("verify") == false
		if isUnset && (morph.IsZero(prior.get(name)) || isIgnored) {
			planned = planned.keep(prior, name)
		}
	}
	return planned
}

func withDefaultType(settings any) any {
	items, isList := settings.([]any)
	if !isList {
		return settings
	}
	items = slices.Clone(items)
	for i, item := range items {
		if fields := payload.Object(item); fields != nil && fields["type"] == nil {
			items[i] = payload.With(fields, "", "type")
		}
	}
	return items
}

// unknownMetadata knows only what names the release, so that a resource which reads that is not replaced by an upgrade.
func unknownMetadata(planned attributes) map[string]any {
	metadata := map[string]any{}
	for _, member := range metadataMembers() {
		metadata[member.Name] = unknown
	}
	metadata["name"], metadata["namespace"] = planned.get("name"), planned.get("namespace")
	return metadata
}

// keepNewlyHiddenInRelease leaves in place what the state shows of the values that the arguments begin to hide, since Terraform
// prints the old value of all that changes. The next refresh takes it out. The error says that the plan would print some all the same.
func (r releaseResource) keepNewlyHiddenInRelease(prior, planned attributes, a helmrelease.Arguments) (attributes, error) {
	if prior == nil || prior.same(planned, "set_sensitive", "sensitive_values") {
		return planned, nil
	}
	hidden := bundle.Hiding{Visibility: morph.Visibility{Values: helmrelease.ListedSecrets(r.library, a)}}
	texts := planned.get("objects")
	if fields := payload.Object(texts); fields != nil {
		texts = hidden.Conceal(fields)
	}
	kept, printed := hidden.Keep(prior.object("objects"), texts)
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(printed)) {
		faults = append(faults, hiding.RefuseToPrint(key, printed[key]))
	}

	stored, metadata := oneObject(prior.get("metadata")), payload.Object(oneObject(planned.get("metadata")))
	for _, name := range []string{"notes", "values"} {
		shown := map[string]any{name: payload.At(stored, name)}
		if hidden.Visibility.NamedMask(shown).Pick(shown) != nil {
			metadata = payload.With(metadata, shown[name], name)
		}
	}
	return planned.with(map[string]any{"objects": kept, "metadata": r.major.asMetadata(metadata)}), errors.Join(faults...)
}

func (releaseResource) mayReplace(stored, config attributes) bool {
	return namesHiddenValues(config, "set_sensitive", "sensitive_values") && stored.same(withDefaults(config, helmDefaults()), "name", "namespace")
}

func (r releaseResource) refuseToPrintState(stored, config attributes) error {
	// The plan reports a configuration that cannot be read.
	a, _ := r.major.argumentsIn(config)
	_, refusal := r.keepNewlyHiddenInRelease(stored, r.plannedArguments(stored, config).with(map[string]any{"objects": unknown}), a)
	return refusal
}

// asPlanned returns the planned values with their unknowns filled in. The next refresh corrects what has come out otherwise.
func asPlanned(planned attributes, results map[string]any) attributes {
	filled := map[string]any{}
	for name, actual := range results {
		if !planned.known(name) {
			filled[name], _ = morph.Conform(planned.get(name), actual)
		}
	}
	return planned.with(filled)
}
