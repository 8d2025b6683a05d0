package ownership

import (
	"bytes"
	"encoding/json"
	"maps"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Takeover moves fields to our manager. Applying over another manager only shares
// them, so a key dropped from the manifest would stay in the cluster.
type Takeover struct {
	Manager string
	// Predecessor picks the managers that lose all their fields to us.
	Predecessor func(Manager) bool
	// Contributor picks the managers that lose just the fields which Rehearsal, the answer to a dry run, shows as ours.
	Contributor func(Manager) bool
	Rehearsal   map[string]any
	// Except is a top-level key whose fields we neither take nor keep.
	Except string
}

// ManagedFields returns the list that live must have afterwards, or nil if it has it already.
func (t Takeover) ManagedFields(live map[string]any) ([]any, error) {
	wanted, err := union(Owned(t.Rehearsal, Is(t.Manager)))
	if err != nil {
		return nil, err
	}
	ours, list, moved := fieldpath.NewSet(), []any{}, false
	for _, entry := range entries(live) {
		tree, _ := entry["fieldsV1"].(map[string]any)
		fields := Fields{tree}
		if t.takesAll(managerOf(entry)) && HoldsStringData(live, fields) {
			fields, moved = stringDataAsData(tree), true
		}
		held, err := union(fields)
		if err != nil {
			return nil, err
		}
		taken := t.taken(managerOf(entry), held, wanted)
		ours = ours.Union(taken)
		if Is(t.Manager)(managerOf(entry)) {
			moved = moved || !taken.Equals(held)
			continue
		}
		moved = moved || !taken.Empty()
		if list, err = appendEntry(list, entry, held.Difference(taken)); err != nil {
			return nil, err
		}
	}
	if !moved {
		return nil, nil
	}
	entry := map[string]any{"manager": t.Manager, "operation": "Apply", "apiVersion": live["apiVersion"], "fieldsType": "FieldsV1"}
	list, err = appendEntry(list, entry, ours)
	return sendable(list), err
}

// Release returns live with a manager's fields owned by nobody, so that it stands in nobody's way.
func Release(live map[string]any, manager Manager) map[string]any {
	var list []any
	for _, entry := range entries(live) {
		if managerOf(entry) != manager {
			list = append(list, entry)
		}
	}
	if len(list) == len(entries(live)) {
		return live
	}
	return withEntries(live, list)
}

// InOwnVersion returns live with every manager's fields counted in the version that it was read in.
func InOwnVersion(live map[string]any) map[string]any {
	var list []any
	for _, entry := range entries(live) {
		entry = maps.Clone(entry)
		entry["apiVersion"] = live["apiVersion"]
		list = append(list, entry)
	}
	return withEntries(live, list)
}

func withEntries(live map[string]any, list []any) map[string]any {
	metadata, ok := live["metadata"].(map[string]any)
	if !ok {
		return live
	}
	live, metadata = maps.Clone(live), maps.Clone(metadata)
	live["metadata"], metadata["managedFields"] = metadata, sendable(list)
	return live
}

// sendable works around the server, which ignores an empty list and takes one empty entry for it.
func sendable(list []any) []any {
	if len(list) == 0 {
		return []any{map[string]any{}}
	}
	return list
}

// HoldsStringData reports whether an apply of a Secret's stringData left those fields.
// Its values are stored in data, where nobody owns them, so that no later apply would remove one.
func HoldsStringData(live map[string]any, fields Fields) bool {
	return kinds.Of(live) == kinds.Secret && len(fields.Field("stringData")) > 0
}

func stringDataAsData(tree map[string]any) Fields {
	rest := maps.Clone(tree)
	delete(rest, "f:stringData")
	return Fields{rest, {"f:data": tree["f:stringData"]}}
}

func (t Takeover) takesAll(manager Manager) bool {
	return Is(t.Manager)(manager) || t.Predecessor(manager)
}

func (t Takeover) taken(manager Manager, held, wanted *fieldpath.Set) *fieldpath.Set {
	switch {
	case t.takesAll(manager):
		return held.RecursiveDifference(fieldpath.NewSet(fieldpath.MakePathOrDie(t.Except)))
	case t.Contributor != nil && t.Contributor(manager):
		return held.Intersection(wanted)
	}
	return fieldpath.NewSet()
}

func union(fields Fields) (*fieldpath.Set, error) {
	all := fieldpath.NewSet()
	for _, tree := range fields {
		if len(tree) == 0 {
			continue
		}
		text, err := json.Marshal(tree)
		if err != nil {
			return nil, err
		}
		var set fieldpath.Set
		if err := set.FromJSON(bytes.NewReader(text)); err != nil {
			return nil, err
		}
		all = all.Union(&set)
	}
	return all, nil
}

func appendEntry(list []any, entry map[string]any, set *fieldpath.Set) ([]any, error) {
	if set.Empty() {
		return list, nil
	}
	text, err := set.ToJSON()
	if err != nil {
		return nil, err
	}
	entry = maps.Clone(entry)
	entry["fieldsV1"], err = payload.Parse(text)
	return append(list, entry), err
}
