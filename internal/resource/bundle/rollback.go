package bundle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// RollBack takes back a failed update, whose outcome is given. It runs no hook. The error says why the rollback has failed too.
func RollBack(ctx context.Context, c *session.Cluster, failed change.Request, outcome run.Outcome) (run.Outcome, error) {
	toUndo := failed
	toUndo.Stored = previousContent(failed, outcome)
	toUndo.Action = change.Upgrade
	// The rollback deletes only what the update has added, and so no object that the state already had.
	notToDelete := failed.Recorded.Keys()
	undone, err := run.Undo(ctx, c, change.RollBack, toUndo, outcome, notToDelete...)
	if err == nil {
		return undone, nil
	}
	var faults []error
	for _, fault := range problem.List(err) {
		faults = append(faults, problem.New("The rollback failed too", "%s: %s", fault.Summary, fault.Detail))
	}
	return undone, errors.Join(faults...)
}

// previousContent returns the objects as they were before the update. An earlier failure may have left them otherwise than the stored text has them.
func previousContent(failed change.Request, outcome run.Outcome) change.Content {
	var content change.Content
	for _, desired := range failed.Stored.Objects {
		recorded, wasThere := failed.Recorded[desired.Key]
		if wasThere && !recorded.Recovered {
			desired.Manifest, desired.SourceText = recorded.Manifest, recorded.SourceText
		}
		if _, isThere := outcome.Objects[desired.Key]; wasThere || isThere {
			content.Objects = append(content.Objects, desired)
		}
	}
	return content
}

// DescribeRollback returns the error that says what a rollback has done, given the objects before it and after it.
func DescribeRollback(failed, undone change.Inventory) error {
	var restored, deleted []string
	for _, key := range undone.Keys() {
		before, wasThere := failed[key]
		if !wasThere || before.Version != undone[key].Version || !payload.Equal(before.Manifest, undone[key].Manifest) {
			restored = append(restored, undone[key].Record.Ref.String())
		}
	}
	for _, key := range failed.Keys() {
		if _, isLeft := undone[key]; !isLeft {
			deleted = append(deleted, failed[key].Record.Ref.String())
		}
	}
	paragraphs := []string{`The update failed, and on_failure is "rollback". The next plan shows the change again.`}
	if len(restored) > 0 {
		paragraphs = append(paragraphs, "These were restored:", problem.IndentedInFull(restored))
	}
	if len(deleted) > 0 {
		paragraphs = append(paragraphs, "These were deleted again:", problem.IndentedInFull(deleted))
	}
	if len(paragraphs) == 1 {
		paragraphs = append(paragraphs, "No object had to be restored or deleted.")
	}
	return problem.New("The update was rolled back", "%s", strings.Join(paragraphs, "\n\n"))
}

// AfterRollback is After for a state that keeps its earlier arguments. Wanted is what the failed update hides.
// An object that keeps that update's values goes on hiding them.
func (s State) AfterRollback(objects change.Inventory, stored, wanted morph.Visibility) State {
	after := s.After(objects, stored)
	for key, member := range after {
		if !payload.Equal(s[key].Manifest, member.Manifest) {
			member.Pinned = slices.Concat(hiddenPaths(member.Manifest, stored), hiddenPaths(member.Manifest, wanted))
			after[key] = member.showing(member.Manifest, stored)
		}
	}
	return after
}

// hiddenPaths returns the paths of a manifest whose values the visibility hides, by default or because the user has listed them.
func hiddenPaths(manifest map[string]any, visibility morph.Visibility) []morph.Path {
	// A manifest that was applied has a valid body.
	body, _ := morph.Body(manifest, nil)
	var paths []morph.Path
	visibility.Mask(body).Replace(body, nil, func(path morph.Path, hidden any) any {
		paths = append(paths, slices.Clone(path))
		return hidden
	})
	return paths
}
