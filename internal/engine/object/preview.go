package object

import (
	"context"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Preview is a write to an existing object, before it is made. Its trees hold hidden values.
type Preview struct {
	Ref    cluster.Ref
	Schema *openapi.Schema
	Live   map[string]any
	// After returns the object as the write would leave it. It may make a dry run.
	After func() map[string]any
	// Manager is the name that the write is made under.
	Manager string
	// Adopter is the id of the resource that has adopted Live, or "".
	Adopter string
	// Adopts says that the object is somebody else's so far.
	Adopts bool
	// Inherits says that an earlier run has left the object for a create, and LeftUnfinished that such a run was killed.
	Inherits, LeftUnfinished bool
	// Partial says that the write sets only a part of an object that is not the resource's own.
	Partial bool
	// Unrecorded says that Live has a write of ours which the state does not know.
	Unrecorded bool
	// Replaces says that Live is deleted first, and that After is a new object.
	Replaces bool
}

// guard shows the write to the spec's guard.
func (w write) guard(ctx context.Context, r remote) error {
	if w.Guard == nil || w.live == nil {
		return nil
	}
	adopter := adopterOf(w.live, w.Release.ID())
	if isHandOff(adopter) {
		adopter = ""
	}
	return w.Guard(ctx, Preview{
		Adopter: adopter,
		Ref:     w.ref, Schema: w.schema, Live: w.live, Manager: w.manager(), Adopts: w.liveStatus == foreign, Unrecorded: w.followsUnrecordedWrite(),
		Inherits: w.liveStatus == inherited, LeftUnfinished: unfinishedMarkOf(w.live) != "",
		After: sync.OnceValue(func() map[string]any { return w.preview(ctx, r) }),
	})
}

func (w write) followsUnrecordedWrite() bool { return w.prior != nil && w.prior.Record.UnrecordedWrite }

func (w write) preview(ctx context.Context, r remote) map[string]any {
	if w.Method == CreateOrPatch {
		return w.sent
	}
	quiet, _ := problem.Collect(ctx)
	if w.followsUnrecordedWrite() && !w.hasRepeats() {
		// A prediction would count the defaults inside an atomic value as removed.
		if answer, err := serverSideApply(quiet, r, w, true); err == nil {
			return answer
		}
	}
	if w.liveStatus != foreign {
		return w.predictObject(nil)
	}
	// The server fills in again the defaults that an adoption takes from the earlier tool. Only a dry run shows which.
	predicted := w.predictAdoption()
	answer, err := r.rewrite(quiet, w.live, predicted, cluster.Write{Manager: w.manager(), DryRun: true})
	if err != nil {
		return predicted
	}
	return answer
}

// predictAdoption counts the fields as ours that the takeover makes so, such as a Secret's data that was applied as stringData.
func (w write) predictAdoption() map[string]any {
	original := payload.List(w.live, "metadata", "managedFields")
	takeover := ownership.Takeover{Manager: w.manager(), Predecessor: w.policy.Replaces, Except: w.keep}
	if taken, err := takeover.ManagedFields(w.live, w.schema); err == nil && taken != nil {
		w.live = ownership.WithManagedFields(w.live, taken)
	}
	predicted := w.predictObject(nil)
	if original == nil {
		return payload.Without(predicted, "metadata", "managedFields")
	}
	return ownership.WithManagedFields(predicted, original)
}

// Overwritten returns the paths of the live object whose values the write changes, and those that it removes.
func (p Preview) Overwritten() (changed, removed []morph.Path) {
	before, after := withoutBookkeeping(p.Live), p.After()
	for _, difference := range morph.NewBaseline(before, after, p.Schema).Differences {
		if difference.Live != nil {
			changed = append(changed, difference.Path)
			continue
		}
		if path := p.removedRoot(before, difference.Path); !containsPath(removed, path) {
			removed = append(removed, path)
		}
	}
	return changed, removed
}

// removedRoot shortens a path inside a CRD's schema to the part that is removed as a whole. A schema has thousands of leaves.
func (p Preview) removedRoot(before map[string]any, path morph.Path) morph.Path {
	if !morph.AnyCovers(pathsIn(before, p.Ref.GroupKind().Bulky()), path) {
		return path
	}
	for len(path) > 1 && path[:len(path)-1].Get(p.After()) == nil {
		path = path[:len(path)-1]
	}
	return path
}

func withoutBookkeeping(live map[string]any) map[string]any {
	metadata := map[string]any{}
	for _, key := range []string{"labels", "annotations", "finalizers", "ownerReferences"} {
		if value := payload.At(live, "metadata", key); value != nil {
			metadata[key] = value
		}
	}
	content := payload.With(payload.Without(live, "status"), metadata, "metadata")
	return withoutClustersOwn(withoutAnnotation(withoutMarks(content), morph.LastApplied))
}
