package object

import (
	"crypto/rand"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// markAnnotation says who answers for an object. Its value is the id of the resource that adopted it, or handOffMark.
const markAnnotation = "kubemorph/owner"

// handOffMark offers an object to the next create that names it. The value is a stored format.
const handOffMark = "released"

var markPath = morph.PathOf("metadata", "annotations", markAnnotation)

// NewAdoptionID returns a random id for Spec.AdoptionID.
func NewAdoptionID() string { return strings.ToLower(rand.Text()) }

// sharedPrefix begins the mark of a resource that joins the object's other writers. It is a stored format.
const sharedPrefix = "shared:"

// NewSharedID is NewAdoptionID for [Join].
func NewSharedID() string { return sharedPrefix + NewAdoptionID() }

// IsSharedID reports whether a mark lets other resources go on writing to its object.
func IsSharedID(mark string) bool { return strings.HasPrefix(mark, sharedPrefix) }

func markOf(live map[string]any) string { return payload.Text(live, markPath.Keys()...) }

func isHandOff(mark string) bool { return mark == handOffMark }

// withMark returns the object with that mark, or with none.
func withMark(object map[string]any, mark string) map[string]any {
	if mark == "" {
		return withoutAnnotation(object, markAnnotation)
	}
	return payload.With(object, mark, markPath.Keys()...)
}

// withoutAnnotation also drops the map if that was its only key.
func withoutAnnotation(object map[string]any, key string) map[string]any {
	annotations := payload.Object(object, "metadata", "annotations")
	if _, has := annotations[key]; has && len(annotations) == 1 {
		return payload.Without(object, "metadata", "annotations")
	}
	return payload.Without(object, "metadata", "annotations", key)
}

// IsHandedOff reports whether a replaced resource has left a live object for its successor.
func IsHandedOff(live map[string]any) bool { return isHandOff(markOf(live)) }

// AdoptionIDOf returns the id of the resource that has adopted a live object, or "".
func AdoptionIDOf(live map[string]any) string {
	if IsHandedOff(live) {
		return ""
	}
	return markOf(live)
}
