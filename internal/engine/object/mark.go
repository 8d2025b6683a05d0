package object

import (
	"crypto/rand"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// ownerAnnotation says who answers for an object. Its value is the id of the resource that adopted it, or handedOffOwner.
const ownerAnnotation = "kubemorph/owner"

// handedOffOwner offers an object to the next create that names it. The value is a stored format.
const handedOffOwner = "released"

var ownerAnnotationPath = morph.PathOf("metadata", "annotations", ownerAnnotation)

// NewAdoptionID returns a random id for Spec.AdoptionID.
func NewAdoptionID() string { return strings.ToLower(rand.Text()) }

// sharedPrefix begins the adoption id of a resource that joins the object's other writers. It is a stored format.
const sharedPrefix = "shared:"

// NewSharedID is NewAdoptionID for [Join].
func NewSharedID() string { return sharedPrefix + NewAdoptionID() }

// IsSharedID reports whether an adoption id lets other resources go on writing to its object.
func IsSharedID(owner string) bool { return strings.HasPrefix(owner, sharedPrefix) }

func ownerAnnotationOf(live map[string]any) string {
	return payload.Text(live, ownerAnnotationPath.Keys()...)
}

func isHandOff(owner string) bool { return owner == handedOffOwner }

// withOwnerAnnotation returns the object with that owner, or without the annotation if the owner is "".
func withOwnerAnnotation(object map[string]any, owner string) map[string]any {
	if owner == "" {
		return withoutAnnotation(object, ownerAnnotation)
	}
	return payload.With(object, owner, ownerAnnotationPath.Keys()...)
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
func IsHandedOff(live map[string]any) bool { return isHandOff(ownerAnnotationOf(live)) }

// AdoptionIDOf returns the id of the resource that has adopted a live object, or "".
func AdoptionIDOf(live map[string]any) string {
	if IsHandedOff(live) {
		return ""
	}
	return ownerAnnotationOf(live)
}
