package session

import (
	"slices"
	"sync"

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
func (c *Cluster) Intend(ref cluster.Ref, own Intention) (others []Intention) {
	c.intentions.mu.Lock()
	defer c.intentions.mu.Unlock()
	if c.intentions.byObject == nil {
		c.intentions.byObject = map[cluster.Ref][]Intention{}
	}
	key := c.Placed(ref)
	others = slices.Clone(c.intentions.byObject[key])
	c.intentions.byObject[key] = append(c.intentions.byObject[key], own)
	return others
}
