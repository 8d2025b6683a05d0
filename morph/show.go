package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// View is a live object as Terraform's state holds it, and so with its text in Unicode NFC.
type View struct {
	// Object lists unset fields as its [Shape] says. It has HiddenValue in place of each hidden value.
	Object any
	// Hidden holds the hidden values; see [Mask.Pick].
	Hidden any
	// Irregular lets a plan tell an object's fields from a map's keys without the schema.
	// A key counts as a field where it has a null beside it, except at these paths, where it is the reverse.
	Irregular []Path
}

// Options say what a view shows.
type Options struct {
	// Status shows the status, which is null otherwise.
	Status bool
	// Snapshot shows what is otherwise left out because it changes all the time or is bulky, managedFields excepted.
	Snapshot bool
	// Sensitive are hidden paths beyond the built-in ones.
	Sensitive []Path
	// Visible are paths to show although they are hidden by default; see [Visibility].
	Visible []Path
	// Values hide whatever contains one of them.
	Values []string
	// Unmasked hides nothing at all, for a view that is never stored or printed.
	Unmasked bool
	// Shape must be the same for a view and for the plan that starts from it.
	Shape Shape
}

func (o Options) maskFor(object map[string]any) Mask {
	if o.Unmasked {
		return Mask{namedOnly: true}
	}
	return o.toVisibility().Mask(object)
}

func (o Options) toVisibility() Visibility {
	return Visibility{Sensitive: o.Sensitive, Visible: o.Visible, Values: o.Values}
}

// With returns the options with the user's say in what is hidden.
func (o Options) With(v Visibility) Options {
	o.Sensitive, o.Visible, o.Values = v.Sensitive, v.Visible, v.Values
	return o
}

// ObjectMask returns the mask for a view's Object, which in one shape hides less than Hidden holds.
func (o Options) ObjectMask(object map[string]any) Mask {
	if o.Shape == Hashicorp {
		return o.toVisibility().NamedMask(object)
	}
	return o.maskFor(object)
}

var metadataFields = append([]string{
	"annotations", "finalizers", "generateName", "labels", "name", "namespace", "ownerReferences",
}, serverMetadata...)

// volatileMetadata changes all the time, and so is always null in a view.
var volatileMetadata = []string{"generation", "managedFields", "resourceVersion"}

// Show returns the view of a live object. Earlier is its last or planned view, or nil. Show keeps the top-level keys of
// earlier, and a namespace that was configured for a cluster-scoped kind. Otherwise what a plan had to guess would show
// as a change at the next refresh.
func Show(live map[string]any, schema *openapi.Schema, options Options, earlier any) View {
	if options.Unmasked {
		options = options.With(Visibility{})
	}
	live = payload.Object(payload.NFC(live))
	kind := kinds.Of(live)
	top := copyWithout(live)
	earlierKeys, _ := earlier.(map[string]any)
	for _, key := range append(kind.TopLevel(), sortedKeys(earlierKeys)...) {
		top[key] = live[key]
	}
	top["metadata"] = showMetadata(live, options, earlier)
	trimmed := nullOmittedFields(top, kind, options)
	full := make(map[string]any, len(trimmed))
	for key, value := range trimmed {
		field, _ := schema.Field(key)
		full[key] = addNullFields(value, field)
	}
	mask := options.maskFor(full)
	view := View{Hidden: mask.pickResolved(full)}
	if options.Shape == Hashicorp {
		full = likeHashicorp(top, live, schema, options)
		mask = options.ObjectMask(full)
	}
	view.Object = options.applyShape(payload.Object(mask.concealHidden(full, live)))
	// A compact view drops an unset field as it does a map's key.
	if options.Shape != Compact {
		view.noteIrregular(view.Object, schema, nil)
	}
	return view
}

func showMetadata(live map[string]any, options Options, earlier any) map[string]any {
	metadata, _ := live["metadata"].(map[string]any)
	left := volatileMetadata
	if options.Snapshot {
		left = []string{"managedFields"}
	}
	metadata = withoutLastApplied(copyWithout(metadata, left...))
	for _, key := range metadataFields {
		if _, set := metadata[key]; !set {
			metadata[key] = nil
		}
	}
	if stated, ok := namespacePath.Get(earlier).(string); ok && metadata["namespace"] == nil && stated != "" {
		metadata["namespace"] = stated
	}
	return metadata
}

var namespacePath = Path{}.Field("metadata").Field("namespace")

// nullOmittedFields nulls what a view leaves out although it is no secret.
func nullOmittedFields(top map[string]any, kind kinds.Kind, options Options) map[string]any {
	var left []Path
	for _, path := range kind.Bulky() {
		if !options.Snapshot {
			left = append(left, KnownPath(path))
		}
	}
	if !options.Status {
		left = append(left, Path{}.Field("status"))
	}
	for _, path := range left {
		top, _ = nullAt(top, path).(map[string]any)
	}
	return top
}

func nullAt(tree any, path Path) any {
	if len(path) == 0 {
		return nil
	}
	if items, ok := tree.([]any); ok && path[0].index == every {
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = nullAt(item, path[1:])
		}
		return items
	}
	if value, present := path[0].lookUp(tree); present {
		return path[0].setIn(tree, nullAt(value, path[1:]))
	}
	return tree
}

// setIn returns a copy of container with that value at the step, which must suit the container.
func (s Step) setIn(container, value any) any {
	if items, ok := container.([]any); ok {
		items = slices.Clone(items)
		items[s.indexIn(items)] = value
		return items
	}
	fields, _ := container.(map[string]any)
	fields = copyWithout(fields)
	fields[s.key] = value
	return fields
}

// addNullFields adds each present object's unset fields as null.
func addNullFields(tree any, schema *openapi.Schema) any {
	if schema.Is(openapi.Any) {
		return tree
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree)+len(schema.Fields))
		for key := range schema.Fields {
			fields[key] = nil
		}
		for key, value := range tree {
			field, _ := schema.Field(key)
			fields[key] = addNullFields(value, field)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = addNullFields(item, schema.Item())
		}
		return items
	}
	return tree
}

// noteIrregular fills in View.Irregular for the tree at a path.
func (v *View) noteIrregular(tree any, schema *openapi.Schema, path Path) {
	switch tree := tree.(type) {
	case map[string]any:
		looksDeclared := hasNull(tree)
		for _, key := range sortedKeys(tree) {
			if len(path) == 0 && key == "status" {
				continue
			}
			if !keysAreFixed(path) && declaresField(schema, key) != looksDeclared {
				v.Irregular = append(v.Irregular, path.Field(key))
			}
			if tree[key] != nil {
				field, _ := schema.Field(key)
				v.noteIrregular(tree[key], field, path.Field(key))
			}
		}
	case []any:
		for i, item := range tree {
			v.noteIrregular(item, schema.Item(), path.Item(i))
		}
	}
}

// keysAreFixed reports whether a view lists the keys at path whatever the schema says.
func keysAreFixed(path Path) bool {
	return len(path) == 0 || len(path) == 1 && path[0].key == "metadata"
}

func declaresField(schema *openapi.Schema, key string) bool {
	if schema == nil {
		return false
	}
	_, declared := schema.Fields[key]
	return declared
}

func hasNull(fields map[string]any) bool {
	for _, value := range fields {
		if value == nil {
			return true
		}
	}
	return false
}
