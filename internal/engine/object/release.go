package object

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file has Helm's rules for whose an object and its fields are.

// Helm's marks of an object that belongs to a release.
const (
	managedByLabel             = "app.kubernetes.io/managed-by"
	releaseNameAnnotation      = "meta.helm.sh/release-name"
	releaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// ReleaseIDPrefix comes before the namespace and the name in a release's adoption id.
const ReleaseIDPrefix = "helm:"

// Release is the Helm release that an object is written for. The zero value is none.
type Release struct {
	Namespace, Name string
	// Shared says that the object is for any release to write, as a CRD from a chart's crds/ folder is.
	Shared bool
	// Overwrites says that a write removes or resets all that others have set, as a PUT would.
	Overwrites bool
}

// Exists reports whether there is a release.
func (r Release) Exists() bool { return r.Name != "" }

// ID returns the release's adoption id, or "" if there is no release.
func (r Release) ID() string {
	if !r.Exists() {
		return ""
	}
	return ReleaseIDPrefix + r.Namespace + "/" + r.Name
}

// Mark returns a manifest with the label and the annotations by which Helm knows the release's objects.
func (r Release) Mark(manifest map[string]any) map[string]any {
	manifest = payload.With(manifest, "Helm", "metadata", "labels", managedByLabel)
	manifest = payload.With(manifest, r.Name, "metadata", "annotations", releaseNameAnnotation)
	return payload.With(manifest, r.Namespace, "metadata", "annotations", releaseNamespaceAnnotation)
}

// ReleaseOf returns the release whose marks a live object has.
func ReleaseOf(live map[string]any) Release {
	return Release{Namespace: annotationOf(live, releaseNamespaceAnnotation), Name: annotationOf(live, releaseNameAnnotation)}
}

// mayTake reports whether the release goes on with an object that exists and that it has not recorded.
func (r Release) mayTake(live map[string]any) bool {
	mark := AdoptionIDOf(live)
	isFree := mark == "" || mark == r.ID()
	return r.Exists() && isFree && (r.Shared || ReleaseOf(live).ID() == r.ID())
}

// adopterOf returns the mark that a live object has in the eyes of the release with that id, which may be "".
// Helm's own marks count as an adoption where they name another release.
func adopterOf(live map[string]any, releaseID string) string {
	if other := ReleaseOf(live).ID(); releaseID != "" && other != "" && other != releaseID {
		return other
	}
	return ownerAnnotationOf(live)
}

// isMadeByHelm reports whether some release has written the object. A controller may have removed the marks since.
func isMadeByHelm(live map[string]any) bool {
	return ReleaseOf(live).Exists() || ownership.Owned(live, ownership.IsHelm).Any()
}

// predecessors returns the test for the managers whose fields a write to the release's object takes over, or nil.
func (in intent) predecessors() func(ownership.Manager) bool {
	switch {
	case !in.Release.Exists():
		return nil
	case in.overwrites():
		return func(m ownership.Manager) bool { return m.Subresource != "status" }
	}
	return ownership.IsHelm
}

// overwrites spares what holds data, whose controllers keep their own books in it.
func (in intent) overwrites() bool { return in.Release.Overwrites && !in.kind().HoldsData() }

// lifelines are the paths that even a write which overwrites leaves alone, since a delete goes by them.
var lifelines = []string{"metadata.finalizers", "metadata.ownerReferences"}

// takenByControllers returns the paths of a body at which a controller has put another value into a release's object.
func (in intent) takenByControllers(body, live map[string]any) []morph.Path {
	if !in.Release.Exists() || in.overwrites() || body == nil || live == nil {
		return nil
	}
	var paths []morph.Path
	for _, difference := range (morph.Baseline{}).Drift(body, live, in.schema) {
		if difference.Live == nil {
			continue
		}
		owners := ownership.Owners(live, body, in.schema, difference.Path)
		if len(owners) > 0 && !slices.ContainsFunc(owners, ownership.IsPersonOrHelm) {
			paths = append(paths, difference.Path)
		}
	}
	return paths
}

// withFirstBaseline returns the record of a release's object that another program has written, with the baseline that no answer of ours gave.
// Whatever differs from the body counts as the server's answer to that write, unless somebody else has set it.
func (in intent) withFirstBaseline(record Record, live map[string]any) Record {
	if record.Release == "" || record.Baseline.Recorded {
		return record
	}
	isHelm := func(name string) bool { return ownership.IsHelm(ownership.Manager{Name: name}) }
	record.Baseline = morph.NewBaseline(in.body, record.Visible(live), in.schema)
	record.Baseline.Differences = slices.DeleteFunc(record.Baseline.Differences, func(difference morph.Difference) bool {
		owners := ownership.Owners(live, in.body, in.schema, difference.Path)
		return difference.Live != nil && len(owners) > 0 && !slices.ContainsFunc(owners, isHelm)
	})
	for _, list := range morph.Reordered(in.body, live, in.schema) {
		record.Unordered = append(record.Unordered, list.Path)
	}
	return record
}
