package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// conditions say when an apply turns out to be another action than its plan expected.
var conditions = map[change.Action]string{
	change.Install: "If the cluster has none of the bundle's objects when this is applied, it is an install, and these run",
	change.Upgrade: "If the cluster has the release when this is applied, but not as yaml says, it is an upgrade, and these run",
}

// announceHooks names the hooks of the expected action, and those of any other that is possible.
func (k *checker) announceHooks(ctx context.Context, expected change.Action, possible []change.Action) {
	var (
		summary string
		parts   []string
	)
	if hooks := k.hookRuns(expected); len(hooks) > 0 {
		verb, reason := "will", "This is an "+string(expected)+", so these run"
		if expected == change.Upgrade && k.HasUnknownValues() {
			verb, reason = "may", "If the values that are not known yet change an object, these run"
		}
		summary = fmt.Sprintf("The %s %s run %s", k.Words().Resource, verb, headingOf(hooks))
		parts = append(parts, reason+" in turn:\n\n"+describeHooks(hooks))
	}
	for _, other := range possible {
		if hooks := k.hookRuns(other); other != expected && len(hooks) > 0 {
			summary = cmp.Or(summary, "The bundle runs no hook, unless the apply finds that one is due: "+hooks[0].Name())
			parts = append(parts, conditions[other]+":\n\n"+describeHooks(hooks))
		}
	}
	if summary != "" {
		problem.Warn(ctx, problem.New(summary, "%s", strings.Join(parts, "\n\n")))
	}
}

func headingOf(hooks []change.HookRun) string {
	if len(hooks) == 1 {
		return "1 hook, " + hooks[0].Name()
	}
	return fmt.Sprintf("%d hooks, first %s", len(hooks), hooks[0].Name())
}

// describeHooks has a line for every run, however many there are, since each may announce a delete.
func describeHooks(hooks []change.HookRun) string {
	lines := make([]string, len(hooks))
	for i, hook := range hooks {
		lines[i] = fmt.Sprintf("%s: %s", hook.Event, hook.Name())
		if effects := effectsOf(hook); len(effects) > 0 {
			lines[i] += " (" + strings.Join(effects, "; ") + ")"
		}
	}
	return problem.IndentedInFull(lines)
}

func effectsOf(hook change.HookRun) []string {
	var effects []string
	for _, effect := range []struct {
		applies bool
		text    string
	}{
		{hook.Twin != nil, "stands in for the ordinary object of that name"},
		{hook.Deletes.Before, "an earlier one is deleted first"},
		{!hook.Deletes.Before && hook.MayRecreate, "deleted and recreated if it cannot change in place"},
		{hook.Deletes.OnSuccess, "deleted on success"},
		{hook.Deletes.OnFailure, "deleted on failure"},
		{hook.Deletes != change.HookDeletes{} && hook.Ref.GroupKind().HoldsData(), "its data is lost"},
	} {
		if effect.applies {
			effects = append(effects, effect.text)
		}
	}
	return effects
}

func warnOfUnknownEvents(ctx context.Context, hooks []change.Hook) {
	for _, hook := range hooks {
		if event, found := hook.UnknownEvent(); found {
			problem.Warn(ctx, problem.New("A hook is skipped: "+hook.Name(), "%s has the event %q in %s, which Helm does not know, so it is never created. "+
				"To make it an ordinary object, set that annotation to null in patches, or set helm_hooks = false.", hook.Name(), event, change.HookAnnotation))
		}
	}
}

func (k *checker) warnOfSkippedDeleteHooks(ctx context.Context) {
	if reason := k.ObjectOfOthers(); reason != "" && k.HasDeleteHooks() {
		problem.Warn(ctx, problem.New("The delete hooks do not run: "+k.Stored.Hooks[0].Name(), "%s. The hooks might harm what is somebody else's, so they are skipped.", reason))
	}
}

// announceUnknownHooks names the hooks of the stored content and the objects that earlier hooks have left.
// Those are all that a plan with unknown content can go by.
func (k *checker) announceUnknownHooks(ctx context.Context) {
	if k.HookNamespace == nil {
		return
	}
	stored := *k
	stored.Content = k.Stored
	upgrade, uninstall := stored.hookRuns(change.Upgrade), stored.hookRuns(change.Uninstall)
	var parts []string
	if len(upgrade) > 0 {
		parts = append(parts, "If they change it, its new upgrade hooks run. So far those are:\n\n"+describeHooks(upgrade))
	}
	if len(uninstall) > 0 {
		parts = append(parts, "If they empty it, these run:\n\n"+describeHooks(uninstall))
	}
	leftovers := k.listSpentHooks(ctx)
	if len(leftovers) > 0 {
		parts = append(parts, "A new hook deletes an earlier hook's object that has its name, such as:\n\n"+problem.IndentedInFull(leftovers))
	}

	var summary string
	switch hooks := slices.Concat(upgrade, uninstall); {
	case len(hooks) > 0:
		summary = "The " + k.Words().Resource + " may run " + headingOf(hooks)
	case len(leftovers) > 0:
		summary = "A hook of the " + k.Words().Resource + " may delete " + leftovers[0]
	default:
		return
	}
	problem.Warn(ctx, problem.New(summary, "The %s depends on values that are known only after apply. %s", k.Words().Resource, strings.Join(parts, "\n\n")))
}

// usualHooks are the kinds that charts use as hooks.
var usualHooks = []cluster.Resource{
	{APIVersion: "batch/v1", Kind: "Job", Plural: "jobs", Namespaced: true},
	{APIVersion: "v1", Kind: "Pod", Plural: "pods", Namespaced: true},
	{APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true},
	{APIVersion: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true},
	{APIVersion: "v1", Kind: "ServiceAccount", Plural: "serviceaccounts", Namespaced: true},
	{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role", Plural: "roles", Namespaced: true},
	{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "RoleBinding", Plural: "rolebindings", Namespaced: true},
}

// listSpentHooks names the objects that hooks have left in the resource's namespace.
func (k *checker) listSpentHooks(ctx context.Context) []string {
	if k.cluster == nil {
		return nil
	}
	var (
		mu    sync.Mutex
		names []string
	)
	// A kind that may not be listed adds no names, and the warning says that its list is of examples.
	_ = parallel.Each(ctx, k.cluster.Width, usualHooks, func(resource cluster.Resource) error {
		objects, err := k.listMetadata(ctx, resource, cmp.Or(*k.HookNamespace, k.Namespace))
		mu.Lock()
		defer mu.Unlock()
		for _, live := range objects {
			if change.IsHook(live) {
				names = append(names, cluster.RefOf(live).String())
			}
		}
		return err
	})
	slices.Sort(names)
	return names
}
