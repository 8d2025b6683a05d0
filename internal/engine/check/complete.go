package check

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// complete adds to the request what only the cluster knows. The plan and the apply both do so before they build the steps.
func (k *checker) complete(ctx context.Context) error {
	k.Namespace = k.cluster.Namespace
	if k.Single || k.Action == change.Uninstall {
		return nil
	}
	k.findResetReplicas(ctx)
	if err := k.resolveAction(ctx); err != nil {
		return err
	}
	return k.recordSpentHooks(ctx)
}

// resolveAction corrects the action in the light of the cluster.
// A release that is adopted is installed already, and on another cluster a resource may not be.
func (k *checker) resolveAction(ctx context.Context) error {
	if len(k.PossibleActions()) == 1 || !slices.ContainsFunc(k.Hooks, change.Hook.CanRun) {
		return nil
	}
	var (
		mu      sync.Mutex
		objects []change.Presence
	)
	pairs := k.Pairs()
	err := parallel.Each(ctx, k.cluster.Width, k.Objects, func(desired change.Desired) (err error) {
		var existing *object.Observation
		if isMadeHere := pairs[desired.Key] != ""; !isMadeHere || k.Action != change.Install {
			existing, err = k.look(ctx, desired)
		}
		mu.Lock()
		defer mu.Unlock()
		objects = append(objects, change.PresenceOf(desired, existing))
		return err
	})
	if found := change.ActionOn(objects); err == nil && (found == change.Install || k.Action == change.Install) {
		k.Action = found
	}
	return err
}

// recordSpentHooks records the objects that a hook has left under the name of a new ordinary one, as when helm_hooks is turned off.
func (k *checker) recordSpentHooks(ctx context.Context) error {
	isHook := map[string]bool{}
	for _, hook := range slices.Concat(k.Stored.Hooks, k.Hooks) {
		isHook[hook.Key] = true
	}
	pairs, all := k.Pairs(), change.Inventory{}
	maps.Copy(all, k.Recorded)
	for _, desired := range k.Objects {
		if pairs[desired.Key] != "" || !isHook[desired.Key] {
			continue
		}
		existing, err := k.look(ctx, desired)
		if err != nil {
			return err
		}
		if existing != nil && k.MayHookTake(existing) && !existing.Record.HandedOff() {
			recorded := change.Recorded{Manifest: desired.Manifest, SourceText: desired.SourceText, Displaced: true}.Observed(existing.Result)
			recorded.Record.Drift, recorded.Record.Takeover = nil, true
			all[desired.Key] = recorded
		}
	}
	k.Recorded = all
	return nil
}

var autoscalers = cluster.Resource{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler", Plural: "horizontalpodautoscalers", Namespaced: true}

// findResetReplicas lets a dropped replica count go back to the default, if the cluster is known to have no autoscaler for the workload.
func (k *checker) findResetReplicas(ctx context.Context) {
	k.ResetReplicas = nil
	for key, recorded := range k.DroppedReplicas() {
		ref := recorded.Record.Ref
		live, err := k.cluster.ListRecent(ctx, autoscalers, cluster.Selection{Namespace: ref.Namespace}, k.maxAge())
		isScaled := slices.ContainsFunc(live, func(autoscaler map[string]any) bool { return change.Scales(autoscaler, ref) })
		if err == nil && !isScaled && recorded.ConfiguredReplicas() != "1" {
			k.ResetReplicas = append(k.ResetReplicas, key)
		}
	}
}

func (k *checker) look(ctx context.Context, desired change.Desired) (*object.Observation, error) {
	return object.Look(ctx, k.cluster, k.SpecFor(desired), desired.Ref)
}
