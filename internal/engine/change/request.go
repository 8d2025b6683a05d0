package change

import (
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Operation is what Terraform asks of a resource.
type Operation int

// The operations.
const (
	// Apply creates or updates the resource.
	Apply Operation = iota
	// Destroy deletes it for good.
	Destroy
	// Replace puts a new resource in the place of the one whose objects are recorded.
	Replace
	// MakeWay is the first half of a replacement. Terraform calls it a delete, and gives it no configuration.
	MakeWay
	// CleanUp deletes the recorded objects, which others have made.
	CleanUp
)

// Ownership is what decides whether and how a resource deletes its objects.
type Ownership struct {
	Policy Policy
	// AdoptionID is the resource's mark, even if it no longer adopts.
	AdoptionID string
}

// Request is all that a resource type has to say about one plan or apply.
type Request struct {
	Operation Operation
	// Type tells the resource types apart. A resource is only ever replaced by one of its own type.
	Type string
	// Single says that the resource is one object, so that the CLI's word on the resource is about that object.
	Single bool

	// Content is what the configuration wants, and Stored is what it wanted at the last apply.
	Content
	Stored Content
	// Recorded are the objects in the state, other than BecameHooks, which the content now has only as hooks.
	Recorded, BecameHooks Inventory
	// Action decides which hooks run.
	Action Action

	// Spec holds the options for every object.
	Spec object.Spec
	Ownership
	// AllowDataLoss are the keys of the objects that may be lost as a side effect.
	AllowDataLoss []string
	// Wait is nil for no wait.
	Wait *wait.Spec
	// WaitLimit, if set, bounds each wait for readiness, for a hook or for a delete.
	WaitLimit time.Duration
	// SkipsDeleteWait ends a destroy or a prune as soon as the server has accepted the delete.
	SkipsDeleteWait bool
	// Uncertain are the keys of the objects that may come out otherwise in the apply. The plan names them as if they were deleted.
	Uncertain []string
	// Unplanned are the keys of the objects that differ from the plan and were not Uncertain. The apply neither prunes nor recreates them.
	Unplanned []string

	// RestartsOnConfigChange restarts the workloads that use a ConfigMap or a Secret whose data changes.
	RestartsOnConfigChange bool
	// RollsBack says that the resource undoes an update which fails, so that the plan can say what that would delete.
	RollsBack bool

	// Resend sends unchanged objects too, and Rewait waits for them too.
	Resend, Rewait bool
	// Moved says that the connection may lead to another cluster now.
	Moved bool
	// RefreshSkipped says that the refresh could not ask the cluster.
	RefreshSkipped bool
	// MustReplace says that the configuration's change takes a new resource.
	MustReplace bool
	// SkipsCreateDryRun saves the request for a new object that replaces none.
	SkipsCreateDryRun bool

	// The engine fills in the rest.

	// Namespace is the connection's, or "" if that is not known.
	Namespace string
	// Note is what the plan has left for a delete.
	Note PlanNote
	// Predecessor is how the replaced resource holds the recorded objects.
	Predecessor Ownership
	// StartsOver says that a replacement is to make new objects. Otherwise it is the retry of a failed create, and keeps what runs.
	StartsOver bool
	// ResetReplicas are the keys of the objects whose dropped replica count goes back to the default.
	ResetReplicas []string

	// unfinishedID and installing are set by [Request.WithUnfinishedID].
	unfinishedID string
	installing   []cluster.Ref
}

// ForObject returns the request of a resource that is one object. Prior is nil for a new resource.
// The object is sent only if the caller sets Resend.
func ForObject(resourceType string, spec object.Spec, prior *object.Prior) Request {
	ref := cluster.RefOf(spec.Manifest)
	desired := Desired{Key: KeyOf(ref, spec.Manifest), Ref: ref, Manifest: spec.Manifest, SourceText: spec.SourceText}
	r := Request{Type: resourceType, Single: true, Spec: spec, Content: Content{Objects: []Desired{desired}}}
	if prior != nil {
		r.Recorded = Inventory{prior.Record.Ref.Key(): {Record: prior.Record, Manifest: prior.Manifest, SourceText: prior.SourceText}}
		r.Moved, r.RefreshSkipped = prior.Moved, prior.RefreshSkipped
	}
	return r
}

// IsRelease reports whether the resource is a Helm release. Its record in the cluster then tells its action, and what a killed run has made.
func (r Request) IsRelease() bool { return r.Spec.Release.Exists() }

// IsBundle reports whether the resource has many objects, and no record of them but its state.
func (r Request) IsBundle() bool { return !r.Single && !r.IsRelease() && r.Operation != CleanUp }

// AwaitsDelete reports whether the apply waits until a deleted object is gone. It always does where it needs the name.
func (r Request) AwaitsDelete(d Deletion) bool {
	isForGood := d.Reason == Destroyed || d.Reason == Pruned
	return !isForGood || !r.SkipsDeleteWait
}

// Words returns the resource type's vocabulary.
func (r Request) Words() object.Vocabulary { return r.Spec.Words.WithDefaults() }

// SpecFor returns what is asked of one object.
func (r Request) SpecFor(desired Desired) object.Spec {
	spec := r.Spec
	spec.Manifest, spec.SourceText = desired.Manifest, desired.SourceText
	spec.UnfinishedID, spec.MarksUnfinished, spec.Installing = r.unfinishedID, r.marksUnfinished(), r.installing
	spec.Release.Shared = desired.InCRDsFolder
	spec.ResetsReplicas = slices.Contains(r.ResetReplicas, desired.Key)
	return spec
}

// SpecForStep is SpecFor with the advice that fits the recorded object.
func (r Request) SpecForStep(step Step) object.Spec {
	spec := r.SpecFor(step.Object)
	if reason := step.Deletion.Kept; reason != "" {
		spec.Words.Replan = "It is never recreated, because " + reason + "."
		spec.Words.Replace = "delete the object yourself first"
	}
	if step.Deletion.Kept == keptByAnnotation {
		spec.Words.Replace = "remove the annotation and apply that first"
	}
	if r.Spec.Words.Patched != "" && step.Recorded.isPatched() {
		spec.Words.Conflict, spec.Words.Drift = r.Spec.Words.Patched, r.Spec.Words.Patched
	}
	return spec
}

// isPatched reports whether the object's drift is the work of a kubernetes_patch, which may be in another configuration.
func (r Recorded) isPatched() bool {
	return slices.ContainsFunc(r.Record.Drift, func(d object.Drift) bool { return slices.ContainsFunc(d.By, ownership.IsPatch) })
}

// PriorOf returns a recorded object as package object knows it, or nil if nothing is known of what was applied.
func (r Request) PriorOf(recorded Recorded) *object.Prior {
	if recorded.Recovered && recorded.Record.HandedOff() {
		return nil
	}
	record := recorded.Record
	if record.Applied == nil {
		// No refresh has written into this manifest, so none of its values can be a stale one.
		record.Drift = nil
	}
	return &object.Prior{Manifest: recorded.Manifest, SourceText: recorded.SourceText, Record: record, Moved: r.Moved, RefreshSkipped: r.RefreshSkipped}
}

// Pairs returns, for each desired object's key, the key of the recorded object that it stands for.
func (r Request) Pairs() map[string]string {
	if r.Single && r.Operation == Apply && len(r.Recorded) == 1 {
		// An update is about the recorded object, whatever the manifest names. A new name is refused, or becomes a replacement.
		return map[string]string{r.Objects[0].Key: r.Recorded.Keys()[0]}
	}
	return r.Recorded.pair(r.Objects, r.Namespace)
}

// CheckPlaced refuses two desired objects that only the connection's namespace shows to be one.
func (r Request) CheckPlaced() error {
	pairs := r.Pairs()
	return CheckDistinct(r.Objects, func(d Desired) string {
		if recorded, found := r.Recorded[pairs[d.Key]]; found && d.Ref.Name != "" {
			return recorded.Record.Ref.Key()
		}
		return KeyOf(d.Placed(r.Namespace), d.Manifest)
	})
}

// Allows reports whether allow_data_loss names the object. Its key may leave out the connection's namespace, as a bundle's keys do.
func (r Request) Allows(ref cluster.Ref) bool {
	bare := ref
	if ref.Namespace == r.Namespace {
		bare.Namespace = ""
	}
	return slices.Contains(r.AllowDataLoss, ref.Key()) || slices.Contains(r.AllowDataLoss, bare.Key())
}
