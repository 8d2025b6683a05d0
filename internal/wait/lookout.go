package wait

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/refusal"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

const (
	// lookTimeout bounds the look-ups that the verdict has to wait for.
	lookTimeout = 2 * time.Second
	// schemaTimeout allows for a large document, which is fetched only once.
	schemaTimeout = 10 * time.Second
	// mostListed is the most objects that one look-up reads.
	mostListed = 500
)

var (
	podResource          = cluster.Resource{APIVersion: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
	eventResource        = cluster.Resource{APIVersion: "v1", Kind: "Event", Plural: "events", Namespaced: true}
	replicaSetResource   = cluster.Resource{APIVersion: "apps/v1", Kind: "ReplicaSet", Plural: "replicasets", Namespaced: true}
	revisionResource     = cluster.Resource{APIVersion: "apps/v1", Kind: "ControllerRevision", Plural: "controllerrevisions", Namespaced: true}
	storageClassResource = cluster.Resource{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Plural: "storageclasses"}
)

// lookout reads what surrounds the awaited object. The user need not have the rights for that.
type lookout struct {
	handle cluster.Handle
	// denied holds the refusal for each resource, so that it is asked for only once.
	denied sync.Map
}

func (l *lookout) subject() string { return l.handle.Ref.String() }

func (l *lookout) list(ctx context.Context, resource cluster.Resource, selection cluster.Selection) ([]node, error) {
	if refusal, denied := l.denied.Load(resource); denied {
		return nil, refusal.(error)
	}
	selection.Namespace, selection.Limit = l.handle.Ref.Namespace, mostListed
	objects, err := l.handle.Client.List(ctx, resource, selection)
	if refusal.Code(err) == http.StatusForbidden {
		l.denied.Store(resource, err)
	}
	nodes := make([]node, len(objects))
	for i, object := range objects {
		nodes[i] = object
	}
	return nodes, err
}

// events returns the Events about an object, oldest first, or none if they cannot be read.
func (l *lookout) events(ctx context.Context, about node) []node {
	events, _ := l.list(ctx, eventResource, cluster.Selection{Fields: "involvedObject.uid=" + about.uid()})
	slices.SortStableFunc(events, byOccurrence)
	return events
}

func byOccurrence(a, b node) int { return occurred(a).Compare(occurred(b)) }

// occurred returns when an Event last happened. The two Event APIs keep that in different fields.
func occurred(event node) time.Time {
	for _, field := range []string{"series.lastObservedTime", "lastTimestamp", "eventTime"} {
		if moment := event.time(field); !moment.IsZero() {
			return moment
		}
	}
	return event.time("metadata.creationTimestamp")
}

// awaitsConsumer reports whether a claim gets no volume until a pod uses it.
// Its class says so, and for those who may not read that, its Events do.
func (l *lookout) awaitsConsumer(ctx context.Context, claim node) bool {
	const mode = "WaitForFirstConsumer"
	name := claim.text("spec.storageClassName")
	if name == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if classes, err := l.list(ctx, storageClassResource, cluster.Selection{Fields: "metadata.name=" + name}); err == nil {
		return len(classes) > 0 && classes[0].text("volumeBindingMode") == mode
	}
	return slices.ContainsFunc(l.events(ctx, claim), hasReason(mode))
}

func hasReason(reasons ...string) func(node) bool {
	return func(event node) bool { return slices.Contains(reasons, event.text("reason")) }
}

// schema returns that of the object's kind, or nil, which allows everything, if it cannot be had.
func (l *lookout) schema(ctx context.Context) *openapi.Schema {
	ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
	defer cancel()
	schema, _ := l.handle.Client.Schema(ctx, l.handle.Resource)
	return schema
}
