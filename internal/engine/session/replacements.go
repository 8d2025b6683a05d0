package session

import (
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Replacements carries from the delete of a replacement to its create what Terraform does not.
type Replacements struct {
	created  *created
	replicas table[cluster.Ref, change.PriorReplicas]

	mu       sync.Mutex
	handOffs []HandOff
}

// HandOff is the objects that a replaced resource has left for its successor.
type HandOff struct {
	// Request is the request of the delete. Its recorded objects were left in the cluster.
	change.Request
	// Results has each object as it was then, by key.
	Results map[string]*object.Result
}

// Leave offers objects to the create that follows.
func (r *Replacements) Leave(handOff HandOff) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handOffs = append(r.handOffs, handOff)
}

// Take returns the hand-off that has an object which a new resource wants, or else the hand-off of a failed create that wanted such an object.
// No other create gets it then.
func (r *Replacements) Take(request change.Request) (_ HandOff, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.handOffs, func(h HandOff) bool { return h.Type == request.Type && request.Overlaps(h.Recorded) })
	if at < 0 {
		at = slices.IndexFunc(r.handOffs, func(h HandOff) bool { return h.Type == request.Type && request.Retries(h.Request) })
	}
	if at < 0 {
		return HandOff{}, false
	}
	handOff := r.handOffs[at]
	r.handOffs = slices.Delete(r.handOffs, at, at+1)
	return handOff, true
}

// Untaken returns the objects that resources of a type have left, and that no create has taken so far.
// Each manifest has only the name, since the resource that is to prune the object does not know what the old one hid.
func (r *Replacements) Untaken(resourceType string) change.Inventory {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := change.Inventory{}
	for _, handOff := range r.handOffs {
		if handOff.Type != resourceType || handOff.Policy == change.Keep {
			continue
		}
		for key, recorded := range handOff.Recorded {
			recorded.Manifest, recorded.SourceText = object.WithName(nil, recorded.Record.Ref), nil
			all[key] = recorded
		}
	}
	return all
}

// NoteReplicas keeps the replica count of a deleted object for the new one that has the given name.
func (c *Cluster) NoteReplicas(ref cluster.Ref, prior change.PriorReplicas) {
	c.replicas.set(c.Placed(ref), prior)
}

// PriorReplicas returns what NoteReplicas kept, or the zero value.
func (c *Cluster) PriorReplicas(ref cluster.Ref) change.PriorReplicas {
	return c.replicas.get(c.Placed(ref))
}
