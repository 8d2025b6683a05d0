package session

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Cluster is one connection, with what the session's resources need to know of each other's work on it.
type Cluster struct {
	*cluster.Client
	// Protected are the kinds that nothing may delete.
	Protected kinds.Selection

	expected    table[named, bool]
	expectsAny  atomic.Bool
	definitions table[kinds.Kind, *definition]
	managed     table[cluster.Ref, *[]byte]
	locks       table[cluster.Ref, *sync.Mutex]
	adopting    table[cluster.Ref, bool]
	handOvers   handOvers
	declared    declared
}

type named struct {
	kind kinds.Kind
	name string
}

// definition is a CRD as it is about to be applied.
type definition struct {
	manifest map[string]any
	schemas  table[string, func() *openapi.Schema]
}

// Expect notes that the run applies a manifest, so that the checks of others know what is on its way.
func (c *Cluster) Expect(manifest map[string]any) {
	kind := kinds.Of(manifest)
	c.expected.set(named{kind, payload.Meta(manifest, "name")}, true)
	c.expectsAny.Store(true)
	if kind == kinds.CRD {
		c.definitions.set(kinds.DefinedBy(manifest), &definition{manifest: manifest})
	}
}

// Expects reports whether the run applies an object of that kind and name.
func (c *Cluster) Expects(kind kinds.Kind, name string) bool {
	return c.expected.get(named{kind, name})
}

// ExpectsAny reports whether the run applies any object, as far as it has been planned.
func (c *Cluster) ExpectsAny() bool { return c.expectsAny.Load() }

// Redefines reports whether the run applies the kind's CRD.
func (c *Cluster) Redefines(kind kinds.Kind) bool { return c.definitions.get(kind) != nil }

// ComingSchema returns the schema that the run is about to give an object's kind and version, or nil.
func (c *Cluster) ComingSchema(ref cluster.Ref) *openapi.Schema {
	crd := c.definitions.get(ref.GroupKind())
	if crd == nil {
		return nil
	}
	schema, _ := crd.schemas.add(ref.APIVersion, sync.OnceValue(func() *openapi.Schema { return ref.SchemaIn(crd.manifest) }))
	return schema()
}

// Manage notes that a resource in the state stands for the object, and what its private data is.
func (c *Cluster) Manage(ref cluster.Ref, private []byte) { c.managed.set(ref.AnyVersion(), &private) }

// Manager returns what Manage noted for the object that a manifest names.
func (c *Cluster) Manager(ref cluster.Ref) (private []byte, found bool) {
	for _, candidate := range c.candidates(ref) {
		if private := c.managed.get(candidate); private != nil {
			return *private, true
		}
	}
	return nil, false
}

// candidates returns the objects that a manifest may mean, since whether its kind has namespaces may not be known yet.
func (c *Cluster) candidates(ref cluster.Ref) []cluster.Ref {
	placed, bare := ref.AnyVersion(), ref.AnyVersion()
	placed.Namespace, bare.Namespace = cmp.Or(ref.Namespace, c.Namespace), ""
	return []cluster.Ref{placed, bare}
}

// MarkAdopting notes that a resource is about to adopt the object that a manifest names.
func (c *Cluster) MarkAdopting(ref cluster.Ref) {
	for _, candidate := range c.candidates(ref) {
		c.adopting.set(candidate, true)
	}
}

// IsAdopting reports whether Claim was called for the object.
func (c *Cluster) IsAdopting(ref cluster.Ref) bool { return c.adopting.get(ref.AnyVersion()) }

// Lock makes the resources that name one object take turns.
func (c *Cluster) Lock(ref cluster.Ref) (unlock func()) {
	mutex, _ := c.locks.add(ref.AnyVersion(), &sync.Mutex{})
	mutex.Lock()
	return mutex.Unlock
}
