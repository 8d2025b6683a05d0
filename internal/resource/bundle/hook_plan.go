package bundle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// PlanHooks says which hooks an apply runs and what they delete, and tries them. The cluster may be nil.
func PlanHooks(ctx context.Context, c *session.Cluster, spec Spec, prior State) error {
	switch spec.Action {
	case Uninstall:
		spec = spec.uninstalling(prior)
	case Install, Upgrade:
		warnOfSkipped(ctx, spec.Hooks)
	}
	if c == nil {
		spec.warnOfHooks(ctx, spec.Action, "")
		return nil
	}
	expected, err := Resolve(ctx, c, spec, prior)
	if errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	spec.warnOfHooks(ctx, expected, c.Namespace)
	r := newRun(c, spec, prior)
	var faults []error
	steps := spec.steps(c.Namespace, expected.events()...)
	for i, next := range steps {
		repeats := slices.ContainsFunc(steps[:i], func(earlier step) bool { return earlier.Key == next.Key })
		if err = r.checkHook(ctx, next, repeats); errors.Is(err, cluster.ErrNoAccess) {
			return err
		}
		if err != nil && !slices.ContainsFunc(faults, func(other error) bool { return other.Error() == err.Error() }) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

// checkHook tries a step. Repeats says that an earlier step of the same apply makes its object.
func (r *run) checkHook(ctx context.Context, next step, repeats bool) error {
	seen, ours, err := r.occupant(ctx, next.Hook)
	if errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	replaces := ours && next.replaces(seen.Live)
	replacesItself := repeats && next.policy.before
	deletes := replaces || replacesItself || next.policy.succeeded
	if deletes && r.cluster.Protected.Has(next.Ref.GroupKind()) {
		return next.isProtected()
	}
	spec := r.hookSpec(next.Hook)
	switch {
	case replaces && r.Action != Uninstall:
		return object.CheckSuccessor(ctx, r.cluster, spec, seen.Record)
	case replaces, seen != nil && r.mayRecreateTwin(next) && ours:
		return nil
	case ours:
		_, err = object.CheckUpdate(ctx, r.cluster, spec, next.inPlace(seen), false)
		return err
	case seen != nil && next.policy.before:
		fault := problem.List(next.nameIsTaken())[0]
		problem.Warn(ctx, problem.New(fault.Summary, "%s\n\nThe apply fails unless that has changed by then.", fault.Detail))
		return nil
	case seen != nil:
		spec = r.specFor(next.Document)
	}
	return object.CheckCreate(ctx, r.cluster, spec)
}

func (s step) isProtected() error {
	advice := fmt.Sprintf("Take the kind off that list, or give the hook the annotation %q = \"keep\" in patches, and it is updated in place.", resourcePolicyAnnotation)
	if s.executes() {
		advice = "It cannot run again without that, so take the kind off that list, or the hook out of yaml."
	}
	return problem.New("The object is protected", "%s would be deleted as a %s hook, and the provider's protected_kinds has its kind. %s", s.name(), s.event, advice)
}

// warnOfHooks names the hooks of the expected action, and those of any other that the apply may find to be due: it is told nothing of its plan.
func (s Spec) warnOfHooks(ctx context.Context, expected Action, namespace string) {
	steps := s.steps(namespace, expected.events()...)
	var summary string
	var parts []string
	if len(steps) > 0 {
		verb, reason := "will", "This is an "+string(expected)+", so these run"
		if expected == Upgrade && !s.isKnown() {
			verb, reason = "may", "If the values that are not known yet change an object, these run"
		}
		summary = fmt.Sprintf("The bundle %s run %s", verb, headingOf(steps))
		parts = append(parts, reason+" in turn:\n\n"+s.describe(steps))
	}
	for _, other := range s.possibleActions() {
		if steps := s.steps(namespace, other.events()...); other != expected && len(steps) > 0 {
			if summary == "" {
				summary = "The bundle runs no hook, unless the apply finds that one is due: " + steps[0].name()
			}
			parts = append(parts, conditions[other]+":\n\n"+s.describe(steps))
		}
	}
	if summary != "" {
		problem.Warn(ctx, problem.New(summary, "%s", strings.Join(parts, "\n\n")))
	}
}

// conditions say when an apply turns out to be another action than its plan expected.
var conditions = map[Action]string{
	Install: "If the cluster has none of the bundle's objects when this is applied, it is an install, and these run",
	Upgrade: "If the cluster has the release when this is applied, but not as yaml says, it is an upgrade, and these run",
}

func (s Spec) isKnown() bool {
	return !slices.ContainsFunc(s.All(), func(d Document) bool { return !payload.Known(d.Manifest) })
}

// headingOf names a hook, since the CLI shows only one of the warnings that share a summary.
func headingOf(steps []step) string {
	if len(steps) == 1 {
		return "1 hook, " + steps[0].name()
	}
	return fmt.Sprintf("%d hooks, first %s", len(steps), steps[0].name())
}

// describe has a line for every step, however many there are: each may announce a delete.
func (s Spec) describe(steps []step) string {
	lines := make([]string, len(steps))
	for i, next := range steps {
		lines[i] = fmt.Sprintf("  %s: %s", next.event, next.name())
		if effects := s.effectsOf(next); len(effects) > 0 {
			lines[i] += " (" + strings.Join(effects, "; ") + ")"
		}
	}
	return strings.Join(lines, "\n")
}

func (s Spec) effectsOf(next step) []string {
	var effects []string
	for _, effect := range []struct {
		applies bool
		text    string
	}{
		{next.twin != nil, "stands in for the ordinary object of that name"},
		{next.policy.before, "an earlier one is deleted first"},
		{!next.policy.before && s.mayRecreateTwin(next), "deleted and created anew if it cannot change in place"},
		{next.policy.succeeded, "deleted on success"},
		{next.policy.failed, "deleted on failure"},
		{next.policy != deletePolicy{} && next.Ref.GroupKind().HoldsData(), "its data is lost"},
	} {
		if effect.applies {
			effects = append(effects, effect.text)
		}
	}
	return effects
}

func warnOfSkipped(ctx context.Context, hooks []Hook) {
	for _, hook := range hooks {
		if e, found := hook.unknownEvent(); found {
			problem.Warn(ctx, problem.New("A hook is skipped: "+hook.name(), "%s has the event %q in %s, which Helm does not know, so it is never created. "+
				"To make it an ordinary object, set that annotation to null in patches, or set helm_hooks = false.", hook.name(), e, hookAnnotation))
		}
	}
}

// WarnOfUnknownHooks names the hooks of the stored text, which are all that a plan with an unknown one can go by.
func (s Spec) WarnOfUnknownHooks(ctx context.Context) {
	s.Content = s.Before
	if steps := s.steps("", Upgrade.events()...); len(steps) > 0 {
		problem.Warn(ctx, problem.New("The bundle may run "+headingOf(steps), "The bundle depends on values that are known only after apply. "+
			"If they change it, the upgrade hooks of the new text run, or the delete hooks if that is empty. So far the upgrade hooks are:\n\n%s", s.describe(steps)))
	}
}

// expectHooks lets the checks of the ordinary objects know of the namespaces, accounts and kinds that hooks bring.
func (r *run) expectHooks() {
	for _, next := range r.steps(r.cluster.Namespace, r.Action.events()...) {
		r.cluster.Expect(next.Manifest)
	}
}
