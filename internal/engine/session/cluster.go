package session

import (
	"cmp"
	"context"
	"slices"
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
	*Replacements
	// Protected are the kinds that nothing may delete.
	Protected kinds.Selection
	Slots

	accepted    []cluster.Identity
	expected    table[named, bool]
	expectsAny  atomic.Bool
	definitions table[kinds.Kind, *definition]
	resources   table[cluster.Ref, *Resource]
	unfinished  table[cluster.Ref, *Resource]
	locks       table[cluster.Ref, *sync.Mutex]
	adopting    table[cluster.Ref, bool]
	intentions  intentions
	leaving     table[string, bool]
	catalog     atomic.Pointer[cluster.Catalog]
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

// ExpectedKinds returns the kinds whose CRDs the run applies.
func (c *Cluster) ExpectedKinds() []kinds.Kind {
	var defined []kinds.Kind
	c.definitions.entries.Range(func(key, _ any) bool {
		kind, _ := key.(kinds.Kind)
		defined = append(defined, kind)
		return true
	})
	return defined
}

// ProtectedCatalog returns the stored kinds of the API groups that may have a protected one. They are discovered once.
func (c *Cluster) ProtectedCatalog(ctx context.Context) (cluster.Catalog, error) {
	if known := c.catalog.Load(); known != nil {
		return *known, nil
	}
	catalog, err := c.Catalog(ctx, c.Protected.MayHave)
	if err == nil {
		c.catalog.Store(&catalog)
	}
	return catalog, err
}

// Accepts reports whether the provider's moved_to_clusters has the identity.
func (c *Cluster) Accepts(identity cluster.Identity) bool {
	return slices.ContainsFunc(c.accepted, func(accepted cluster.Identity) bool { return accepted.IsSurely(identity) })
}

// MarkLeaving notes that the run deletes the object with that uid. A dependent of several owners goes with the last of them.
func (c *Cluster) MarkLeaving(uid string) { c.leaving.set(uid, true) }

// IsLeaving reports whether MarkLeaving was called for the uid.
func (c *Cluster) IsLeaving(uid string) bool { return c.leaving.get(uid) }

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

// IsAdopting reports whether MarkAdopting was called for the object.
func (c *Cluster) IsAdopting(ref cluster.Ref) bool { return c.adopting.get(ref.AnyVersion()) }

// Lock makes the resources that name one object take turns.
func (c *Cluster) Lock(ref cluster.Ref) (unlock func()) {
	mutex, _ := c.locks.add(ref.AnyVersion(), &sync.Mutex{})
	mutex.Lock()
	return mutex.Unlock
}
