package object

import (
	"context"
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A killed run stores no state. So an apply of many objects leaves two annotations in the cluster while it lasts, and removes them at its end.
const (
	// unfinishedAnnotation is on each object that the apply has created. Its value is the uid of the object that
	// this one replaces, or else Spec.UnfinishedID.
	unfinishedAnnotation = "kubemorph/unfinished"
	// addingAnnotation is on one object that the state knows. It lists the new ones, which the next refresh could not find otherwise.
	addingAnnotation = "kubemorph/adding"
	// markManager keeps a change of the marks from counting as a write of the resource's.
	markManager = "kubemorph-marks"
)

func unfinishedMarkOf(live map[string]any) string {
	return payload.Text(live, "metadata", "annotations", unfinishedAnnotation)
}

func withoutMarks(tree map[string]any) map[string]any {
	return withoutAnnotation(withoutAnnotation(withMark(tree, ""), unfinishedAnnotation), addingAnnotation)
}

// WithMarksOf returns the record with what a live object's marks say of an apply that has not ended.
func (r Record) WithMarksOf(live map[string]any) Record {
	r.MarkedUnfinished, r.Adding = unfinishedMarkOf(live) != "", nil
	if list := payload.Text(live, "metadata", "annotations", addingAnnotation); list != "" && json.Unmarshal([]byte(list), &r.Adding) != nil {
		r.Adding = nil
	}
	return r
}

// unfinishedMark returns the mark to send, or "". An object keeps the one that it has until the apply ends.
func (w write) unfinishedMark() string {
	switch {
	case !w.MarksUnfinished:
		return ""
	case w.live == nil && w.prior != nil:
		return w.prior.Record.UID
	case w.live == nil, w.liveStatus == inherited:
		return w.UnfinishedID
	}
	return unfinishedMarkOf(w.live)
}

// FindUnfinished reads an object that an apply was about to add. It returns nil unless that apply has made it.
func FindUnfinished(ctx context.Context, c Cluster, spec Spec, ref cluster.Ref) (*Result, error) {
	in := recordedIntent(spec, Record{Ref: ref, Manager: spec.manager()})
	r, live, err := locate(ctx, c, in, wholeObject)
	if err != nil || unfinishedMarkOf(live) != spec.UnfinishedID || spec.UnfinishedID == "" {
		return nil, in.subject(r).explain(err, "read")
	}
	in.schema, err = c.Schema(ctx, r.handle.Resource)
	found := newResult(r, in, live, in.prior.Record)
	found.Record = found.Record.InCluster(ctx, c, Record{})
	return found, in.subject(r).explain(err, "read")
}

// NoteAdding lists on a recorded object the objects that the apply is about to add. It returns the object's metadata, or nil if it is gone.
func NoteAdding(ctx context.Context, c Cluster, record Record, refs []cluster.Ref) (map[string]any, error) {
	list, err := json.Marshal(refs)
	if err != nil {
		return nil, err
	}
	return annotate(ctx, c, record, map[string]any{addingAnnotation: string(list)})
}

// MarkFinished removes the marks of an apply that has ended. It returns the object's metadata, or nil if it is gone.
func MarkFinished(ctx context.Context, c Cluster, record Record) (map[string]any, error) {
	return annotate(ctx, c, record, map[string]any{unfinishedAnnotation: nil, addingAnnotation: nil})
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
