package change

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
	HookAnnotation           = "helm.sh/hook"
	ResourcePolicyAnnotation = "helm.sh/resource-policy"
	weightAnnotation         = "helm.sh/hook-weight"
	deletePolicyAnnotation   = "helm.sh/hook-delete-policy"
)

// HelmAnnotations are the annotations that decide when an object is made and deleted.
var HelmAnnotations = []string{HookAnnotation, weightAnnotation, deletePolicyAnnotation, ResourcePolicyAnnotation}

// Event is a moment at which hooks run.
type Event string

const (
	preInstall  Event = "pre-install"
	postInstall Event = "post-install"
	preUpgrade  Event = "pre-upgrade"
	postUpgrade Event = "post-upgrade"
	preDelete   Event = "pre-delete"
	postDelete  Event = "post-delete"

	preRollback  Event = "pre-rollback"
	postRollback Event = "post-rollback"
)

var (
	applyEvents = []Event{preInstall, postInstall, preUpgrade, postUpgrade, preDelete, postDelete}
	// otherEvents are Helm's remaining events. A successful apply brings none of them.
	otherEvents = []Event{preRollback, postRollback, "test", "test-success"}
)

// IsDelete reports whether the event belongs to an uninstall.
func (e Event) IsDelete() bool { return e == preDelete || e == postDelete }

// Hook is an object that is made at its events, and not managed in between.
type Hook struct {
	Desired
	events []Event
	weight int
}

func annotation(tree map[string]any, key string) (text string, present bool) {
	return payload.Spell(payload.At(tree, "metadata", "annotations", key))
}

// annotationWords reads an annotation as Helm does a list: separated by commas, in any letter case.
func annotationWords(tree map[string]any, key string) []string {
	text, present := annotation(tree, key)
	if !present {
		return nil
	}
	words := strings.Split(strings.ToLower(text), ",")
	for i, word := range words {
		words[i] = strings.TrimSpace(word)
	}
	return words
}

// IsHook reports whether a manifest or a live object has the annotation of a hook.
func IsHook(tree map[string]any) bool {
	_, present := annotation(tree, HookAnnotation)
	return present
}

// HookOf reads an object's hook annotations.
func HookOf(desired Desired) (_ Hook, isHook bool) {
	hook := Hook{Desired: desired}
	for _, word := range annotationWords(desired.Manifest, HookAnnotation) {
		hook.events = append(hook.events, Event(word))
	}
	// To Helm, too, a weight that is no integer is 0.
	text, _ := annotation(desired.Manifest, weightAnnotation)
	if weight, err := strconv.Atoi(text); err == nil {
		hook.weight = weight
	}
	return hook, len(hook.events) > 0
}

// UnknownEvent returns the first event that Helm does not know. Helm skips such a hook altogether.
func (h Hook) UnknownEvent() (_ Event, found bool) {
	for _, event := range h.events {
		if !slices.Contains(applyEvents, event) && !slices.Contains(otherEvents, event) {
			return event, true
		}
	}
	return "", false
}

func (h Hook) runsAt(event Event) bool {
	_, skipped := h.UnknownEvent()
	return !skipped && slices.Contains(h.events, event)
}

// CanRun reports whether any apply runs the hook.
func (h Hook) CanRun() bool { return slices.ContainsFunc(applyEvents, h.runsAt) }

// Label reads like "Job.batch/shop/migrate (pre-install, pre-upgrade)".
func (h Hook) Label() string {
	return h.Key + " (" + strings.Join(annotationWords(h.Manifest, HookAnnotation), ", ") + ")"
}

// Executes reports whether the hook is a Job or a Pod, which does its work only as a new object.
func (h Hook) Executes() bool {
	return h.Ref.GroupKind() == kinds.Job || h.Ref.GroupKind() == kinds.Pod
}

// hooksAt returns the hooks of an event in the order in which they run: by weight, then by name, then as their kinds are installed.
func hooksAt(hooks []Hook, event Event) []Hook {
	due := slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !h.runsAt(event) })
	slices.SortStableFunc(due, func(a, b Hook) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.Ref.Name, b.Ref.Name), cmp.Compare(a.Ref.GroupKind().Stage(), b.Ref.GroupKind().Stage()))
	})
	return due
}

// HookDeletes says when a hook's object is deleted. Both the plan's warning and the deletes go by it.
type HookDeletes struct{ Before, OnSuccess, OnFailure bool }

// deletes reads the annotation. Spared says that the object is to be kept, or is an ordinary object too.
// An object that exists and is not deleted before is updated in place.
func (h Hook) deletes(spared bool) HookDeletes {
	kind, stated := h.Ref.GroupKind(), annotationWords(h.Manifest, deletePolicyAnnotation)
	var when HookDeletes
	switch {
	case spared, hasKeepAnnotation(h.Manifest), kind.Contents() != "":
	case stated == nil:
		// This is Helm's default, except that data goes only where the chart asks for it.
		when.Before = !kind.HoldsData()
	default:
		when.Before = slices.Contains(stated, "before-hook-creation")
		when.OnSuccess = slices.Contains(stated, "hook-succeeded")
		when.OnFailure = slices.Contains(stated, "hook-failed")
	}
	// An earlier run that was left would otherwise pass for this one, or block it for good.
	when.Before = (when.Before || h.Executes()) && h.Ref.Name != ""
	return when
}
