package session

import (
	"crypto/rand"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Resource is a resource of the state, as its refresh or its plan has described it.
type Resource struct {
	change.Request
	// Private is its private data, which Terraform does not give to a tainted resource's plan or delete.
	Private []byte
}

// Record notes a resource of the state under each of its objects.
func (c *Cluster) Record(resource Resource) {
	for _, recorded := range resource.Recorded {
		c.resources.set(recorded.Record.Ref.AnyVersion(), &resource)
	}
	for _, desired := range resource.Unreached() {
		c.unfinished.set(desired.Placed(c.Namespace), &resource)
	}
}

// UnfinishedResourceOf returns the resource whose failed create was to make the object, or nil.
func (c *Cluster) UnfinishedResourceOf(desired change.Desired) *Resource {
	return c.unfinished.get(desired.Placed(c.Namespace))
}

// ResourceOf returns the resource that has the object which a manifest names, or nil.
func (c *Cluster) ResourceOf(ref cluster.Ref) *Resource {
	for _, candidate := range c.candidates(ref) {
		if resource := c.resources.get(candidate); resource != nil {
			return resource
		}
	}
	return nil
}

// IsRecorded reports whether a resource of the state has the object.
func (c *Cluster) IsRecorded(ref cluster.Ref) bool { return c.ResourceOf(ref) != nil }

// RememberFirstCall keeps an update's request, in case Terraform goes on to plan a replacement. The id passes in the private data.
func (s *Session) RememberFirstCall(request change.Request) (id string) {
	id = rand.Text()
	s.firstCalls.set(id, &request)
	return id
}

// FirstCall returns the request that has the id, or nil.
func (s *Session) FirstCall(id string) *change.Request { return s.firstCalls.get(id) }
