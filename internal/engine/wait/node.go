package wait

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// node is an object in a JSON tree. Its readers take dotted keys, and give zero
// for what is absent or of another type: a custom status may have any shape.
type node map[string]any

func (n node) get(keys string) any { return payload.At(map[string]any(n), strings.Split(keys, ".")...) }

func (n node) child(keys string) node { return payload.Object(n.get(keys)) }

func (n node) children(keys string) []node {
	items := payload.List(n.get(keys))
	children := make([]node, len(items))
	for i, item := range items {
		children[i] = payload.Object(item)
	}
	return children
}

// text spells any scalar.
func (n node) text(keys string) string { return spell(n.get(keys)) }

// number also reads digits in a string, which is how some controllers report a generation.
func (n node) number(keys string) int64 {
	number, _ := strconv.ParseInt(n.text(keys), 10, 64)
	return number
}

func (n node) time(keys string) time.Time {
	moment, _ := time.Parse(time.RFC3339Nano, n.text(keys))
	return moment
}

func (n node) name() string { return n.text("metadata.name") }

func (n node) uid() string { return n.text("metadata.uid") }

func (n node) generation() int64 { return n.number("metadata.generation") }

func (n node) terminating() bool { return n.text("metadata.deletionTimestamp") != "" }

func (n node) annotation(key string) string { return spell(n.child("metadata.annotations")[key]) }

func (n node) owns(dependent node) bool {
	return slices.ContainsFunc(dependent.children("metadata.ownerReferences"), func(owner node) bool { return owner.text("uid") == n.uid() })
}

// lastWritten returns when anything but the status was last changed.
func (n node) lastWritten() time.Time {
	return n.lastWrite(func(entry node) bool { return entry.text("subresource") != "status" })
}

// specWritten returns when a manager of the spec last changed anything.
func (n node) specWritten() time.Time {
	return n.lastWrite(func(entry node) bool { return entry.child("fieldsV1.f:spec") != nil })
}

func (n node) lastWrite(counts func(entry node) bool) time.Time {
	var last time.Time
	for _, entry := range n.children("metadata.managedFields") {
		if counts(entry) {
			last = later(last, entry.time("time"))
		}
	}
	return last
}

func (n node) created() time.Time { return n.time("metadata.creationTimestamp") }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func nodes(objects []map[string]any) []node {
	converted := make([]node, len(objects))
	for i, object := range objects {
		converted[i] = object
	}
	return converted
}

func spell(scalar any) string {
	text, _ := payload.Spell(scalar)
	return text
}

// rebuild copies a tree, with change applied to each scalar and to each object before its fields.
func rebuild(tree any, change func(any) any) any {
	if items, isList := tree.([]any); isList {
		copied := make([]any, len(items))
		for i, item := range items {
			copied[i] = rebuild(item, change)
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
			copied[key] = rebuild(value, change)
		}
	}
	return copied
}

// native copies an object with the int64 and float64 numbers that kstatus and CEL need.
func (n node) native() map[string]any {
	copied, _ := rebuild(map[string]any(n), nativeNumber).(map[string]any)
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
	// Beyond its range it is infinite, which still compares as it should.
	fraction, _ := number.Float64()
	return fraction
}
