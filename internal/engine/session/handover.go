package session

import (
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// handOvers pairs the objects that one resource's plan deletes with those that another's takes over.
// The two are planned in any order, so whichever comes second is told of the first.
type handOvers struct {
	mu sync.Mutex
	// leaving says of each object whether it holds data.
	leaving map[cluster.Ref]bool
	taken   map[cluster.Ref]bool
}

// Leave notes that a plan deletes the object, and reports whether another resource is to take it over.
func (c *Cluster) Leave(ref cluster.Ref, holdsData bool) (taken bool) {
	h := &c.handOvers
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leaving == nil {
		h.leaving = map[cluster.Ref]bool{}
	}
	h.leaving[ref.AnyVersion()] = holdsData
	return h.taken[ref.AnyVersion()]
}

// Take notes that a plan takes over the object that a manifest names, and reports whether another resource is to delete it.
func (c *Cluster) Take(ref cluster.Ref) (leaving, holdsData bool) {
	h := &c.handOvers
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.taken == nil {
		h.taken = map[cluster.Ref]bool{}
	}
	for _, candidate := range c.candidates(ref) {
		h.taken[candidate] = true
		if data, found := h.leaving[candidate]; found {
			leaving, holdsData = true, data
		}
	}
	return leaving, holdsData
}
