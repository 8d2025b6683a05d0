package tfprotov6

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

// This file keeps a bundle's hidden values out of its stored texts and of the run's waits.

var textAttributes = []string{"objects", "hooks"}

// keepNewlyHidden returns the values of a plan or an apply with what that begins to hide left as it is stored.
// The error says that a plan of those values would print some all the same.
func keepNewlyHidden(stored, values attributes, request change.Request) (attributes, error) {
	if stored.same(values, hidingArguments...) {
		return values, nil
	}
	hidden := bundle.Hiding{Content: request.Content, Visibility: request.Spec.Visibility(), AddsValues: addsSensitiveValues(stored, values)}
	var faults []error
	for _, name := range textAttributes {
		kept, printed := hidden.Keep(stored.object(name), values.get(name))
		values = values.with(map[string]any{name: kept})
		for _, key := range slices.Sorted(maps.Keys(printed)) {
			faults = append(faults, hiding.RefuseToPrint(key, printed[key]))
		}
	}
	if len(faults) == 0 && addsUnknownValue(stored, values) {
		// The plan's texts are unknown, so it prints every stored one.
		keys := slices.Concat(slices.Sorted(maps.Keys(stored.object("objects"))), slices.Sorted(maps.Keys(stored.object("hooks"))))
		return values, hiding.RefuseUnknownValue("the bundle", keys)
	}
	return values, errors.Join(faults...)
}

// mayReplace holds if the new bundle has at least half of the stored one's objects.
// While its own are not known, it may replace any bundle whose last apply did not finish.
func (r bundleResource) mayReplace(stored, config attributes) bool {
	if !namesHiddenValues(config, hidingArguments...) {
		return false
	}
	// The plan reports a text that cannot be read.
	content, _ := r.contentOf(config)
	if content.Unknown {
		return stored.get("pending") != nil
	}
	shared := 0
	for _, desired := range content.Objects {
		if stored.object("objects")[desired.Key] != nil {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(stored.object("objects"))
}

func (r bundleResource) refuseToPrintState(stored, config attributes) error {
	// The plan reports a configuration that cannot be read.
	_, request, _ := r.requestFor(instance{}, config)
	_, refusal := keepNewlyHidden(stored, config.with(map[string]any{"objects": unknown, "hooks": unknown}), request)
	return refusal
}

func (r bundleResource) conceal(values attributes, from stateOrigin) attributes {
	// The refresh reports a state that cannot be read.
	visibility, _ := visibilityIn(values)
	if from == thisRelease && visibility.IsDefault() {
		return values
	}
	content, _ := r.contentOf(values)
	for _, name := range textAttributes {
		if texts := values.object(name); texts != nil {
			values = values.edit(name, bundle.Hiding{Content: content, Visibility: visibility}.Conceal(texts))
		}
	}
	return values
}

func (r bundleResource) noteWriters(request change.Request) {
	for _, desired := range request.All() {
		r.noteWriter(request.SpecFor(desired), false)
	}
}

func warnOfUnmatchedInBundle(ctx context.Context, request change.Request) {
	var manifests []map[string]any
	for _, desired := range request.All() {
		manifests = append(manifests, desired.Manifest)
	}
	if len(manifests) > 0 && !request.Unknown {
		hiding.WarnOfUnmatched(ctx, "any object of the bundle", hiding.Unmatched(request.Spec.Sensitive, manifests...), nil)
	}
}
