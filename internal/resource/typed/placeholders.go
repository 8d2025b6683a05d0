package typed

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A placeholder of the state comes back in the configuration under ignore_changes, and in generated configuration.
// This file puts the live values in their places for a comparison or a write. A placeholder whose value is in doubt
// stays, and the engine refuses to send it.

func hasPlaceholder(tree any) bool { return slices.Contains(textsIn(tree), morph.Placeholder) }

// withLiveValues returns the operation with the live value in place of each placeholder that came from the state. The
// overlay is the state's. Without a cluster or an object, the configured values are taken to be the live ones.
func (o *operation) withLiveValues(ctx context.Context, l schemaOverlay) (*operation, error) {
	if !hasPlaceholder(o.state) {
		return o, nil
	}
	fields := o.kind.arguments()
	values := fields.AssumeUnchanged(o.config, o.state)
	if o.client != nil {
		_, live, err := object.Get(ctx, o.client, o.ref)
		if err != nil {
			return o, err
		}
		if live != nil {
			values = o.kind.argumentsFromLive(live, o.state, o.private.ExplicitlySet, l, o.session.Settings)
		}
	}
	revealed := *o
	revealed.request = o.withPlaceholdersResolved(values)
	for _, arguments := range []*map[string]any{&revealed.state, &revealed.plan, &revealed.config} {
		*arguments = fields.WithSortedSets(*arguments)
	}
	return &revealed, nil
}

// withPlaceholdersResolved returns the request with the live value in place of each placeholder that came from the
// state. Live is the state that a refresh would store if it hid nothing.
func (r request) withPlaceholdersResolved(live map[string]any) request {
	stored := r.state
	for _, site := range locatePlaceholders(stored, live, pairWithLive) {
		was, is := site.own.Get(stored), site.other.Get(live)
		if was == morph.Placeholder || differsOnlyInHiddenTexts(payload.List(was), payload.List(is)) {
			r.state = payload.Object(site.own.Set(r.state, is))
		}
	}
	resolve := func(arguments map[string]any) map[string]any {
		for _, site := range locatePlaceholders(arguments, stored, pairWithState) {
			value := resolveArgument(site.own.Get(arguments), site.other.Get(stored), site.other.Get(r.state))
			arguments = payload.Object(site.own.Set(arguments, value))
		}
		return arguments
	}
	r.plan, r.config = resolve(r.plan), resolve(r.config)
	return r
}

// resolveArgument returns a configured placeholder, or a list of texts that has some, with the live values.
func resolveArgument(configured, stored, live any) any {
	if payload.Equal(configured, stored) {
		return live
	}
	texts, isList := configured.([]any)
	if !isList {
		return configured
	}
	texts = slices.Clone(texts)
	toLive := pairTextsWithLive(payload.List(stored), payload.List(live))
	for at, storedAt := range pairTextsWithState(texts, payload.List(stored)) {
		if liveAt, isPaired := toLive[storedAt]; isPaired {
			texts[at] = payload.List(live)[liveAt]
		}
	}
	return texts
}

// placeholderSite is the path of a placeholder, or of a list of texts that has one, and the same place in another
// version of the tree.
type placeholderSite struct{ own, other morph.Path }

// locatePlaceholders returns the sites of a tree's placeholders, except those in a block that has no partner. Pair
// returns for each block of a list its position in the other version, or -1.
func locatePlaceholders(tree, other any, pair func(blocks, others []any) []int) []placeholderSite {
	var sites []placeholderSite
	var walk func(tree, other any, at placeholderSite)
	walk = func(tree, other any, at placeholderSite) {
		items, others := payload.List(tree), payload.List(other)
		switch {
		case !hasPlaceholder(tree):
		case tree == morph.Placeholder, len(placeholderPositions(items)) > 0:
			sites = append(sites, at)
		case items != nil:
			for i, j := range pair(items, others) {
				if j >= 0 {
					walk(items[i], others[j], placeholderSite{at.own.Item(i), at.other.Item(j)})
				}
			}
		default:
			for key, value := range payload.Object(tree) {
				walk(value, payload.At(other, key), placeholderSite{at.own.Field(key), at.other.Field(key)})
			}
		}
	}
	walk(tree, other, placeholderSite{})
	return sites
}
