package wait

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// node is a JSON object, such as a pod or one of its conditions. Its getters take dotted keys. They return the zero
// value for a field that is absent or of another type, because a custom resource's status may have any shape.
type node map[string]any

func (n node) valueAt(keys string) any {
	return payload.At(map[string]any(n), strings.Split(keys, ".")...)
}

func (n node) objectAt(keys string) node { return payload.Object(n.valueAt(keys)) }

func (n node) objectsAt(keys string) []node {
	items := payload.List(n.valueAt(keys))
	children := make([]node, len(items))
	for i, item := range items {
		children[i] = payload.Object(item)
	}
	return children
}

// textAt returns a string, number or boolean as text.
func (n node) textAt(keys string) string { return formatScalar(n.valueAt(keys)) }

// numberAt also reads digits in a string, which is how some controllers report a generation.
func (n node) numberAt(keys string) int64 {
	number, _ := strconv.ParseInt(n.textAt(keys), 10, 64)
	return number
}

func (n node) timeAt(keys string) time.Time {
	moment, _ := time.Parse(time.RFC3339Nano, n.textAt(keys))
	return moment
}

func (n node) getName() string { return n.textAt("metadata.name") }

func (n node) getUID() string { return n.textAt("metadata.uid") }

func (n node) getGeneration() int64 { return n.numberAt("metadata.generation") }

func (n node) isTerminating() bool { return n.textAt("metadata.deletionTimestamp") != "" }

func (n node) getAnnotation(key string) string {
	return formatScalar(n.objectAt("metadata.annotations")[key])
}

func (n node) isOwnerOf(dependent node) bool {
	return slices.ContainsFunc(dependent.objectsAt("metadata.ownerReferences"), func(owner node) bool { return owner.textAt("uid") == n.getUID() })
}

// lastWritten returns when anything but the status was last changed.
func (n node) lastWritten() time.Time {
	return n.lastWrite(func(entry node) bool { return entry.textAt("subresource") != "status" })
}

// specWritten returns when a manager of the spec last changed anything.
func (n node) specWritten() time.Time {
	return n.lastWrite(func(entry node) bool { return entry.objectAt("fieldsV1.f:spec") != nil })
}

func (n node) lastWrite(counts func(entry node) bool) time.Time {
	var last time.Time
	for _, entry := range n.objectsAt("metadata.managedFields") {
		if counts(entry) {
			last = laterOf(last, entry.timeAt("time"))
		}
	}
	return last
}

func (n node) createdAt() time.Time { return n.timeAt("metadata.creationTimestamp") }

func laterOf(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func toNodes(objects []map[string]any) []node {
	converted := make([]node, len(objects))
	for i, object := range objects {
		converted[i] = object
	}
	return converted
}

func formatScalar(scalar any) string {
	text, _ := payload.Spell(scalar)
	return text
}

// transformTree copies a tree, with change applied to each scalar and to each object before its fields.
func transformTree(tree any, change func(any) any) any {
	if items, isList := tree.([]any); isList {
		copied := make([]any, len(items))
		for i, item := range items {
			copied[i] = transformTree(item, change)
		}
		return copied
	}
	tree = change(tree)
	fields, isObject := tree.(map[string]any)
	if !isObject {
		return tree
	}
	copied := make(map[string]any, len(fields))
	for key, value := range fields {
		// A null field is one that is not set.
		if value != nil {
			copied[key] = transformTree(value, change)
		}
	}
	return copied
}

// withNativeNumbers copies an object with the int64 and float64 numbers that kstatus and CEL need.
func (n node) withNativeNumbers() map[string]any {
	copied, _ := transformTree(map[string]any(n), nativeNumber).(map[string]any)
	return copied
}

func nativeNumber(value any) any {
	number, ok := value.(json.Number)
	if !ok {
		return value
	}
	if whole, err := number.Int64(); err == nil {
		return whole
	}
	// Ignore the range error. The result is then infinite, which still compares correctly.
	fraction, _ := number.Float64()
	return fraction
}
