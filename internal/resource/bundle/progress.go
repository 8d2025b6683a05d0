package bundle

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Progress is how far a Job had got when it was last seen, or that a Pod has failed. It is empty for all else.
type Progress string

const (
	running  Progress = "running"
	complete Progress = "complete"
	failed   Progress = "failed"
)

func progressOf(live map[string]any) Progress {
	kind := kinds.Of(live)
	if kind.BuiltIn() && payload.Text(live, "status", "phase") == "Failed" && kind.Name == "Pod" {
		return failed
	}
	if kind != kinds.Job {
		return ""
	}
	for _, condition := range payload.List(live, "status", "conditions") {
		if progress, ends := endings[payload.Text(condition, "type")]; ends && payload.Text(condition, "status") == "True" {
			return progress
		}
	}
	return running
}

// endings are a Job's conditions that settle its outcome.
var endings = map[string]Progress{"Complete": complete, "SuccessCriteriaMet": complete, "Failed": failed, "FailureTarget": failed}

// expires reports whether the member is a Job that is meant to disappear by itself.
func (m Member) expires() bool {
	return m.Record.Ref.GroupKind() == kinds.Job && payload.At(m.manifest, "spec", "ttlSecondsAfterFinished") != nil
}

// mayBeGone reports whether the member has done its work and need not exist any more.
// A Job in a state that records no progress is taken to have, as it was when that state was written.
func (m Member) mayBeGone() bool { return m.expires() && m.Run != running && m.Run != failed }
