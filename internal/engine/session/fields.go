package session

import (
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Fields is what a bundle or a kubernetes_patch wants of one object.
type Fields struct {
	// Patch says that they are a kubernetes_patch's.
	Patch    bool
	Manifest map[string]any
	// Removed are a patch's paths to take out, and Computed those that a bundle leaves to others.
	Removed, Computed []morph.Path
}

// declared holds the Fields of one plan, by object.
type declared struct {
	mu     sync.Mutex
	fields map[cluster.Ref][]Fields
}

// Declare notes what a resource wants of an object, and returns what those of the other sort have noted.
// Resources are planned in any order, so whichever comes second is told of the first.
func (c *Cluster) Declare(ref cluster.Ref, own Fields) (others []Fields) {
	d, key := &c.declared, c.Placed(ref)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.fields == nil {
		d.fields = map[cluster.Ref][]Fields{}
	}
	d.fields[key] = append(d.fields[key], own)
	return slices.DeleteFunc(slices.Clone(d.fields[key]), func(f Fields) bool { return f.Patch == own.Patch })
}

// Placed is equal for all the ways in which manifests may name one object.
func (c *Cluster) Placed(ref cluster.Ref) cluster.Ref {
	if ref.GroupKind().ClusterScoped() {
		ref.Namespace = ""
	}
	return c.candidates(ref)[0]
}
