package bundle

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Helm's annotations.
const (
	hookAnnotation           = "helm.sh/hook"
	weightAnnotation         = "helm.sh/hook-weight"
	deletePolicyAnnotation   = "helm.sh/hook-delete-policy"
	resourcePolicyAnnotation = "helm.sh/resource-policy"
)

// event is a moment at which hooks run.
type event string

const (
	preInstall  event = "pre-install"
	postInstall event = "post-install"
	preUpgrade  event = "pre-upgrade"
	postUpgrade event = "post-upgrade"
	preDelete   event = "pre-delete"
	postDelete  event = "post-delete"
)

var (
	bundleEvents = []event{preInstall, postInstall, preUpgrade, postUpgrade, preDelete, postDelete}
	// otherEvents are those that Helm knows, and that never come for a bundle.
	otherEvents = []event{"pre-rollback", "post-rollback", "test", "test-success"}
)

// Hook is an object that is made at its events, and not managed in between.
type Hook struct {
	Document
	events []event
	weight int
}

func annotation(object map[string]any, key string) (text string, present bool) {
	return payload.Spell(payload.At(object, "metadata", "annotations", key))
}

// words reads an annotation as Helm does a list: separated by commas, in any letter case.
func words(object map[string]any, key string) []string {
	text, present := annotation(object, key)
	if !present {
		return nil
	}
	all := strings.Split(strings.ToLower(text), ",")
	for i, word := range all {
		all[i] = strings.TrimSpace(word)
	}
	return all
}

func knowsHelmAnnotations(manifest map[string]any) bool {
	return !slices.ContainsFunc([]string{hookAnnotation, weightAnnotation, deletePolicyAnnotation, resourcePolicyAnnotation}, func(key string) bool {
		return isUnknownAt(manifest, "metadata", "annotations", key)
	})
}

func hookOf(document Document) (_ Hook, isHook bool) {
	hook := Hook{Document: document}
	for _, word := range words(document.Manifest, hookAnnotation) {
		hook.events = append(hook.events, event(word))
	}
	// To Helm, too, a weight that is no integer is 0.
	text, _ := annotation(document.Manifest, weightAnnotation)
	if weight, err := strconv.Atoi(text); err == nil {
		hook.weight = weight
	}
	return hook, len(hook.events) > 0
}

// unknownEvent returns the first event that Helm does not know. It skips such a hook altogether.
func (h Hook) unknownEvent() (_ event, found bool) {
	for _, e := range h.events {
		if !slices.Contains(bundleEvents, e) && !slices.Contains(otherEvents, e) {
			return e, true
		}
	}
	return "", false
}

func (h Hook) runsAt(e event) bool {
	_, skipped := h.unknownEvent()
	return !skipped && slices.Contains(h.events, e)
}

func (h Hook) canRun() bool { return slices.ContainsFunc(bundleEvents, h.runsAt) }

// label reads like "Job.batch/shop/migrate (pre-install, pre-upgrade)".
func (h Hook) label() string {
	return h.Key + " (" + strings.Join(words(h.Manifest, hookAnnotation), ", ") + ")"
}

// executes reports whether the hook is a Job or a Pod, which does its work only as a new object.
func (h Hook) executes() bool {
	return h.Ref.GroupKind() == kinds.Job || h.Ref.GroupKind() == kinds.Pod
}

// hooksAt returns the hooks of the events in the order in which they run: by weight, then by name, then as their kinds go in.
func hooksAt(hooks []Hook, events ...event) []Hook {
	var all []Hook
	for _, e := range events {
		due := slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !h.runsAt(e) })
		slices.SortStableFunc(due, func(a, b Hook) int {
			return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.Ref.Name, b.Ref.Name), cmp.Compare(a.Ref.GroupKind().Stage(), b.Ref.GroupKind().Stage()))
		})
		all = append(all, due...)
	}
	return all
}

// deletePolicy is when a hook's object is deleted. Both the plan's warning and the deletes go by it.
type deletePolicy struct{ before, succeeded, failed bool }

// deletePolicy reads the annotation. Spared says that the object is to be kept, or is an ordinary object of the bundle too.
// An object that exists and is not deleted before is updated in place.
func (h Hook) deletePolicy(spared bool) deletePolicy {
	kind, stated := h.Ref.GroupKind(), words(h.Manifest, deletePolicyAnnotation)
	var policy deletePolicy
	switch {
	case spared, isKept(h.Manifest), kind.Contents() != "":
	case stated == nil:
		// Helm's default, except that data is lost only where the chart asks for it.
		policy.before = !kind.HoldsData()
	default:
		policy = deletePolicy{
			slices.Contains(stated, "before-hook-creation"), slices.Contains(stated, "hook-succeeded"), slices.Contains(stated, "hook-failed"),
		}
	}
	// An earlier run that was left would otherwise pass for this one, or block it for good.
	policy.before = (policy.before || h.executes()) && h.Ref.Name != ""
	return policy
}

// needs reports whether the object is the hook's Namespace or CRD. Namespace is the connection's.
func (h Hook) needs(object map[string]any, namespace string) bool {
	switch kinds.Of(object) {
	case kinds.CRD:
		return kinds.DefinedBy(object) == h.Ref.GroupKind()
	case kinds.Namespace:
		return !h.Ref.GroupKind().ClusterScoped() && payload.Meta(object, "name") == cmp.Or(h.Ref.Namespace, namespace)
	}
	return false
}

func anyNeeds(hooks []Hook, object map[string]any, namespace string) bool {
	return slices.ContainsFunc(hooks, func(h Hook) bool { return h.needs(object, namespace) })
}
