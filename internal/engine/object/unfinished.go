package object

import (
	"context"
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A killed run stores no state. So an apply of many objects leaves annotations in the cluster, by which the next run finds its work.
const (
	// unfinishedAnnotation is on each object that the apply has created, until the apply ends. Its value is the uid of the
	// object that this one replaces, or else Spec.UnfinishedID.
	unfinishedAnnotation = "kubemorph/unfinished"
	// installingAnnotation accompanies it in an install. It lists the kinds and namespaces in which the install makes objects.
	installingAnnotation = "kubemorph/installing"
	// addingAnnotation is on one object that the state knows, until the update ends. It lists the new objects.
	addingAnnotation = "kubemorph/adding"
	// addedAnnotation takes its place until the resource's next apply, since the state may yet be lost. Its value is an Addition.
	addedAnnotation = "kubemorph/added"
	// markManager keeps a change of the marks from counting as a write of the resource's.
	markManager = "kubemorph-marks"
)

// Addition is what an update that has ended added to a resource. It is stored, so its JSON form is a promise.
type Addition struct {
	// To is the Spec.UnfinishedID of the state that the update began with. A state that still has this id has missed the update.
	To      string        `json:"to"`
	Objects []AddedObject `json:"objects"`
}

// AddedObject is one new object. Its Ref is as the configuration has it.
type AddedObject struct {
	Ref cluster.Ref `json:"ref"`
	UID string      `json:"uid"`
}

// UnfinishedInstall is an install that was not seen to end, as one of its objects tells of it.
type UnfinishedInstall struct {
	// ID is the install's Spec.UnfinishedID.
	ID string
	// Collections are refs without a name.
	Collections []cluster.Ref
}

func annotationOf(live map[string]any, key string) string {
	return payload.Text(live, "metadata", "annotations", key)
}

// decodeAnnotation returns the zero value for an annotation that is missing, or that somebody has damaged.
func decodeAnnotation[T any](live map[string]any, key string) T {
	var value, zero T
	if text := annotationOf(live, key); text == "" || json.Unmarshal([]byte(text), &value) != nil {
		return zero
	}
	return value
}

// encodeAnnotation takes only refs and strings, which always marshal.
func encodeAnnotation[T []cluster.Ref | *Addition](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func unfinishedMarkOf(live map[string]any) string { return annotationOf(live, unfinishedAnnotation) }

func withoutMarks(tree map[string]any) map[string]any {
	for _, key := range []string{ownerAnnotation, unfinishedAnnotation, installingAnnotation, addingAnnotation, addedAnnotation} {
		tree = withoutAnnotation(tree, key)
	}
	return tree
}

// WithMarksOf returns the record with what a live object's marks say of earlier applies.
func (r Record) WithMarksOf(live map[string]any) Record {
	r.MarkedUnfinished = unfinishedMarkOf(live) != ""
	r.Install = UnfinishedInstall{ID: unfinishedMarkOf(live), Collections: decodeAnnotation[[]cluster.Ref](live, installingAnnotation)}
	r.Adding = decodeAnnotation[[]cluster.Ref](live, addingAnnotation)
	r.Added = decodeAnnotation[*Addition](live, addedAnnotation)
	return r
}

// HasMarks reports whether the object has any annotation that [MarkFinished] removes.
func (r Record) HasMarks() bool { return r.MarkedUnfinished || len(r.Adding) > 0 || r.Added != nil }

// withUnfinishedMarks returns the body with the annotations of an unfinished apply. A live object keeps such annotations until the apply ends.
func (w write) withUnfinishedMarks(body map[string]any) map[string]any {
	id, collections := unfinishedMarkOf(w.live), annotationOf(w.live, installingAnnotation)
	switch {
	case !w.MarksUnfinished:
		return body
	case w.live == nil && w.prior != nil:
		id = w.prior.Record.UID
	case w.live == nil, w.liveStatus == inherited:
		id = w.UnfinishedID
		if len(w.Installing) > 0 {
			collections = encodeAnnotation(w.Installing)
		}
	}
	for key, value := range map[string]string{unfinishedAnnotation: id, installingAnnotation: collections} {
		if value != "" {
			body = payload.With(body, value, "metadata", "annotations", key)
		}
	}
	return body
}

// FindUnfinished reads an object that an apply has listed as new. It returns nil unless that apply has made it.
// The uid is "" if the apply did not end, and the object's mark then tells.
func FindUnfinished(ctx context.Context, c Cluster, spec Spec, added AddedObject) (*Result, error) {
	in := recordedIntent(spec, Record{Ref: added.Ref, Manager: spec.manager()})
	r, live, err := locate(ctx, c, in, wholeObject)
	hasMark := spec.UnfinishedID != "" && unfinishedMarkOf(live) == spec.UnfinishedID
	hasUID := added.UID != "" && payload.Meta(live, "uid") == added.UID
	if err != nil || !hasMark && !hasUID {
		return nil, in.subject(r).explain(err, "read")
	}
	in.schema, err = c.Schema(ctx, r.handle.Resource)
	found := newResult(r, in, live, in.prior.Record)
	found.Record = found.Record.InCluster(ctx, c, Record{})
	return found, in.subject(r).explain(err, "read")
}

// ListObjects returns the metadata of the objects in one of the install's collections that still have its mark.
func (u UnfinishedInstall) ListObjects(ctx context.Context, c Cluster, collection cluster.Ref) ([]map[string]any, error) {
	handle, err := c.Open(ctx, collection)
	if err != nil {
		return nil, err
	}
	all, err := c.List(ctx, handle.Resource, cluster.Selection{Namespace: handle.Ref.Namespace, MetadataOnly: true})
	var marked []map[string]any
	for _, live := range all {
		if unfinishedMarkOf(live) == u.ID {
			marked = append(marked, live)
		}
	}
	return marked, err
}

// NoteAdding lists on a recorded object the objects that the apply is about to add. It returns the object's metadata, or nil if it is gone.
func NoteAdding(ctx context.Context, c Cluster, record Record, refs []cluster.Ref) (map[string]any, error) {
	return annotate(ctx, c, record, map[string]any{addingAnnotation: encodeAnnotation(refs)})
}

// MarkFinished removes the marks of an apply that has ended, and leaves the addition unless that is nil.
// It returns the object's metadata, or nil if it is gone.
func MarkFinished(ctx context.Context, c Cluster, record Record, addition *Addition) (map[string]any, error) {
	annotations := map[string]any{unfinishedAnnotation: nil, installingAnnotation: nil, addingAnnotation: nil, addedAnnotation: nil}
	if addition != nil {
		annotations[addedAnnotation] = encodeAnnotation(addition)
	}
	return annotate(ctx, c, record, annotations)
}

// annotate names the uid, so that the server refuses the patch for any other object.
func annotate(ctx context.Context, c Cluster, record Record, annotations map[string]any) (map[string]any, error) {
	resource, _ := record.resource()
	patch := map[string]any{"metadata": map[string]any{"uid": record.UID, "annotations": annotations}}
	// The server repeats its warnings about the object, which may quote hidden values.
	quiet, _ := problem.Collect(ctx)
	answer, err := c.Handle(resource, record.Ref).Metadata().MergePatch(quiet, patch, cluster.Write{Manager: markManager})
	if apierror.Is(err, apierror.NotFound) {
		return nil, nil
	}
	return answer, err
}
