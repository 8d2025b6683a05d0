package object

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Pending is why a resource's next apply has work to do although no argument has changed.
// The attribute `pending` shows a sentence for it. Decisions go by this code, which is stored.
type Pending string

// The reasons that decisions depend on. Any other has no code.
const (
	// UnknownCluster means that the refresh was skipped, because the connection was not known.
	UnknownCluster Pending = "unknownCluster"
	// StoredAccess means that the refresh was skipped, because the stored kube_config does not work.
	StoredAccess Pending = "storedAccess"
	// LostWriteOnly means that a write-only value is no longer in the object.
	LostWriteOnly Pending = "lostWriteOnly"
)

// Sentence returns the value of the attribute `pending`, or "".
func (p Pending) Sentence() string {
	return map[Pending]string{
		UnknownCluster: "not refreshed: the provider's settings were not known",
		StoredAccess:   "not refreshed: the stored kube_config does not work",
		LostWriteOnly:  "a write-only value is missing from the object",
	}[p]
}

// SkipsRefresh reports whether the reason is that the refresh did not get to the cluster.
func (p Pending) SkipsRefresh() bool { return p == UnknownCluster || p == StoredAccess }

// Unfinished says why an apply has work to do after that failure.
func Unfinished(failure error) string {
	return "the last apply did not finish: " + problem.List(failure)[0].Summary
}
