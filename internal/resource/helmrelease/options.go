package helmrelease

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file has the arguments that make a revision do more than its objects show.

func (r *release) announceOptions(ctx context.Context, d *draft, request change.Request) error {
	isUpgrade := d.action == change.Upgrade
	if d.ForceUpdate && isUpgrade {
		problem.Warn(ctx, problem.New("Every object is overwritten: "+r.ref().String(), "force_update is set, so the upgrade of %s also removes or resets what others "+
			"have set in its objects, such as an autoscaler's replica count.", r.ref()))
	}
	if d.Atomic {
		undo, _ := request.Undoing(change.RollBack, nil, nil)
		before, after := undo.HookRuns(undo.Action)
		announceUndoHooks(ctx, slices.Concat(before, after))
	}
	if !d.RecreatePods || !isUpgrade {
		return nil
	}
	pods, err := r.listPods(ctx, request.Objects)
	if err != nil || len(pods) == 0 {
		return err
	}
	if r.cluster().Protected.Has(kinds.Pod) {
		return problem.New("The object is protected", "recreate_pods would delete %s, and the provider's protected_kinds has its kind. Turn one of the two off.", pods.Records()[0].Ref)
	}
	problem.Warn(ctx, problem.New("Pods will be deleted: "+r.ref().String(), "recreate_pods is set, so the upgrade deletes all pods of the release's workloads at once. "+
		"These are now:\n\n%s", problem.IndentedInFull(pods.Keys())))
	return nil
}

func announceUndoHooks(ctx context.Context, hooks []change.HookRun) {
	var lines []string
	for _, hook := range hooks {
		lines = append(lines, string(hook.Event)+": "+hook.Name())
	}
	if len(lines) > 0 {
		problem.Warn(ctx, problem.New("A failure runs further hooks, first "+hooks[0].Name(), "atomic is set, so these run if the apply fails. "+
			"Each may delete an earlier object of its name:\n\n%s", problem.IndentedInFull(lines)))
	}
}

// listPods returns the pods that the workloads among some objects select, and that a controller will make again.
func (r *release) listPods(ctx context.Context, objects []change.Desired) (change.Inventory, error) {
	pods := change.Inventory{}
	for _, desired := range objects {
		selector := podSelectorOf(desired)
		if len(selector) == 0 {
			continue
		}
		selected, err := r.cluster().List(ctx, cluster.Pods, cluster.Selection{Namespace: desired.Ref.Namespace, Labels: selector.String(), MetadataOnly: true})
		if err != nil {
			return nil, object.Explain(err, desired.Ref, "searched for pods")
		}
		for _, pod := range selected {
			ref := cluster.Ref{APIVersion: cluster.Pods.APIVersion, Kind: cluster.Pods.Kind, Namespace: desired.Ref.Namespace, Name: payload.Meta(pod, "name")}
			if isMadeBy(pod, desired.Ref) {
				pods[ref.Key()] = change.Recorded{Record: object.Record{Ref: ref, Plural: cluster.Pods.Plural, UID: payload.Meta(pod, "uid")}}
			}
		}
	}
	return pods, nil
}

// podSelectorOf is empty for an object that keeps no pods running.
func podSelectorOf(desired change.Desired) labels.Set {
	kind := desired.Ref.GroupKind()
	written := payload.Object(desired.Manifest, "spec", "template", "metadata", "labels")
	if !kind.Scalable() && kind != (kinds.Kind{Group: "apps", Name: "DaemonSet"}) {
		return nil
	}
	if matched := payload.Object(desired.Manifest, "spec", "selector", "matchLabels"); matched != nil {
		written = matched
	}
	selector := labels.Set{}
	for key, value := range written {
		selector[key] = payload.Text(value)
	}
	return selector
}

// isMadeBy reports whether a pod's owner is the workload, or one of a Deployment's ReplicaSets. A selector may match the pods of others too.
func isMadeBy(pod map[string]any, workload cluster.Ref) bool {
	return slices.ContainsFunc(payload.List(pod, "metadata", "ownerReferences"), func(owner any) bool {
		kind, name := payload.Text(owner, "kind"), payload.Text(owner, "name")
		if workload.Kind == "Deployment" {
			return kind == "ReplicaSet" && strings.TrimSuffix(name, "-"+payload.Text(pod, "metadata", "labels", "pod-template-hash")) == workload.Name
		}
		return kind == workload.Kind && name == workload.Name
	})
}

// recreatePods deletes the workloads' pods after an upgrade, and waits for the new ones.
func (r *release) recreatePods(ctx context.Context, upgrade change.Request, outcome run.Outcome) error {
	pods, err := r.listPods(ctx, upgrade.Objects)
	if err != nil {
		return err
	}
	prune := change.Request{Type: upgrade.Type, Spec: upgrade.Spec, Recorded: pods, Wait: upgrade.Wait, WaitLimit: upgrade.WaitLimit, AllowDataLoss: upgrade.AllowDataLoss}
	_, pruneErr := run.Update(ctx, r.cluster(), prune)

	await := upgrade
	await.Recorded, await.Action, await.Resend = outcome.Objects, "", false
	_, awaitErr := run.Update(ctx, r.cluster(), await)
	return errors.Join(pruneErr, awaitErr)
}
