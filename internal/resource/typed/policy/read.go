package policy

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/overlay"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Imported returns the first state of a live policy.
func Imported(live map[string]any, settings session.Settings) State {
	metadata := Metadata.showFields(object.Record{}.Visible(live)["metadata"], nil)
	for name, ignored := range map[string][]*regexp.Regexp{"labels": settings.IgnoredLabels, "annotations": settings.IgnoredAnnotations} {
		metadata[name] = filterEntries(metadata[name], nil, func(key string) bool {
			return !kinds.IsClustersKey(key) && !slices.ContainsFunc(ignored, func(pattern *regexp.Regexp) bool { return pattern.MatchString(key) })
		})
	}
	hideCredentials(metadata, nil)
	state := Open(Arguments{ID: metadata["name"], Metadata: metadata, Spec: Spec.toArgument(live["spec"], nil)}, Private{})
	state.AdoptionID = object.AdoptionIDOf(live)
	return state
}

// Refresh returns the state as the cluster has it, or nil if the policy is gone.
func (s State) Refresh(ctx context.Context, c *session.Cluster) (*State, error) {
	seen, err := object.Refresh(ctx, c, object.Spec{}, s.Record)
	switch {
	case seen == nil:
		return nil, err
	case seen.Retired:
		return &s, nil
	}
	s.Record, s.RefreshSkipped = seen.Record, false
	s.Arguments, err = s.argumentsFromLive(seen.Live, seen.Schema)
	return &s, err
}

// argumentsFromLive returns the arguments that describe a live policy. Drift in a field that the overlay sets shows
// only in the overlay. Every field of spec is shown, because an added condition weakens a policy. Labels and
// annotations are shown only if the state has their keys, or if a killed run added them.
func (s State) argumentsFromLive(live map[string]any, schema *openapi.Schema) (Arguments, error) {
	applied, err := overlay.Parse(s.Private.Overlay)
	if err != nil {
		return Arguments{}, err
	}
	own := applied.Under(live, s.buildManifest(), schema)
	if !s.Record.Baseline.Recorded {
		own = withUnsentReasons(own, s.buildManifest())
	}
	metadata := Metadata.showFields(own["metadata"], s.Metadata)
	var unrecorded ownership.Fields
	if s.Record.UnrecordedWrite {
		unrecorded = ownership.Owned(live, ownership.Named(manager)).Field("metadata")
	}
	for _, name := range []string{"labels", "annotations"} {
		stored := payload.At(s.Metadata, name)
		metadata[name] = filterEntries(metadata[name], stored, func(key string) bool {
			return payload.At(stored, key) != nil || unrecorded.Field(name).Field(key).Any()
		})
	}
	hideCredentials(metadata, s.Metadata)
	// hashicorp/kubernetes stores these and never sends them.
	for _, name := range []string{"namespace", "generate_name"} {
		metadata[name] = payload.At(s.Metadata, name)
	}
	shown := Arguments{ID: s.ID, Metadata: metadata, Spec: Spec.toArgument(own["spec"], s.Spec), Overlay: s.Arguments.Overlay}
	drifted, err := applied.Drifted(live, s.Baseline, s.Removals, schema)
	switch {
	case drifted != "":
		shown.Overlay = drifted
	case s.Private.Overlay != "":
		shown.Overlay = s.Private.Overlay
	}
	return shown, err
}

// hideCredentials puts a placeholder for each credential among the labels and annotations, unless the stored metadata
// has that value already. A plan prints the state.
func hideCredentials(metadata map[string]any, stored any) {
	hidden := morph.WithoutCredentials(map[string]any{"metadata": metadata})
	for _, name := range []string{"labels", "annotations"} {
		entries := payload.Object(metadata[name])
		for key, value := range entries {
			if value != payload.At(stored, name, key) {
				entries[key] = payload.At(hidden, "metadata", name, key)
			}
		}
	}
}

var reasons = morph.KnownPath("spec.validations[*].reason")

// withUnsentReasons lets the state of hashicorp/kubernetes, which stores a validation's
// reason and never sends it, open with an empty plan. The first update sends the reasons.
func withUnsentReasons(live, stored map[string]any) map[string]any {
	for _, path := range reasons.Expand(stored) {
		if path.Get(live) == nil {
			live = payload.Object(path.Set(live, path.Get(stored)))
		}
	}
	return live
}

// filterEntries returns the wanted keys of a live map, plus the keys that are null in the stored map. An empty result
// is null if the stored map is null.
func filterEntries(live, stored any, wanted func(key string) bool) any {
	kept := map[string]any{}
	maps.Copy(kept, payload.Object(live))
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !wanted(key) })
	for key, value := range payload.Object(stored) {
		if value == nil {
			kept[key] = nil
		}
	}
	if len(kept) == 0 && stored == nil {
		return nil
	}
	return kept
}
