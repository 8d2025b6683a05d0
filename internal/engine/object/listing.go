package object

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

const (
	// fewestToList is how many objects of one kind in one namespace make a list cheaper than a read of each.
	fewestToList = 8
	// listPatience is short, since reads can take a list's place.
	listPatience = 5 * time.Second
)

// Listing holds objects as lists have just given them, to spare a read of each.
// That it lacks an object says nothing: the object is then read.
type Listing map[cluster.Ref]map[string]any

// collection is the objects of one kind in one namespace.
type collection struct {
	resource  cluster.Resource
	namespace string
}

// List reads the recorded objects with list requests, where a list is cheaper than single reads and RBAC allows it.
func List(ctx context.Context, c Cluster, records []Record) Listing {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	var (
		listing = Listing{}
		mu      sync.Mutex
		lists   sync.WaitGroup
	)
	slots := make(chan struct{}, c.Width())
	for where, wanted := range worthListing(records) {
		slots <- struct{}{}
		lists.Go(func() {
			defer func() { <-slots }()
			// The reads report whatever keeps a list from working.
			_ = problem.Guard(func() error {
				// The limit bounds the cost of a namespace that is full of other people's objects.
				objects, err := c.List(ctx, where.resource, cluster.Selection{Namespace: where.namespace, Limit: 2 * len(wanted)})
				mu.Lock()
				defer mu.Unlock()
				for _, object := range objects {
					if ref := cluster.RefOf(object); slices.Contains(wanted, ref) {
						listing[ref] = object
					}
				}
				return err
			})
		})
	}
	lists.Wait()
	return listing
}

// worthListing groups the objects by collection. Other people's Secrets are not ours to read, and their CRDs are too large.
func worthListing(records []Record) map[collection][]cluster.Ref {
	groups := map[collection][]cluster.Ref{}
	for _, record := range records {
		resource, known := record.resource()
		if kind := record.Ref.GroupKind(); known && kind != kinds.Secret && len(kind.Bulky()) == 0 {
			where := collection{resource, record.Ref.Namespace}
			groups[where] = append(groups[where], record.Ref)
		}
	}
	for where, refs := range groups {
		if len(refs) < fewestToList {
			delete(groups, where)
		}
	}
	return groups
}
