package lifecycle

import (
	"cmp"
	"crypto/rand"
	"maps"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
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

// Claim notes that a resource in this run is about to adopt an object, so that its
// earlier owner spares it even if that one's delete comes before the mark.
func Claim(client *cluster.Client, ref cluster.Ref) {
	// Whether the kind has namespaces may not be known yet.
	ref.Namespace = cmp.Or(ref.Namespace, client.Namespace)
	client.Announce(cluster.Subject{Adopted: ref.AnyVersion()})
	client.Announce(cluster.Subject{Adopted: cluster.Ref{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name}.AnyVersion()})
}

func (o *operation) claimed() bool {
	return o.client.Announced(cluster.Subject{Adopted: o.ref.AnyVersion()})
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
