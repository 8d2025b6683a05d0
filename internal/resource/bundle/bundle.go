package bundle

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// webhookPatience allows for the image of a webhook in the same bundle to be pulled.
const webhookPatience = 2 * time.Minute

var words = object.Vocabulary{
	Exists:  "set adopt = true",
	Replace: "take the object out of yaml for one apply, which deletes it",
	Replan:  `A plan that refreshes the object and names it recreates it, unless deletion_policy is "keep".`,
	Patched: patchAdvice,
}

// Options returns the options for each of a bundle's objects, given those that the user has set.
func Options(spec object.Spec) object.Spec {
	spec.WebhookPatience, spec.Words = webhookPatience, words
	return spec
}

// Refresh reads every member. One that is gone leaves the state, and drift shows in the others' texts.
func Refresh(ctx context.Context, c *session.Cluster, options object.Spec, prior State) (State, error) {
	var mu sync.Mutex
	fresh, inventory := maps.Clone(prior), prior.Inventory()
	listing := object.PrepareRefresh(ctx, c, inventory.Records())
	err := parallel.Each(ctx, c.Width, inventory.Keys(), func(key string) error {
		spec := Options(options)
		spec.Manifest, spec.SourceText = prior[key].Manifest, prior[key].SourceText
		seen, err := listing.Refresh(ctx, c, spec, prior[key].Record)
		if isRetired := seen != nil && seen.Retired; err != nil || isRetired {
			return err
		}
		member, exists := prior[key].refreshed(seen, options.Visibility())
		mu.Lock()
		defer mu.Unlock()
		fresh[key] = member
		if !exists {
			delete(fresh, key)
		}
		return nil
	})
	return fresh, err
}

// refreshed returns the member after a refresh, whose observation is nil if the object is gone.
func (m Member) refreshed(seen *object.Observation, visibility morph.Visibility) (_ Member, stays bool) {
	if seen != nil {
		m.Recorded = m.Observed(seen.Result)
		m = m.showing(seen.Manifest, visibility)
	}
	if isGoing := seen == nil || seen.Record.Terminating; !isGoing || !m.MayBeGone() {
		return m, seen != nil
	}
	m.Expired = true
	m.Record.Drift, m.Record.Terminating, m.Record.Recreated = nil, false, false
	return m.showing(m.Manifest, visibility), true
}

// Claim returns the state with those of a replaced bundle's objects that no other resource has taken. The next apply prunes them.
func (s State) Claim(ctx context.Context, c *session.Cluster, options object.Spec, unclaimed map[string]Member) (State, error) {
	left, err := Refresh(ctx, c, options, Open(unclaimed, nil, nil))
	maps.DeleteFunc(left, func(_ string, member Member) bool { return !member.Record.HandedOff() || member.Record.Recreated })
	return s.With(left), err
}
