package morph

import (
	"encoding/json"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Shape says how a view's Object lists what is unset. Its Hidden is the same in every shape.
type Shape string

const (
	// Shallow lists the unset fields of each object that is present, as null.
	Shallow Shape = ""
	// Compact lists nothing that is unset. A plan has to name the top-level keys
	// and metadata's keys before it knows their values, so outside a snapshot those keys stay, as null.
	Compact Shape = "compact"
	// Hashicorp is the shape of hashicorp/kubernetes. An unset object is an object of nulls,
	// an int-or-string is text, and only the sensitive paths and values of the Options are hidden.
	Hashicorp Shape = "hashicorp"
)

// blankMetadata is null in the view of an object that has just been applied.
var blankMetadata = append([]string{"deletionGracePeriodSeconds", "deletionTimestamp", "selfLink"}, volatileMetadata...)

// applyShape takes out of a planned or actual object what the shape leaves out.
func (o Options) applyShape(object map[string]any) any {
	switch o.Shape {
	case Compact:
		return o.compactObject(object)
	case Hashicorp:
		return o.withoutServerMetadata(object)
	default:
		return object
	}
}

func (o Options) compactObject(object map[string]any) any {
	if o.Snapshot {
		return withoutNulls(object)
	}
	top := make(map[string]any, len(object))
	for key, value := range object {
		top[key] = withoutNulls(value)
	}
	if metadata, ok := top["metadata"].(map[string]any); ok {
		for _, key := range metadataFields {
			if !hasKey(metadata, key) && !slices.Contains(blankMetadata, key) {
				metadata[key] = nil
			}
		}
	}
	if !o.Status {
		delete(top, "status")
	}
	return top
}

// withoutNulls drops the keys whose value is null. A list's items keep their places.
func withoutNulls(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			if value != nil {
				fields[key] = withoutNulls(value)
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = withoutNulls(item)
		}
		return items
	}
	return tree
}

// withoutServerMetadata leaves out what hashicorp/kubernetes leaves out of a managed object,
// so that a checksum which a module takes of the whole object stays the same.
func (o Options) withoutServerMetadata(object map[string]any) map[string]any {
	if o.Snapshot {
		return object
	}
	for _, key := range serverMetadata {
		object = payload.Object(nullAt(object, PathOf("metadata", key)))
	}
	if !o.Status {
		return copyWithout(object, "status")
	}
	return object
}

// likeHashicorp returns the object for that shape. Top is the live object with the top-level keys that a plan has named.
func likeHashicorp(top, live map[string]any, schema *openapi.Schema, options Options) map[string]any {
	if options.Snapshot {
		top = snapshotLikeHashicorp(top, live, schema, options)
	}
	kind := kinds.Of(live)
	// A CRD's schema is shown as it was written, without nulls.
	bare := nullOmittedFields(top, kind, Options{Status: true})
	object := make(map[string]any, len(bare))
	for key, value := range bare {
		field, _ := schema.Field(key)
		object[key] = addNullFieldsDeeply(value, field, nil)
	}
	for _, pattern := range kind.Bulky() {
		for _, path := range KnownPath(pattern).Expand(object) {
			object = payload.Object(path.Set(object, path.Get(live)))
		}
	}
	return object
}

// snapshotLikeHashicorp has no plan to agree with, so its top-level keys are the schema's.
func snapshotLikeHashicorp(top, live map[string]any, schema *openapi.Schema, options Options) map[string]any {
	object := copyWithout(live)
	if schema != nil {
		for key := range schema.Fields {
			object[key] = live[key]
		}
	}
	// managedFields and kubectl's copy of the manifest may quote a sensitive value.
	if !options.toVisibility().IsDefault() {
		object["metadata"] = top["metadata"]
	}
	return object
}

// addNullFieldsDeeply is addNullFields, but also turns an unset object into an object of nulls. Within lists the
// schemas of the unset objects above this one. A schema that occurs there again is recursive, and its value is null.
func addNullFieldsDeeply(tree any, schema *openapi.Schema, within []*openapi.Schema) any {
	if schema.Is(openapi.Any) {
		return tree
	}
	switch tree := tree.(type) {
	case nil:
		if len(schema.Fields) == 0 || slices.Contains(within, schema) {
			return nil
		}
		return addNullsToObject(nil, schema, append(slices.Clip(within), schema))
	case map[string]any:
		return addNullsToObject(tree, schema, nil)
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = addNullFieldsDeeply(item, schema.Item(), nil)
		}
		return items
	case json.Number:
		if schema.Is(openapi.IntOrString) {
			return string(tree)
		}
	}
	return tree
}

func addNullsToObject(set map[string]any, schema *openapi.Schema, within []*openapi.Schema) map[string]any {
	fields := make(map[string]any, len(set)+len(schema.Fields))
	for key, field := range schema.Fields {
		fields[key] = addNullFieldsDeeply(set[key], field, within)
	}
	for key, value := range set {
		if !declaresField(schema, key) {
			fields[key] = addNullFieldsDeeply(value, schema.Element, nil)
		}
	}
	return fields
}

// mayBeOmitted reports whether the server may leave out a value that is written so.
func mayBeOmitted(value any) bool {
	for _, step := range stepsInto(value) {
		if below, _ := step.lookUp(value); !mayBeOmitted(below) {
			return false
		}
	}
	return value == unknown || isContainer(value) || IsZero(value)
}
