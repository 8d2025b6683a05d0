package change

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Progress is how far a Job had got when it was last seen, or that a Pod has failed. It is empty for all else, and is stored.
type Progress string

// The stages of progress.
const (
	Running  Progress = "running"
	Complete Progress = "complete"
	Failed   Progress = "failed"
)

// ProgressOf reads a live object's progress.
func ProgressOf(live map[string]any) Progress {
	kind := kinds.Of(live)
	if kind == kinds.Pod && payload.Text(live, "status", "phase") == "Failed" {
		return Failed
	}
	if kind != kinds.Job {
		return ""
	}
	for _, condition := range payload.List(live, "status", "conditions") {
		if progress, ends := endings[payload.Text(condition, "type")]; ends && payload.Text(condition, "status") == "True" {
			return progress
		}
	}
	return Running
}

// endings are a Job's conditions that settle its outcome.
var endings = map[string]Progress{"Complete": Complete, "SuccessCriteriaMet": Complete, "Failed": Failed, "FailureTarget": Failed}

// Expires reports whether the object is a Job that is meant to disappear by itself.
func (r Recorded) Expires() bool {
	return r.Record.Ref.GroupKind() == kinds.Job && payload.At(r.Manifest, "spec", "ttlSecondsAfterFinished") != nil
}

// MayBeGone reports whether the object is a Job that counts as done once it has removed itself. A migration must not run twice unasked,
// so that is any which was not seen to fail, unless a wait for it has failed.
func (r Recorded) MayBeGone(waitFailed bool) bool {
	return r.Expires() && r.Run != Failed && (r.Run != Running || !waitFailed)
}
