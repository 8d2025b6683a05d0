package check

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// CleanUp plans the delete of objects that others have made, which are the request's recorded ones. Selection has a line for each way in which they were chosen.
func (p Planner) CleanUp(ctx context.Context, request change.Request, selection []string) error {
	k := p.checker(request)
	k.warnOfUnmatchedKinds(ctx)
	deletes, err := k.checkRemovals(ctx, change.Build(k.Request))
	if err != nil {
		return k.worded(err)
	}
	t := tallyOf(deletes)
	t.warnOfSpared(ctx)
	summary, matches := "The cleanup will delete whatever matches: "+selection[0], "Nothing matches now."
	if k.cluster == nil || request.Unknown {
		matches = "The plan cannot tell what matches now."
	}
	if !t.isEmpty() {
		summary, matches = "The cleanup will delete "+t.heading(), "These match now:\n\n"+problem.IndentedInFull(slices.Concat(t.data, t.others))
	}
	if !t.isEmpty() && request.Unknown {
		matches += "\n\nThe plan cannot tell what else does."
	}
	problem.Warn(ctx, problem.New(summary, "The apply deletes what matches by then, whoever has made it:\n\n%s\n\n%s\n\n"+
		"It stops before it loses data that allow_data_loss does not name.", problem.IndentedInFull(selection), matches))
	return nil
}
