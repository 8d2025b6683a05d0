package lifecycle

import (
	"context"
	"net/http"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
)

// send applies the body, after whatever server-side apply needs done first.
func (o *operation) send(ctx context.Context) (map[string]any, error) {
	if o.live != nil {
		if err := o.takeOver(ctx); err != nil {
			return nil, err
		}
		if err := o.takeDropped(ctx); err != nil {
			return nil, err
		}
		if err := o.clearEmptied(ctx); err != nil {
			return nil, err
		}
	}
	answer, err := o.apply(ctx, false)
	if repair := o.repairFor(err); repair != nil {
		if err := repair(ctx); err != nil {
			return nil, err
		}
		answer, err = o.apply(ctx, false)
	}
	if err == nil && o.live != nil && !o.kind().BuiltIn() && lostEmpty(o.outgoing(), answer) {
		// Pruning what we dropped took an empty container along. Now that there is nothing to prune, it stays.
		o.live = answer
		return o.apply(ctx, false)
	}
	return answer, err
}

// apply makes the server-side apply, and forces it if all who object are managers that yield.
func (o *operation) apply(ctx context.Context, dryRun bool) (map[string]any, error) {
	body := o.outgoing()
	how := cluster.Write{Manager: o.manager(), Force: o.Force != nil && *o.Force, DryRun: dryRun}
	answer, err := o.handle.Apply(ctx, body, how)
	if all := conflicts(err); len(all) > 0 && !slices.ContainsFunc(all, o.stopsAt) {
		how.Force = true
		return o.handle.Apply(ctx, body, how)
	}
	return answer, err
}

type conflict struct{ manager, field string }

func (o *operation) stopsAt(c conflict) bool {
	// A dry run precedes the takeover, and so still meets those that it will dispossess.
	dispossessed := slices.ContainsFunc([]ownership.Manager{{Name: c.manager}, {Name: c.manager, Applies: true}},
		func(m ownership.Manager) bool {
			return o.succeeds(m) || o.live != nil && o.arriving() && ownership.Contributors(o.live)(m)
		})
	return !dispossessed && (o.Force != nil || !ownership.Yields(c.manager))
}

var conflictWith = regexp.MustCompile(`conflict with "([^"]*)"`)

func conflicts(err error) []conflict {
	refusal := cluster.Refused(err)
	var all []conflict
	for _, cause := range refusal.Causes {
		if match := conflictWith.FindStringSubmatch(cause.Message); refusal.Code == http.StatusConflict &&
			cause.Type == metav1.CauseTypeFieldManagerConflict && match != nil {
			all = append(all, conflict{match[1], cause.Field})
		}
	}
	return all
}

// succeeds reports whether all of a manager's fields are to become ours.
func (o *operation) succeeds(m ownership.Manager) bool {
	if o.live == nil {
		return false
	}
	return o.arriving() && ownership.IsTool(m) || o.renamesManager() && ownership.Is(o.prior.Record.Manager)(m)
}

func (o *operation) renamesManager() bool {
	return o.prior != nil && o.prior.Record.Manager != "" && o.prior.Record.Manager != o.manager()
}

// takeOver moves an earlier tool's fields, or those under our earlier name, to our manager.
// The dry run comes first, so that an apply which cannot succeed leaves their ownership alone.
func (o *operation) takeOver(ctx context.Context) error {
	// hashicorp/kubernetes writes under our name, and sends stringData as it is.
	inherited := ownership.HoldsStringData(o.live, ownership.Owned(o.live, ownership.Is(o.manager())))
	if !o.arriving() && !o.renamesManager() && !inherited {
		return nil
	}
	rehearsal, err := o.apply(ctx, true)
	if err != nil && o.repairFor(err) == nil {
		return err
	}
	takeover := ownership.Takeover{Manager: o.manager(), Predecessor: o.succeeds}
	if o.arriving() {
		takeover.Contributor, takeover.Rehearsal = ownership.Contributors(o.live), rehearsal
		// An imported Secret's manifest leaves its values out, and must not thereby delete them.
		if o.kind() == kinds.Secret && o.outgoing()["data"] == nil {
			takeover.Except = "data"
		}
	}
	return o.moveFields(ctx, takeover)
}

func (o *operation) moveFields(ctx context.Context, takeover ownership.Takeover) error {
	list, err := takeover.ManagedFields(o.live)
	if err != nil || list == nil {
		return err
	}
	return o.patch(ctx, map[string]any{"metadata": map[string]any{"managedFields": list}})
}

// forVersionRead makes the server refuse a write if the object has changed since it was read.
func (o *operation) forVersionRead(body map[string]any) map[string]any {
	return withMetadata(body, map[string]string{"resourceVersion": cluster.Meta(o.live, "resourceVersion")})
}

func (o *operation) patch(ctx context.Context, patch map[string]any) error {
	live, err := o.handle.MergePatch(ctx, o.forVersionRead(patch), cluster.Write{Manager: o.manager()})
	if err == nil {
		o.live = live
	}
	return err
}
