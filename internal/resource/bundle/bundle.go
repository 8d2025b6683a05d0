package bundle

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// webhookPatience allows for the image of a webhook among the same objects to be pulled.
const webhookPatience = 2 * time.Minute

var words = object.Vocabulary{
	Exists:  func(cluster.Ref) string { return "set adopt = true" },
	Replace: "take the object out of yaml for one apply, which deletes it",
	Replan:  `A plan that refreshes the object and names it recreates it, unless deletion_policy is "keep".`,
	Patched: patchAdvice,
}

// Options returns the options for each of a bundle's objects, given those that the user has set.
func Options(spec object.Spec) object.Spec {
	spec.WebhookPatience, spec.Words = webhookPatience, words
	spec.KeepsNulls = true
	return spec
}

// Refresh reads every member. One that is gone leaves the state, and drift shows in the others' texts.
// WaitFailed says that the last apply was to wait, and did not succeed.
func Refresh(ctx context.Context, c *session.Cluster, options object.Spec, prior State, waitFailed bool) (State, error) {
	var mu sync.Mutex
	fresh, inventory := maps.Clone(prior), prior.Inventory()
	listing := object.PrepareRefresh(ctx, c, inventory.Records())
	err := parallel.Each(ctx, c.Width, inventory.Keys(), func(key string) error {
		spec := options.WithVisibility(prior[key].hiding(options.Visibility()))
		spec.Manifest, spec.SourceText = prior[key].Manifest, prior[key].SourceText
		seen, err := listing.Refresh(ctx, c, spec, prior[key].Record)
		if isRetired := seen != nil && seen.Retired; err != nil || isRetired {
			return err
		}
		member, exists := prior[key], seen != nil
		if exists && member.Recovered {
			// A delete that failed has left the state without its private data, and so without the cluster.
			seen.Record = seen.Record.InCluster(ctx, c, object.Record{})
		}
		if exists {
			member.Recorded = member.Observed(seen.Result)
			member = member.showing(seen.Manifest, options.Visibility())
		}
		if !exists || seen.Record.Terminating {
			expired, err := check.Expired(ctx, c, member.Recorded, waitFailed)
			if err != nil {
				return err
			}
			if expired != nil {
				member.Recorded, exists = *expired, true
				member = member.showing(member.Manifest, options.Visibility())
			}
		}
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

// WithUnfinished returns the state with the objects that an update has added whose state was never stored. The next apply goes on with them, or prunes them.
func (s State) WithUnfinished(ctx context.Context, c *session.Cluster, options object.Spec) (State, error) {
	isMember := map[string]bool{}
	for _, member := range s {
		isMember[member.Record.Ref.Key()] = true
	}
	var mu sync.Mutex
	added := change.Inventory{}
	err := parallel.Each(ctx, c.Width, s.listUnrecorded(options.UnfinishedID), func(listed object.AddedObject) error {
		ref := listed.Ref
		found, err := object.FindUnfinished(ctx, c, options, listed)
		if found == nil && err == nil && ref.GroupKind() == kinds.Job && !isMember[ref.Key()] {
			problem.Warn(ctx, problem.New("A Job may have run already: "+ref.String(), "%s was to be added by an apply that did not finish, and does not exist. "+
				"If it has ttlSecondsAfterFinished, it may have run and removed itself. An apply whose yaml has it runs it again.", ref))
		}
		if found != nil && !isMember[found.Record.Ref.Key()] {
			mu.Lock()
			defer mu.Unlock()
			added[ref.Key()] = change.Recorded{Manifest: object.WithName(nil, ref)}.Observed(found)
		}
		return err
	})
	return s.With(State{}.After(added, options.Visibility())), err
}

// listUnrecorded returns the objects that the members' marks list as new to the state that has the id, and that it still lacks.
func (s State) listUnrecorded(unfinishedID string) []object.AddedObject {
	var listed []object.AddedObject
	for _, member := range s {
		for _, ref := range member.Record.Adding {
			listed = append(listed, object.AddedObject{Ref: ref})
		}
		if addition := member.Record.Added; addition != nil && addition.To == unfinishedID {
			listed = append(listed, addition.Objects...)
		}
	}
	return slices.DeleteFunc(listed, func(added object.AddedObject) bool {
		_, isMember := s[added.Ref.Key()]
		return isMember
	})
}

// Claim returns the state with those of the unclaimed objects that no other resource has taken. The next apply prunes them.
func (s State) Claim(ctx context.Context, c *session.Cluster, options object.Spec, unclaimed map[string]Member) (State, error) {
	left, err := Refresh(ctx, c, options, Open(unclaimed, nil, nil), false)
	maps.DeleteFunc(left, func(_ string, member Member) bool { return !member.Record.HandedOff() || member.Record.Recreated })
	return s.With(left), err
}
