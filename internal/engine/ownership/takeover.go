package ownership

import (
	"maps"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Takeover moves fields to our field manager by rewriting managedFields. An apply alone cannot do that: applying
// another manager's value only shares the field, and an apply never removes a shared field.
type Takeover struct {
	Manager string
	// Predecessor picks the managers that lose all their fields to us.
	Predecessor func(Manager) bool
	// Only, if set, is a body that limits the takeover. The predecessors' fields that this body lacks, such as the
	// server's defaults, are left without an owner.
	Only map[string]any
	// Contributor picks the managers that lose only some fields: the fields that we own in Rehearsal, which is the
	// response to a dry run.
	Contributor func(Manager) bool
	Rehearsal   map[string]any
	// Remove are paths of the live object that we become the only owner of, so that the next apply can remove them.
	Remove []morph.Path
	// Except are paths of the live object that we neither take nor keep.
	Except []morph.Path
}

// ManagedFields returns the managedFields that the live object must have after the takeover, or nil if no change is
// needed.
func (t Takeover) ManagedFields(live map[string]any, schema *openapi.Schema) ([]any, error) {
	removed := buildFieldSet(live, schema, t.Remove)
	excepted := buildFieldSet(live, schema, t.Except)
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
			ours = ours.Union(held.Intersection(buildFieldSet(t.Only, schema, []morph.Path{nil})))
			moved = true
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

// stringDataAsData returns the set with a Secret's stringData renamed to data. The server stores those values under
// data with no owner, so no later apply could otherwise remove them.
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

// RemoveManager returns the live object without a manager's entry in managedFields, so that the manager causes no more
// conflicts.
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

// InOwnVersion returns the live object with the apiVersion of each managedFields entry set to the object's own
// apiVersion.
func InOwnVersion(live map[string]any) map[string]any {
	var list []any
	for _, e := range listManagedFields(live) {
		e = maps.Clone(e)
		e["apiVersion"] = live["apiVersion"]
		list = append(list, map[string]any(e))
	}
	return WithManagedFields(live, list)
}

// WithManagedFields returns a copy of an object or a patch with metadata.managedFields set to the list.
func WithManagedFields(object map[string]any, list []any) map[string]any {
	return payload.With(object, withResetEntryIfEmpty(list), "metadata", "managedFields")
}

// withResetEntryIfEmpty replaces an empty list by a list with one empty entry. The server ignores empty managedFields,
// and clears them only for that value.
func withResetEntryIfEmpty(list []any) []any {
	if len(list) == 0 {
		return []any{map[string]any{}}
	}
	return list
}
