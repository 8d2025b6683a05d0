package session

import (
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Intention is what one resource's plan does with an object.
type Intention int

// The intentions.
const (
	// Holds is for an object that the resource has, and goes on having.
	Holds Intention = iota
	// Adopts is for an object that the resource takes over if it exists, or wants back from another.
	Adopts
	// Creates is for a new object.
	Creates
	// MayDelete is for an object that the resource has, and whose configuration is not known yet.
	MayDelete
	// MayDeleteData is MayDelete for an object that holds data, and whose loss is allowed.
	MayDeleteData
	// Deletes is for an object that the resource deletes for good.
	Deletes
	// DeletesData is Deletes for an object that holds data.
	DeletesData
)

type intentions struct {
	mu       sync.Mutex
	byObject map[cluster.Ref][]Intention
}

// Intend notes what a resource's plan does with an object, and returns what the plans before it do.
// Resources are planned in any order, so whichever comes second is told of the first.
// The cluster is nil if the connection is not known. All such connections count as one.
func (s *Session) Intend(c *Cluster, ref cluster.Ref, own Intention) (others []Intention) {
	if c != nil {
		return c.intentions.add(c.Placed(ref), own)
	}
	// The connection's namespace is not known either.
	return s.intentions.add(change.Desired{Ref: ref}.Placed("default"), own)
}

func (i *intentions) add(ref cluster.Ref, own Intention) (others []Intention) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.byObject == nil {
		i.byObject = map[cluster.Ref][]Intention{}
	}
	others = slices.Clone(i.byObject[ref])
	i.byObject[ref] = append(i.byObject[ref], own)
	return others
}

// IsWanted reports whether a resource has been planned, in this run, to create the object or to go on having it.
func (c *Cluster) IsWanted(ref cluster.Ref) bool {
	c.intentions.mu.Lock()
	defer c.intentions.mu.Unlock()
	return slices.ContainsFunc(c.intentions.byObject[c.Placed(ref)], func(intention Intention) bool { return intention <= Creates })
}
