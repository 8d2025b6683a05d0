package typed

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A plan prints the state's arguments, so a hidden value that has drifted is stored as a placeholder.
// Under ignore_changes the placeholder comes back as the planned value, and a write then takes the live value in its place.

// maskHiddenDrift returns the live object with a placeholder for each hidden value that the known tree does not have.
func maskHiddenDrift(live, known map[string]any) map[string]any {
	live = payload.Object(payload.NFC(live))
	isKnown := map[string]bool{"": true}
	for _, text := range textsIn(known) {
		isKnown[text] = true
	}
	return payload.Object(morph.NewMask(live, nil).Replace(live, nil, func(_ morph.Path, hidden any) any {
		if text, isText := hidden.(string); isText && !isKnown[text] {
			return morph.Placeholder
		}
		return hidden
	}))
}

func textsIn(tree any) []string {
	if text, isText := tree.(string); isText {
		return []string{text}
	}
	var texts []string
	for _, value := range payload.Object(tree) {
		texts = append(texts, textsIn(value)...)
	}
	for _, item := range payload.List(tree) {
		texts = append(texts, textsIn(item)...)
	}
	return texts
}

func hasPlaceholder(tree any) bool { return slices.Contains(textsIn(tree), morph.Placeholder) }

// withPlaceholdersResolved returns the request with the live value in place of each placeholder that came from the
// state. Live is the state that a refresh would store if it hid nothing.
func (r request) withPlaceholdersResolved(live map[string]any) request {
	r.plan = payload.Object(resolvePlaceholders(r.plan, r.state, live))
	r.config = payload.Object(resolvePlaceholders(r.config, r.state, live))
	r.state = payload.Object(resolvePlaceholders(r.state, r.state, live))
	return r
}

// resolvePlaceholders replaces the state's placeholders in a tree by the live values. It matches list items by
// position, as ignore_changes does.
func resolvePlaceholders(tree, state, live any) any {
	if !hasPlaceholder(tree) {
		return tree
	}
	switch tree := tree.(type) {
	case map[string]any:
		entries := make(map[string]any, len(tree))
		for key, value := range tree {
			entries[key] = resolvePlaceholders(value, payload.At(state, key), payload.At(live, key))
		}
		return entries
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			at := morph.Path{}.Item(i)
			items[i] = resolvePlaceholders(item, at.Get(state), at.Get(live))
		}
		return items
	}
	if state != morph.Placeholder {
		return tree
	}
	return live
}

// withHiddenDriftMasked returns the live object with a placeholder for each hidden value that differs from prior, which
// is the state or the plan.
func (o *operation) withHiddenDriftMasked(live, prior map[string]any) map[string]any {
	hidden := maskHiddenDrift(live, o.kind.buildObject(o.ref, prior, nil))
	if o.kind.groupKind() == kinds.Secret {
		// Keep a Secret's data. Its arguments are sensitive anyway, and modules read the values that a controller wrote
		// there.
		return payload.With(hidden, payload.NFC(live["data"]), "data")
	}
	return hidden
}

// withLiveValues returns the operation with the live value in place of each placeholder that came from the state. The
// overlay is the state's.
func (o *operation) withLiveValues(ctx context.Context, l schemaOverlay) (*operation, error) {
	if !hasPlaceholder(o.state) {
		return o, nil
	}
	_, live, err := object.Get(ctx, o.client, o.ref)
	if live == nil {
		return o, err
	}
	revealed := *o
	revealed.request = o.withPlaceholdersResolved(o.kind.argumentsFromLive(live, o.state, o.private.ExplicitlySet, l, o.session.Settings))
	return &revealed, nil
}
