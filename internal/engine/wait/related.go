package wait

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	// readTimeout bounds each round of reads that a decision has to wait for.
	readTimeout = 4 * time.Second
	// schemaTimeout allows for a large document, which is fetched only once.
	schemaTimeout = 10 * time.Second
	// readsAtOnce is how many ConfigMaps and Secrets are read concurrently.
	readsAtOnce = 8
)

// reader builds snapshots of the awaited object's pods, Events and other related objects. RBAC permission for those is
// optional: what cannot be read is left out.
type reader struct {
	handle  cluster.Handle
	options Options

	watches map[cluster.Resource]*cluster.Subscription
	sources map[configSource]sourceState
	// listFailed is as in snapshot.
	listFailed bool

	kindSchema *openapi.Schema
	// schemaAsked is when the schema was last asked for.
	schemaAsked time.Time
}

// startWatches starts watching the object's related kinds and Events. Later calls do nothing.
func (r *reader) startWatches(ctx context.Context, t traits) {
	alone := t.pods == nil && t.related == nil
	if alone || r.watches != nil {
		return
	}
	r.watches = map[cluster.Resource]*cluster.Subscription{}
	for _, resource := range append(slices.Clip(t.related), eventResource) {
		r.watches[resource] = r.handle.Client.Subscribe(ctx, resource, r.handle.Ref.Namespace)
	}
}

func (r *reader) stopWatches() {
	for _, subscription := range r.watches {
		subscription.Close()
	}
}

// snapshotFromWatches returns the snapshot that the watches give, without a request.
func (r *reader) snapshotFromWatches(ctx context.Context, object node) snapshot {
	s := snapshot{
		node: object, now: time.Now(), related: map[cluster.Resource]listing{}, sources: r.sources, options: r.options,
		listFailed: r.listFailed,
		schema:     func() *openapi.Schema { return r.fetchSchema(ctx) },
	}
	if r.watches == nil {
		return s
	}
	uids := map[string]bool{object.getUID(): true}
	for _, resource := range s.kindTraits().related {
		live, deleted, listed := r.watches[resource].Objects(hasLabels(selectorFor(s, resource)))
		if listed {
			s.related[resource] = listing{toNodes(live), toNodes(deleted)}
		}
		for _, found := range slices.Concat(live, deleted) {
			uids[payload.Meta(found, "uid")] = true
		}
	}
	isRelated := func(event map[string]any) bool { return uids[payload.Text(event, "involvedObject", "uid")] }
	if events, _, listed := r.watches[eventResource].Objects(isRelated); listed {
		s.events = byObject(toNodes(events))
	}
	return s
}

// snapshotFromLists returns a snapshot for which the related objects are listed again, and the Events too if events is
// true. If a list fails or times out, the snapshot keeps the watch's data for that kind.
func (r *reader) snapshotFromLists(ctx context.Context, object node, events bool) snapshot {
	s := r.snapshotFromWatches(ctx, object)
	resources := slices.Clip(s.kindTraits().related)
	if events {
		resources = append(resources, eventResource)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	lists := make([][]map[string]any, len(resources))
	failures := make([]error, len(resources))
	var reading sync.WaitGroup
	for i, resource := range resources {
		reading.Go(func() { lists[i], failures[i] = r.handle.Client.List(ctx, resource, r.listSelection(s, resource)) })
	}
	reading.Wait()
	for i, resource := range resources {
		switch {
		case failures[i] != nil:
		case resource == eventResource:
			s.events = byObject(toNodes(lists[i]))
		default:
			s.related[resource] = s.related[resource].withNewList(toNodes(lists[i]))
		}
	}
	r.listFailed = errors.Join(failures[:len(s.kindTraits().related)]...) != nil
	s.now, s.listFailed = time.Now(), r.listFailed
	return s
}

func (r *reader) listSelection(s snapshot, resource cluster.Resource) cluster.Selection {
	selection := cluster.Selection{Namespace: r.handle.Ref.Namespace, Labels: selectorFor(s, resource).String()}
	if resource == eventResource && !slices.Contains(s.kindTraits().related, podResource) {
		selection.Fields = "involvedObject.uid=" + s.getUID()
	}
	return selection
}

// selectorFor returns the labels that the objects of a related kind share with the workload's pods.
func selectorFor(s snapshot, resource cluster.Resource) labels.Set {
	if resource == eventResource || !resource.Namespaced {
		return nil
	}
	return selectedLabels(s.node)
}

func hasLabels(wanted labels.Set) func(map[string]any) bool {
	return func(object map[string]any) bool {
		for key, value := range wanted {
			if payload.Text(object, "metadata", "labels", key) != value {
				return false
			}
		}
		return true
	}
}

// withNewList returns the listing with the result of a new list request. An object that the new list lacks is recorded
// as deleted.
func (l listing) withNewList(live []node) listing {
	exists := map[string]bool{}
	for _, object := range live {
		exists[object.getUID()] = true
	}
	return listing{live, slices.DeleteFunc(slices.Concat(l.deleted, l.live), func(object node) bool { return exists[object.getUID()] })}
}

// lookUpSources reads whether the ConfigMaps and Secrets exist and when they were last written, and keeps the results
// for later snapshots.
func (r *reader) lookUpSources(ctx context.Context, sources []configSource) {
	states := map[configSource]sourceState{}
	maps.Copy(states, r.sources)
	objects, failures := r.readSources(ctx, sources, cluster.Handle.Metadata)
	for i, used := range sources {
		switch object := objects[i]; {
		case failures[i] != nil:
			states[used] = sourceState{presence: unreadableSource}
		case object == nil:
			states[used] = sourceState{presence: absent}
		default:
			states[used] = sourceState{present, laterOf(object.createdAt(), object.lastWritten())}
		}
	}
	r.sources = states
}

func (r *reader) readSources(ctx context.Context, sources []configSource, part func(cluster.Handle) cluster.Handle) ([]node, []error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	objects, failures := make([]node, len(sources)), make([]error, len(sources))
	var reading sync.WaitGroup
	turns := make(chan struct{}, readsAtOnce)
	for i, used := range sources {
		turns <- struct{}{}
		reading.Go(func() {
			defer func() { <-turns }()
			objects[i], failures[i] = part(r.inNamespace(used.resource, used.name)).Get(ctx)
		})
	}
	reading.Wait()
	return objects, failures
}

func (r *reader) inNamespace(resource cluster.Resource, name string) cluster.Handle {
	return r.handle.Client.Handle(resource, cluster.Ref{Namespace: r.handle.Ref.Namespace, Name: name})
}

// fetchSchema returns the kind's schema. While there is none it asks again at intervals, because the server may publish
// a CRD's schema later than it serves the kind.
func (r *reader) fetchSchema(ctx context.Context) *openapi.Schema {
	if r.kindSchema == nil && time.Since(r.schemaAsked) >= readTimeout {
		ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
		defer cancel()
		r.kindSchema, _ = r.handle.Client.Schema(ctx, r.handle.Resource)
		r.schemaAsked = time.Now()
	}
	return r.kindSchema
}
