package typed

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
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
	values := o.kind.arguments().AssumeUnchanged(o.config, o.state)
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
	return &revealed, nil
}

// withPlaceholdersResolved returns the request with the live value in place of each placeholder that came from the
// state. Live is the state that a refresh would store if it hid nothing.
func (r request) withPlaceholdersResolved(live map[string]any) request {
	stored := r.state
	for _, site := range locatePlaceholders(stored, live, pairWithLive) {
		r.state = payload.Object(site.placeholder.Set(r.state, site.source.Get(live)))
	}
	resolve := func(arguments map[string]any) map[string]any {
		for _, site := range locatePlaceholders(arguments, stored, pairWithState) {
			if site.source.Get(stored) == morph.Placeholder {
				arguments = payload.Object(site.placeholder.Set(arguments, site.source.Get(r.state)))
			}
		}
		return arguments
	}
	r.plan, r.config = resolve(r.plan), resolve(r.config)
	return r
}

// placeholderSite has the path of a placeholder, and the path of the same value in another version of the tree.
type placeholderSite struct{ placeholder, source morph.Path }

// itemPairer returns for each item of a list its position in another version of the list, or -1.
type itemPairer func(items, others []any) []int

// locatePlaceholders returns the sites of a tree's placeholders, except those in a list item that has no partner.
func locatePlaceholders(tree, other any, pair itemPairer) []placeholderSite {
	var sites []placeholderSite
	var walk func(tree, other any, at placeholderSite)
	walk = func(tree, other any, at placeholderSite) {
		if !hasPlaceholder(tree) {
			return
		}
		if tree == morph.Placeholder {
			sites = append(sites, at)
		}
		for key, value := range payload.Object(tree) {
			walk(value, payload.At(other, key), placeholderSite{at.placeholder.Field(key), at.source.Field(key)})
		}
		items, others := payload.List(tree), payload.List(other)
		for i, j := range pair(items, others) {
			if j >= 0 {
				walk(items[i], others[j], placeholderSite{at.placeholder.Item(i), at.source.Item(j)})
			}
		}
	}
	walk(tree, other, placeholderSite{})
	return sites
}

// pairWithLive pairs the stored items with the live ones, which may have changed since the refresh.
func pairWithLive(stored, live []any) []int {
	pairs := pairing.New(len(stored), len(live))
	pairs.Pair(func(i, j int) bool { return payload.Equal(stored[i], live[j]) })
	pairs.Pair(func(i, j int) bool {
		name := nameOfItem(stored[i])
		// Items without names are told apart only by their order, which holds while none has been added or removed.
		return name == nameOfItem(live[j]) && (name != "" || len(stored) == len(live))
	})
	return pairs.To
}

// pairWithState pairs the configured items that have a placeholder with the stored items that they are sure to be.
// A guess could give an item its neighbour's password.
func pairWithState(items, stored []any) []int {
	pairs := pairing.New(len(items), len(stored))
	pairIfUnique := func(isSame func(item, other any) bool) {
		pairs.Pair(func(i, j int) bool {
			fits := func(other any) bool { return hasPlaceholder(other) && isSame(items[i], other) }
			return hasPlaceholder(items[i]) && fits(stored[j]) && countItems(stored, fits) == 1
		})
	}
	pairIfUnique(payload.Equal)
	pairIfUnique(func(item, other any) bool { return nameOfItem(item) == nameOfItem(other) })
	pairs.Pair(func(i, j int) bool { return i == j && hasKeptItsPlace(items, stored, i) })
	return pairs.To
}

// hasKeptItsPlace reports whether the item at a position is the one that was stored there, though it may have a new name.
func hasKeptItsPlace(items, stored []any, at int) bool {
	if name, oldName := nameOfItem(items[at]), nameOfItem(stored[at]); name != oldName {
		return !hasItemNamed(stored, name) && !hasItemNamed(items, oldName)
	}
	mayHaveMovedUp := len(items) < len(stored) && countItems(items, hasPlaceholder) < countItems(stored, hasPlaceholder)
	if mayHaveMovedUp {
		return false
	}
	// Only the flag before an argument says what the argument is.
	followsFlag := at > 0 && items[at] == morph.Placeholder && stored[at-1] != morph.Placeholder
	return !followsFlag || payload.Equal(items[at-1], stored[at-1])
}

func nameOfItem(item any) string { return payload.Text(item, "name") }

func hasItemNamed(items []any, name string) bool {
	return slices.ContainsFunc(items, func(item any) bool { return nameOfItem(item) == name })
}

func countItems(items []any, test func(any) bool) int {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return count
}
