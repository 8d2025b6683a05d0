package tfprotov6

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func (r manifestResource) apply(ctx context.Context, prior instance, planned, config attributes) (*instance, error) {
	spec, err := manifestSpec(planned, config)
	if err != nil {
		return nil, err
	}
	spec.Owner = ownerFor(planned, planned.text("owner_id"))
	var known *lifecycle.Prior
	if prior.values != nil {
		state, err := openManifest(prior)
		if err != nil {
			return nil, err
		}
		if state.settled(planned, config) {
			state.values, state.Refreshed = planned.keep(state.values, "object", "sensitive_object", "owner_id"), false
			return closed(state.close())
		}
		known, spec.KeepWriteOnly = state.prior(planned), !state.resendsWriteOnly(planned, config)
	}
	var result *lifecycle.Result
	failure := r.working(ctx, planned, operationOn(prior), func(ctx context.Context, client *cluster.Client) (err error) {
		result, err = applyAndWait(ctx, client, planned, spec, known)
		return err
	})
	// A failed create is tainted, and the next apply would delete what this one merely adopted.
	if result == nil || failure != nil && result.Adopted && known == nil {
		return nil, failure
	}
	state, err := closed(appliedState(ctx, planned, spec, result, failure).close())
	return state, errors.Join(failure, err)
}

func applyAndWait(ctx context.Context, client *cluster.Client, planned attributes, spec lifecycle.Spec, prior *lifecycle.Prior) (*lifecycle.Result, error) {
	awaited, err := waitOf(planned)
	if err != nil {
		return nil, err
	}
	result, err := lifecycle.Apply(ctx, client, spec, prior)
	if err != nil || awaited == nil {
		return result, err
	}
	return result, result.Await(ctx, awaited)
}

// appliedState is what was planned, with the unknowns filled in. The next refresh corrects the rest.
func appliedState(ctx context.Context, planned attributes, spec lifecycle.Spec, result *lifecycle.Result, failure error) manifestState {
	live := result.Live
	if live == nil {
		live = lifecycle.WithName(nil, result.Record.Ref)
	}
	view := morph.Show(live, result.Schema, viewOptions(planned, spec), planned.get("object"))
	object, contradicted := morph.Conform(planned.get("object"), view.Object)
	hidden, _ := morph.Conform(planned.get("sensitive_object"), view.Hidden)
	state := manifestState{manifestPrivate: manifestPrivate{Record: result.Record, Irregular: view.Irregular}}
	if failure != nil {
		state.Unfinished = unfinished(failure)
	} else {
		warnOfContradictions(ctx, result, contradicted)
	}
	state.values = planned.with(viewAttributes(morph.View{Object: object, Hidden: hidden})).
		with(map[string]any{"pending": orNull(state.Unfinished), "owner_id": appliedOwner(planned, spec.Owner, result.Adopted)})
	return state
}

func unfinished(failure error) string {
	return "the last apply did not finish: " + problem.List(failure)[0].Summary
}

func appliedOwner(planned attributes, owner string, adopted bool) any {
	switch {
	case planned.get("owner_id") != unknown:
		return planned.get("owner_id")
	case adopted:
		return owner
	}
	return nil
}

func warnOfContradictions(ctx context.Context, result *lifecycle.Result, paths []morph.Path) {
	var fields []string
	for _, path := range slices.DeleteFunc(paths, morph.Path{}.Field("metadata").Covers) {
		fields = append(fields, path.String())
	}
	if len(fields) > 0 {
		problem.Warn(ctx, problem.New("The cluster changed more than was planned", "%s was applied, and the cluster also has other values than planned at %s. "+
			"`object` shows them after the next refresh. List such fields in computed_fields to have them in the same apply.",
			result.Record.Ref, strings.Join(fields, ", ")))
	}
}

func (r manifestResource) destroy(ctx context.Context, prior instance) error {
	state, err := openManifest(prior)
	if err != nil {
		return err
	}
	return r.deleting(ctx, state.values, func(ctx context.Context, client *cluster.Client, policy lifecycle.Policy) error {
		if isReplacement(prior.private) {
			policy = policy.ForReplacement(state.values.object("object"))
		}
		return lifecycle.Delete(ctx, client, state.Record, state.values.text("owner_id"), policy)
	})
}
