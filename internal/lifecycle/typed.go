package lifecycle

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// TypedManager writes for the typed resources. It is not DefaultManager, since an apply removes
// what its manager owns and does not send, and other resources set parts of the same objects under that name.
const TypedManager = "terraform-provider-kubernetes"

// takeDropped makes us the only owner of what a typed resource's update drops, so that the apply removes it.
// Its state shows keys that others added, so any manager may lose some. A whole takeover would also
// remove what the provider ignores, and what the arguments cannot express.
func (o *operation) takeDropped(ctx context.Context) error {
	if !o.Typed {
		return nil
	}
	before, _ := o.bodyOf(o.prior.Manifest)
	metadata, fields := o.droppedKeys(before), dropped(before, o.body, o.live, o.schema)
	if delete(fields, "f:metadata"); len(fields) > 0 {
		list, err := o.soleOwnership(fields)
		if err != nil {
			return err
		}
		metadata["managedFields"] = list
	}
	if len(metadata) == 0 {
		return nil
	}
	return o.patch(ctx, map[string]any{"metadata": metadata})
}

// droppedKeys returns the merge patch of metadata that removes dropped labels and annotations.
// An apply that removes our last one would take along those that have no owner.
func (o *operation) droppedKeys(before map[string]any) map[string]any {
	metadata := map[string]any{}
	for _, name := range []string{"labels", "annotations"} {
		path, removals := metadataPath.Field(name), map[string]any{}
		had, _ := path.Get(before).(map[string]any)
		for key := range had {
			if path.Field(key).Get(o.body) == nil {
				removals[key], metadata[name] = nil, removals
			}
		}
	}
	return metadata
}

// soleOwnership returns the managedFields in which those fields are ours alone.
func (o *operation) soleOwnership(fields map[string]any) ([]any, error) {
	// A stand-in holds the fields, since those that admission added have no owner to be taken from.
	standIn := ownership.Manager{Name: o.manager() + "-dropped", Applies: true}
	return ownership.Takeover{
		Manager:     o.manager(),
		Predecessor: func(m ownership.Manager) bool { return m == standIn },
		Contributor: func(m ownership.Manager) bool { return m.Subresource == "" },
		Rehearsal:   withApplier(WithName(nil, o.ref), o.manager(), fields),
	}.ManagedFields(withApplier(o.live, standIn.Name, fields))
}

func withApplier(object map[string]any, manager string, fields map[string]any) map[string]any {
	path := metadataPath.Field("managedFields")
	list, _ := path.Get(object).([]any)
	entry := map[string]any{"manager": manager, "operation": "Apply", "fieldsV1": fields}
	extended, _ := Replaced(object, path, append(slices.Clip(list), entry)).(map[string]any)
	return extended
}

// dropped returns, as a FieldsV1 tree, the parts of live that before has and after lacks.
func dropped(before, after, live any, schema *openapi.Schema) map[string]any {
	fields, had, has := map[string]any{}, parts(before, schema), parts(after, schema)
	for selector, part := range parts(live, schema) {
		_, known := had[selector]
		if _, kept := has[selector]; known && !kept {
			fields[selector] = everything(part)
		} else if below := dropped(had[selector].value, has[selector].value, part.value, part.schema); len(below) > 0 {
			fields[selector] = below
		}
	}
	return fields
}

func everything(whole part) map[string]any {
	fields := map[string]any{}
	for selector, part := range parts(whole.value, whole.schema) {
		fields["."], fields[selector] = map[string]any{}, everything(part)
	}
	return fields
}

type part struct {
	value  any
	schema *openapi.Schema
}

// parts returns the members of a value that have owners of their own, by their FieldsV1 selectors.
func parts(value any, schema *openapi.Schema) map[string]part {
	found := map[string]part{}
	if fields, ok := value.(map[string]any); ok && (schema == nil || !schema.Atomic) {
		for key, member := range fields {
			below, _ := schema.Field(key)
			found["f:"+key] = part{member, below}
		}
	}
	if items, ok := value.([]any); ok && schema.Merges() {
		for _, item := range items {
			found[itemSelector(item, schema.Keys)] = part{item, schema.Item()}
		}
	}
	return found
}

func itemSelector(item any, keys []string) string {
	prefix := "v:"
	if fields, ok := item.(map[string]any); ok && len(keys) > 0 {
		identity := map[string]any{}
		for _, key := range keys {
			if value, has := fields[key]; has {
				identity[key] = value
			}
		}
		prefix, item = "k:", identity
	}
	text, _ := json.Marshal(item)
	return prefix + string(text)
}
