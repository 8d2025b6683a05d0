package ownership

import (
	"maps"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Takeover moves fields to our manager. An apply removes only what its manager alone
// owns, and applying over another manager's value merely shares it.
type Takeover struct {
	Manager string
	// Predecessor picks the managers that lose all their fields to us.
	Predecessor func(Manager) bool
	// Only, if set, is a body. The predecessors' fields that it lacks, such as the server's defaults, go to nobody.
	Only map[string]any
	// Contributor picks the managers that lose just the fields which Rehearsal, the answer to a dry run, shows as ours.
	Contributor func(Manager) bool
	Rehearsal   map[string]any
	// Remove are paths of the live object that become ours alone, whoever owns them, if anyone.
	Remove []morph.Path
	// Except are paths of the live object that we neither take nor keep.
	Except []morph.Path
}

// ManagedFields returns the list that live must have afterwards, or nil if it has it already.
func (t Takeover) ManagedFields(live map[string]any, schema *openapi.Schema) ([]any, error) {
	removed, excepted := buildFieldSet(live, schema, t.Remove), buildFieldSet(live, schema, t.Except)
	wanted := fieldpath.NewSet()
	if rehearsed := Owned(t.Rehearsal, Is(t.Manager)); rehearsed.ownedChildren != nil {
		wanted = rehearsed.ownedChildren
	}
	had, ours, moved := fieldpath.NewSet(), removed, false
	var list []any
	for _, e := range listManagedFields(live) {
		manager, held := e.parseManager(), e.parseFieldSet()
		if Is(t.Manager)(manager) {
			had = held
		}
		taken := held.Intersection(removed)
		switch {
		case t.Only != nil && t.Predecessor(manager):
			ours, moved = ours.Union(held.Intersection(buildFieldSet(t.Only, schema, []morph.Path{nil}))), true
			continue
		case Is(t.Manager)(manager) || t.Predecessor(manager):
			held = stringDataAsData(live, held)
			taken = held.RecursiveDifference(excepted)
		case t.Contributor != nil && t.Contributor(manager):
			taken = taken.Union(held.Intersection(wanted))
		}
		ours = ours.Union(taken)
		if Is(t.Manager)(manager) {
			continue
		}
		moved = moved || !taken.Empty()
		var err error
		list, err = appendEntry(list, e, held.Difference(taken))
		if err != nil {
			return nil, err
		}
	}
	if !moved && ours.Equals(had) {
		return nil, nil
	}
	own := managedFieldsEntry{"manager": t.Manager, "operation": "Apply", "apiVersion": live["apiVersion"], "fieldsType": "FieldsV1"}
	list, err := appendEntry(list, own, ours)
	return withResetEntryIfEmpty(list), err
}

func appendEntry(list []any, e managedFieldsEntry, set *fieldpath.Set) ([]any, error) {
	if set.Empty() {
		return list, nil
	}
	changed, err := e.withFieldSet(set)
	return append(list, changed), err
}

// stringDataAsData counts a Secret's stringData as data. Its values are stored there, where
// nobody owns them, so that no later apply would remove one.
func stringDataAsData(live map[string]any, set *fieldpath.Set) *fieldpath.Set {
	if kinds.Of(live) != kinds.Secret {
		return set
	}
	stored := fieldpath.NewSet()
	set.Iterate(func(path fieldpath.Path) {
		path = path.Copy()
		if path[0].FieldName != nil && *path[0].FieldName == "stringData" {
			path[0] = fieldpath.PathElement{FieldName: new("data")}
		}
		stored.Insert(path)
	})
	return stored
}

// RemoveManager returns live with a manager's fields owned by nobody, so that it stands in nobody's way.
func RemoveManager(live map[string]any, manager Manager) map[string]any {
	var list []any
	for _, e := range listManagedFields(live) {
		if e.parseManager() != manager {
			list = append(list, map[string]any(e))
		}
	}
	if len(list) == len(listManagedFields(live)) {
		return live
	}
	return WithManagedFields(live, list)
}

// InOwnVersion returns live with every manager's fields counted in the version that it was read in.
func InOwnVersion(live map[string]any) map[string]any {
	var list []any
	for _, e := range listManagedFields(live) {
		e = maps.Clone(e)
		e["apiVersion"] = live["apiVersion"]
		list = append(list, map[string]any(e))
	}
	return WithManagedFields(live, list)
}

// WithManagedFields returns an object or a patch that has that list.
func WithManagedFields(object map[string]any, list []any) map[string]any {
	return payload.With(object, withResetEntryIfEmpty(list), "metadata", "managedFields")
}

// withResetEntryIfEmpty works around the server, which ignores an empty list and takes one empty entry for it.
func withResetEntryIfEmpty(list []any) []any {
	if len(list) == 0 {
		return []any{map[string]any{}}
	}
	return list
}
