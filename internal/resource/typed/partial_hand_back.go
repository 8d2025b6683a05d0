package typed

import (
	"context"
	"os"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// handBackIfAsked prepares an object for hashicorp/kubernetes, during the refresh that `kubemorph back` runs. It
// changes only managedFields.
//
// We write part of an object by a merge patch, and hashicorp/kubernetes by server-side apply. The server keeps separate
// entries for the two even under one manager's name, so that provider's next change to a value that we wrote would
// conflict.
func handBackIfAsked(ctx context.Context, r request, ref cluster.Ref, keys []morph.Path) error {
	if os.Getenv(migrate.HandBackVariable) == "" {
		return nil
	}
	defer r.client.Lock(ref)()
	name, manager := object.WithName(nil, ref), managerIn(r.state)
	_, err := object.Edit{
		Spec:  object.Spec{Manifest: name, Manager: manager},
		Prior: &object.Prior{Manifest: name, Record: object.Record{Ref: ref}},
		Change: func(d object.Draft) (map[string]any, error) {
			return withFieldsAsApplied(d, manager, keys)
		},
	}.Undo(ctx, r.client)
	return err
}

// withFieldsAsApplied returns the live object with all of a manager's fields in its entry for server-side apply.
// That entry also gets the keys which nobody owns, so that dropping one from the configuration removes it.
func withFieldsAsApplied(d object.Draft, manager string, keys []morph.Path) (map[string]any, error) {
	takeover := ownership.Takeover{Manager: manager, Predecessor: ownership.Named(manager)}
	owned := ownership.Owned(d.Live, ownership.Anyone)
	for _, key := range keys {
		if key.Get(d.Live) != nil && !owned.Along(d.Live, key).Any() {
			takeover.Remove = append(takeover.Remove, key)
		}
	}
	managedFields, err := takeover.ManagedFields(d.Live, d.Schema)
	if managedFields == nil || err != nil {
		return d.Live, err
	}
	return ownership.WithManagedFields(d.Live, managedFields), nil
}

// keysIn returns the path in the object of each key that the arguments set.
func (p partial) keysIn(arguments map[string]any) []morph.Path {
	var keys []morph.Path
	for name, path := range p.objectPaths(p.targetRef(arguments).Kind) {
		entries, _ := arguments[name].(map[string]any)
		for key := range entries {
			keys = append(keys, path.Field(key))
		}
	}
	return keys
}
