package tfprotov6

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var (
	// kubectlNames are the results that the text alone decides, beside yaml_body_parsed.
	kubectlNames = []string{"api_version", "kind", "name", "namespace"}
	// kubectlResults are the results that come from the cluster.
	kubectlResults = []string{"id", "uid", "live_uid", "yaml_incluster", "live_manifest_incluster"}
)

func (r kubectlResource) plan(ctx context.Context, prior instance, config attributes) (plannedChange, error) {
	values := keepSameMeaning(prior.values, withKubectlDefaults(config))
	state, stateErr := openKubectl(prior)
	a, argumentsErr := kubectlArgumentsIn(values)
	if err := errors.Join(stateErr, argumentsErr); err != nil {
		return plannedChange{}, err
	}
	values, err := withTextResults(prior.values, values, state, a)
	if err != nil {
		return plannedChange{}, err
	}
	planned := plannedChange{values: values.with(map[string]any{"drift": "", "pending": nil}), private: prior.private}
	if prior.values == nil {
		planned.values = planned.values.withUnknown(kubectlResults...)
		plan, err := r.settings().PlanCreate(ctx, r.planner(config), a, noteIn(prior.private))
		return planned.following(plan), err
	}

	resends := resendsManifest(prior.values, values, state)
	planned.values = planned.values.keep(prior.values, kubectlResults...)
	if resends {
		planned.values = planned.values.withUnknown(changedByWrite(prior.values, planned.values, state)...)
	}
	var plan check.Plan
	plan, err = r.settings().PlanUpdate(ctx, r.planner(config), state, a, resends)
	if plan.MustReplace {
		planned.replace = firstChanged(prior.values, planned.values, slices.Concat(kubectlNames, []string{"yaml_body", "yaml_incluster"}))
	}
	if !resends && len(state.Exposed(a)) > 0 {
		// Terraform prints the old value of what changes. The next run's state upgrade takes it out, which prints nothing.
		planned.values = planned.values.keep(prior.values, "yaml_body_parsed")
	} else if !r.session().Applying() {
		err = errors.Join(err, r.refuseToPrintState(prior.values, values))
	}
	return planned.following(plan), err
}

// keepSameMeaning returns the configuration with the state's value wherever the two say the same. The peers store a zero or a null for
// an argument that is not set, and new timeouts only beside another change. An apply takes its own from the configuration, and a delete cannot.
func keepSameMeaning(prior, config attributes) attributes {
	if prior == nil {
		return config
	}
	for name := range config {
		if morph.IsZero(config.get(name)) && morph.IsZero(prior.get(name)) {
			config = config.keep(prior, name)
		}
	}
	if payload.Equal(config.object("timeouts")["delete"], prior.object("timeouts")["delete"]) && config.same(prior, "yaml_body") {
		return config.keep(prior, "timeouts")
	}
	return config
}

// withTextResults returns the values with the results that the text decides. While it is unknown, an update takes it to name the same object.
func withTextResults(prior, values attributes, state kubectl.State, a kubectl.Arguments) (attributes, error) {
	if a.IsUnknown {
		values = values.keep(prior, kubectlNames...).withUnknown("yaml_body_parsed")
		if prior == nil {
			return values.withUnknown(kubectlNames...), nil
		}
		if a.UpgradeAPIVersion {
			return values.withUnknown("api_version"), nil
		}
		return values, nil
	}
	ref, refErr := a.Ref()
	shown, shownErr := state.Show(a)
	values = values.with(map[string]any{"api_version": ref.APIVersion, "kind": ref.Kind, "name": ref.Name, "namespace": orNull(ref.Namespace), "yaml_body_parsed": shown})
	if prior != nil && prior.text("namespace") == ref.Namespace {
		values = values.keep(prior, "namespace")
	}
	if !values.known("sensitive_fields") {
		values = values.withUnknown("yaml_body_parsed")
	}
	return values, errors.Join(refErr, shownErr)
}

// resendsManifest reports whether an update writes to the object. The other arguments concern only the state.
func resendsManifest(prior, planned attributes, state kubectl.State) bool {
	return state.HasWork() ||
		!prior.same(planned, "yaml_body", "override_namespace", "server_side_apply", "field_manager", "ignore_fields", "wait_for", "wait_for_rollout")
}

// changedByWrite returns the results that are not known until the object has been written.
func changedByWrite(prior, planned attributes, state kubectl.State) []string {
	names := []string{"yaml_incluster", "live_manifest_incluster"}
	if !prior.same(planned, "api_version") {
		names = append(names, "id")
	}
	if state.MayGetNewUID() {
		names = append(names, "uid", "live_uid")
	}
	return names
}

// firstChanged returns the first attribute that differs, or else the last one.
func firstChanged(before, after attributes, names []string) string {
	at := slices.IndexFunc(names, func(name string) bool { return !before.same(after, name) })
	if at < 0 {
		at = len(names) - 1
	}
	return names[at]
}

func (kubectlResource) mayReplace(stored, config attributes) bool {
	if !namesHiddenValues(config, "sensitive_fields") {
		return false
	}
	// The plan reports a text that cannot be read.
	a, _ := kubectlArgumentsIn(config)
	ref, _ := a.Ref()
	return ref.Kind == stored.text("kind") && ref.Name == stored.text("name") && ref.Namespace == stored.text("namespace")
}

func (kubectlResource) refuseToPrintState(stored, config attributes) error {
	// The plan reports a state or a configuration that cannot be read.
	state, _ := openKubectl(instance{values: stored})
	a, _ := kubectlArgumentsIn(config)
	return hiding.RefuseToPrint(state.Private.Record.Ref.String(), state.Exposed(a))
}
