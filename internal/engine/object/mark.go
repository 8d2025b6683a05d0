package object

import (
	"crypto/rand"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	// ownerAnnotation marks an adopted object, so that its earlier owner does not delete it.
	ownerAnnotation = "kubemorph/owner"
	// released is the mark of an object that a replaced resource has left for its successor.
	released = "released"
)

var adoptionIDPath = morph.PathOf("metadata", "annotations", ownerAnnotation)

// NewAdoptionID returns a random id for Spec.Owner.
func NewAdoptionID() string { return strings.ToLower(rand.Text()) }

func adoptionIDOf(live map[string]any) string { return payload.Text(live, adoptionIDPath.Keys()...) }

// withAdoptionID returns the object with that mark, or with none.
func withAdoptionID(object map[string]any, owner string) map[string]any {
	if owner == "" {
		return withoutAnnotation(object, ownerAnnotation)
	}
	return payload.With(object, owner, adoptionIDPath.Keys()...)
}

// withoutAnnotation also drops the map if that was its only key.
func withoutAnnotation(object map[string]any, key string) map[string]any {
	annotations := payload.Object(object, "metadata", "annotations")
	if _, has := annotations[key]; has && len(annotations) == 1 {
		return payload.Without(object, "metadata", "annotations")
	}
	return payload.Without(object, "metadata", "annotations", key)
}
