package wait

import (
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// snapshot is the awaited object, its related objects and their Events at one moment.
type snapshot struct {
	node
	now time.Time
	// related has the related objects by kind. It lacks a kind that is not listed yet, or that RBAC forbids listing.
	related map[cluster.Resource]listing
	// listFailed says that the last list of a related kind has failed, as it does if RBAC forbids it.
	listFailed bool
	// events are by the uid of their object, oldest first. It is nil if they are not listed.
	events map[string][]node
	// sources has the state of each ConfigMap and Secret that has been looked up.
	sources map[configSource]sourceState
	// schema returns the schema of the object's kind, or nil, which allows every field. It is a function because few
	// waits need the schema.
	schema func() *openapi.Schema
	// history is filled in by evaluateSnapshot.
	history history

	options Options
	// secrets, if set, hides the values of the Secrets that a failed container was given.
	secrets *apierror.Redactor
}

// listing is the objects of one kind that may belong to the awaited one.
type listing struct {
	live []node
	// deleted has the last state of the objects that were deleted during the wait.
	deleted []node
}

func (s snapshot) kindTraits() traits { return traitsByKind[kinds.Of(s.node)] }

func (s snapshot) eventsOf(object node) []node { return s.events[object.getUID()] }

// byObject groups Events as a snapshot holds them.
func byObject(events []node) map[string][]node {
	grouped := map[string][]node{}
	for _, event := range slices.SortedFunc(slices.Values(events), byOccurrence) {
		uid := event.textAt("involvedObject.uid")
		grouped[uid] = append(grouped[uid], event)
	}
	return grouped
}
