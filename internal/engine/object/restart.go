package object

import (
	"context"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	// restartAnnotation has the time of the last restart, so that it tells nothing of the configuration.
	restartAnnotation = "kubemorph/restartedAt"
	// restartManager owns the annotation. Under the resource's own manager, the next apply would remove it and so restart the pods again.
	restartManager = "kubemorph-restart"
)

// Restart replaces the pods of a recorded workload, as `kubectl rollout restart` does. The spec has the manifest as it was applied.
func Restart(ctx context.Context, c Cluster, spec Spec, record Record) (*Result, error) {
	in := recordedIntent(spec, record)
	// Every attempt sets the same value, so one whose answer was lost causes no second restart.
	now := time.Now().UTC().Format(time.RFC3339Nano)
	return retry(ctx, c, in, func(bool) (*Result, error) {
		r, live, err := locate(ctx, c, in, wholeObject)
		if err != nil {
			return nil, in.subject(r).explain(err, "restarted")
		}
		if live == nil || !record.Describes(live) {
			return nil, problem.New("The object is gone", "%s was deleted since the plan, and so was not restarted. Plan again.", record.Ref)
		}
		wanted := payload.With(live, now, "spec", "template", "metadata", "annotations", restartAnnotation)
		answer, err := r.rewrite(ctx, live, wanted, cluster.Write{Manager: restartManager})
		if err != nil {
			return nil, in.subject(r).explain(err, "restarted")
		}
		return newResult(r, in, answer, record), nil
	})
}

// HasNewPods reports whether a workload's write has created it or has changed its pod template.
func (r *Result) HasNewPods() bool {
	return r.isNew || r.rollout.path != nil
}
