package lifecycle

import (
	"crypto/rand"
	"maps"
	"strings"
)

// ownerAnnotation marks an adopted object, so that its earlier owner does not delete it.
const ownerAnnotation = "kubemorph/owner"

var annotationsPath = metadataPath.Field("annotations")

// NewOwner returns a random id for Spec.Owner.
func NewOwner() string { return strings.ToLower(rand.Text()) }

// Mark returns the id of the owner that adopted a live object, or "".
func Mark(live map[string]any) string {
	return textAt(live, annotationsPath.Field(ownerAnnotation))
}

// withMark returns the object with that mark, or with none.
func withMark(object map[string]any, owner string) map[string]any {
	if Mark(object) == owner {
		return object
	}
	old, _ := annotationsPath.Get(object).(map[string]any)
	annotations := map[string]any{}
	maps.Copy(annotations, old)
	if annotations[ownerAnnotation] = owner; owner == "" {
		delete(annotations, ownerAnnotation)
	}
	marked := withMetadata(object, map[string]string{"annotations": ""})
	if metadata, ok := marked["metadata"].(map[string]any); ok && len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	return marked
}
