package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// deletedKept is how many deleted objects a shared watch remembers.
const deletedKept = 200

// Subscription gives the objects of one kind in one namespace, as a watch last reported them. All of a client's
// subscriptions to the same objects share one list and one watch. The objects are out of date during an outage, and
// behind a gateway that buffers responses.
type Subscription struct {
	shared *sharedWatch
	owner  *sharedWatches
}

type collection struct {
	resource  Resource
	namespace string
}

// sharedWatches are those of one client. The zero value is ready.
type sharedWatches struct {
	mu      sync.Mutex
	running map[collection]*sharedWatch
}

type sharedWatch struct {
	collection
	stop context.CancelFunc
	// subscribers is guarded by the lock of the sharedWatches.
	subscribers int

	mu sync.RWMutex
	// objects are by uid. It is nil until they have been listed, and while that is denied.
	objects map[string]map[string]any
	deleted []map[string]any
}

// Subscribe returns at once, before the objects are listed. The caller must Close the subscription, once.
func (c *Client) Subscribe(ctx context.Context, resource Resource, namespace string) *Subscription {
	if !resource.Namespaced {
		namespace = ""
	}
	key, all := collection{resource, namespace}, &c.watches
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.running == nil {
		all.running = map[collection]*sharedWatch{}
	}
	if all.running[key] == nil {
		all.running[key] = c.startWatch(ctx, key)
	}
	all.running[key].subscribers++
	return &Subscription{shared: all.running[key], owner: all}
}

// Close ends the subscription. Closing the last subscription stops the shared watch.
func (s *Subscription) Close() {
	s.owner.mu.Lock()
	defer s.owner.mu.Unlock()
	s.shared.subscribers--
	if s.shared.subscribers == 0 {
		s.shared.stop()
		delete(s.owner.running, s.shared.collection)
	}
}

// Objects returns the matching objects, sorted by name, and the last state of those that were recently deleted. The
// objects lack managedFields, and must not be changed. Listed is false before the first list, and while RBAC forbids
// the list verb.
func (s *Subscription) Objects(match func(map[string]any) bool) (live, deleted []map[string]any, listed bool) {
	s.shared.mu.RLock()
	defer s.shared.mu.RUnlock()
	for _, object := range s.shared.objects {
		if match(object) {
			live = append(live, object)
		}
	}
	slices.SortFunc(live, func(a, b map[string]any) int { return cmp.Compare(payload.Meta(a, "name"), payload.Meta(b, "name")) })
	deleted = slices.DeleteFunc(slices.Clone(s.shared.deleted), func(object map[string]any) bool { return !match(object) })
	return live, deleted, s.shared.objects != nil
}

func (c *Client) startWatch(ctx context.Context, key collection) *sharedWatch {
	// Detach the watch from the first subscriber's context, because other subscribers may need the watch for longer.
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	shared := &sharedWatch{collection: key, stop: stop}
	go func() {
		err := problem.Guard(func() error {
			shared.listAndWatch(ctx, &watcher{client: c, resource: key.resource, namespace: key.namespace})
			return nil
		})
		if err != nil {
			tflog.Error(ctx, "A shared watch has stopped", map[string]any{"kind": key.resource.Kind, "error": err.Error()})
		}
	}()
	return shared
}

// listAndWatch lists, watches for as long as that works, and lists again, until ctx ends.
func (s *sharedWatch) listAndWatch(ctx context.Context, w *watcher) {
	for {
		began := time.Now()
		objects, err := w.listObjects(ctx)
		// Pause in proportion to the time that the list took, so that a large namespace is listed less often.
		pause := min(max(time.Second, 5*time.Since(began)), watchTimeout/2)
		switch {
		case err == nil:
			s.replaceObjects(objects)
		case Denied(err):
			// Try both the list and the watch again later, because the same apply may still grant the RBAC permissions.
			s.withLock(func() { s.objects = nil })
			pause = watchTimeout
			w.watchIsForbidden = false
		}
		for err == nil && !w.watchIsForbidden {
			err = w.watchOnce(ctx, s.handleEvent)
		}
		if !w.sleepBeforePoll(ctx, pause) {
			return
		}
	}
}

// replaceObjects stores the result of a list, and records the objects that the list lacks as deleted.
func (s *sharedWatch) replaceObjects(objects []map[string]any) {
	s.withLock(func() {
		earlier := s.objects
		s.objects = make(map[string]map[string]any, len(objects))
		for _, object := range objects {
			s.storeObject(object)
		}
		for uid, object := range earlier {
			if s.objects[uid] == nil {
				s.removeObject(object)
			}
		}
	})
}

func (s *sharedWatch) handleEvent(object map[string]any, deleted bool) (stop bool) {
	s.withLock(func() {
		s.storeObject(object)
		if deleted {
			s.removeObject(object)
		}
	})
	return false
}

func (s *sharedWatch) storeObject(object map[string]any) {
	// Drop managedFields to save memory. They are half of a pod's size.
	delete(payload.Object(object, "metadata"), "managedFields")
	s.objects[payload.Meta(object, "uid")] = object
}

func (s *sharedWatch) removeObject(object map[string]any) {
	delete(s.objects, payload.Meta(object, "uid"))
	s.deleted = append(s.deleted[max(0, len(s.deleted)+1-deletedKept):], object)
}

func (s *sharedWatch) withLock(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}
