// Package patch sets and removes some fields of an object that something else owns, and reverts those changes.
//
// A patch is a partial manifest. Objects merge by key, and lists merge as their schema says. Any other list is
// replaced.
//
// Each patch remembers the values that it overwrote, and restores them when it is reverted. Without that memory, as
// when a Prior is built from a typed resource's state, reverting a field removes the field. In both cases, a field that
// somebody else has changed since is left alone.
package patch

import (
	"context"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Words is the advice that a patch's error messages give.
var Words = object.Vocabulary{
	Replan:   "A patch never replaces its object.",
	Replace:  "change that field where the object is defined",
	Conflict: "To overwrite them, force conflicts on this resource. To leave them, remove them from it.",
	Drift:    "To leave a field to others, remove it from the patch.",
}

// Spec is what the user wants of a patch.
type Spec struct {
	// Only Manifest, Attribute, Sensitive, Manager and Force of this Spec are used. If Force is nil, a patch overwrites
	// the fields of every manager except another patch. If Force is false, it overwrites none.
	object.Spec
	// Remove are the paths to take out of the object.
	Remove []morph.Path
}

// Record is what must be remembered about a patch. It is stored in the state, so its JSON form must not change.
type Record struct {
	object.Record
	Memory
	// Elsewhere is the memory of the object in the cluster that the patch was applied to before this one.
	Elsewhere *Elsewhere `json:"elsewhere,omitempty"`
	// Key decrypts the original values that the delete of a replaced patch leaves on the object for this patch; see
	// [Revert].
	Key []byte `json:"key,omitempty"`
}

// Elsewhere is a patch's memory of an object in another cluster.
type Elsewhere struct {
	UID string `json:"uid"`
	Memory
}

// Memory is what the object would have without the patch.
type Memory struct {
	// Original has the values of the patched fields from before the patch.
	Original map[string]any `json:"original,omitempty"`
	Removed  []Removal      `json:"removed,omitempty"`
}

// Prior is a patch as the state knows it. Its record needs at least a Ref.
type Prior struct {
	// Manifest is the stored one, which may show drift.
	Manifest map[string]any
	Record   Record

	// untouched says that the live object is not the one which the record remembers.
	untouched bool
}

// Object returns the prior as package object knows it, or nil for nil.
func (p *Prior) Object() *object.Prior {
	if p == nil {
		return nil
	}
	return &object.Prior{Manifest: p.Manifest, Record: p.Record.Record}
}

// forLiveObject returns the prior patch with the original values that apply to this live object. If the patch never
// touched this object, the result is marked untouched.
func (p *Prior) forLiveObject(ctx context.Context, c *session.Cluster, live map[string]any) (*Prior, error) {
	if p == nil {
		return nil, nil
	}
	record, err := p.Record.forLiveObject(ctx, c, live)
	if record == nil {
		return &Prior{Record: Record{Record: object.Record{Manager: p.Record.Manager}}, untouched: true}, err
	}
	return &Prior{Manifest: p.Manifest, Record: *record}, nil
}

// Apply sets the manifest's fields and removes the fields at spec.Remove. It reverts the changes that the prior patch
// made and this patch does not.
func Apply(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior) (Record, error) {
	defer c.Lock(c.Placed(cluster.RefOf(spec.Manifest)))()
	var last attemptResult
	edit := newEdit(ctx, c, spec, prior, &last)
	result, err := edit.Run(ctx, c)
	if err != nil {
		return Record{}, err
	}
	if last.restoredValues {
		removeManager(ctx, c, edit.Spec, result.Record, edit.Manager)
	}
	if prior != nil && prior.Record.Manager != "" && prior.Record.Manager != edit.Manager {
		removeManager(ctx, c, edit.Spec, result.Record, prior.Record.Manager)
	}

	record := Record{Record: result.Record, Memory: last.memory}
	record.Written = nil
	if prior == nil {
		spec.Manager = edit.Manager
		return registerNewPatch(ctx, c, spec, record, last.body), nil
	}
	record.Elsewhere = prior.Record.Elsewhere
	record.Record = record.InCluster(ctx, c, prior.Record.Record)
	if record.Cluster.Compare(prior.Record.Cluster) != cluster.SameCluster {
		record.Elsewhere = &Elsewhere{UID: prior.Record.UID, Memory: prior.Record.Memory}
	}
	return record, nil
}

// Check tries Apply by a dry run.
func Check(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior) error {
	return newEdit(ctx, c, spec, prior, &attemptResult{}).Check(ctx, c)
}

// Revert removes the fields that the patch added, and restores those that it overwrote or removed. A missing object is
// not an error. Patches that this run has created on the same object stay in effect, and are handed the original values
// that this patch had overwritten.
func Revert(ctx context.Context, c *session.Cluster, sensitive []morph.Path, prior Prior) error {
	defer c.Lock(c.Placed(prior.Record.Ref))()
	nothing := object.Spec{Manifest: object.WithName(nil, prior.Record.Ref), Sensitive: sensitive, Manager: prior.Record.Manager}
	edit := newEdit(ctx, c, Spec{Spec: nothing}, &prior, &attemptResult{})
	edit.Change = changeBeforeNewPatches(newPatchesOn(c, prior.Record.Ref), edit.Change)
	result, err := edit.Undo(ctx, c)
	if result != nil {
		removeManager(ctx, c, edit.Spec, result.Record, edit.Manager)
	}
	return err
}

// Observation is what a refresh found.
type Observation struct {
	*object.Observation
	Record Record
	// Returned are the paths to be removed that the object has again.
	Returned []morph.Path
	// Missing says that the connection leads to another cluster, which lacks the object. Nothing else is then known.
	Missing bool
}

// Pending says why an apply has work to do that the manifest does not show, or is "".
func (o Observation) Pending() string {
	if o.Missing {
		return "the object was patched in another cluster, and this one does not have it yet"
	}
	if len(o.Returned) == 0 {
		return ""
	}
	return "the object again has " + strings.Join(morph.Texts(o.Returned), ", ")
}

// Refresh reads the object and finds the patch's drift. It returns nil if the object is gone.
// It never forgets the original values: the connection may be about to lead back to the cluster that has them.
func Refresh(ctx context.Context, c *session.Cluster, spec Spec, record Record) (*Observation, error) {
	spec.Partial = true
	seen, err := object.Refresh(ctx, c, spec.Spec, record.Record)
	switch {
	case err != nil:
		return nil, err
	case seen == nil:
		if match, err := record.MatchCluster(ctx, c); match == cluster.SameCluster {
			return nil, err
		}
		return &Observation{Observation: &object.Observation{Manifest: spec.Manifest}, Record: record, Missing: true}, nil
	case seen.Retired:
		return &Observation{Observation: seen, Record: record}, nil
	}
	remembered, err := record.forLiveObject(ctx, c, seen.Live)
	fresh := record
	fresh.Record = seen.Record
	// Clear the flags that protect an object of our own. A patch never owns its object, so it also applies to a
	// recreated object.
	fresh.Recreated, fresh.UnrecordedWrite, fresh.Written = false, false, nil
	var removed []Removal
	if remembered != nil {
		removed = remembered.Removed
	}
	if seen.Record.Recreated && remembered != nil && (record.Elsewhere == nil || record.Elsewhere.UID != payload.Meta(seen.Live, "uid")) {
		// The user may have accepted this cluster for one apply only.
		fresh.UID = payload.Meta(seen.Live, "uid")
		fresh.Record = fresh.InCluster(ctx, c, object.Record{})
	}
	return &Observation{Observation: seen, Record: fresh, Returned: findReappearedPaths(spec.Remove, removed, seen.Live, seen.Schema)}, err
}

// forLiveObject returns the record with the original values that apply to this live object, or nil if the patch never
// touched this object. An object that was recreated in the same cluster counts as touched, because it may come from a
// backup that includes the patch.
func (r Record) forLiveObject(ctx context.Context, c *session.Cluster, live map[string]any) (*Record, error) {
	switch uid := payload.Meta(live, "uid"); {
	case r.Elsewhere != nil && r.Elsewhere.UID == uid:
		r.Memory = r.Elsewhere.Memory
	case r.UID != uid:
		if match, err := r.MatchCluster(ctx, c); err != nil || match == cluster.OtherCluster {
			return nil, err
		}
	}
	return new(r.withOriginalsFrom(live)), nil
}

// newEdit returns the edit that applies a patch. Each attempt stores its result in last, and the next attempt starts
// from that result.
func newEdit(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior, last *attemptResult) object.Edit {
	spec.Manager, spec.Words = managerFor(spec, prior), Words
	spec.Guard = check.Guard(c, change.Request{Spec: spec.Spec})
	edit := object.Edit{Spec: spec.Spec, Prior: prior.Object()}
	edit.Change = func(d object.Draft) (map[string]any, error) {
		remembered, err := prior.forLiveObject(ctx, c, d.Live)
		if err == nil {
			err = checkConflicts(spec, remembered, d)
		}
		if err != nil {
			return nil, err
		}
		*last = computePatchedObject(spec, remembered, d, *last)
		return last.object, nil
	}
	if len(spec.Remove) > 0 {
		edit.Verify = func(d object.Draft, answer map[string]any) error {
			return checkRemoved(d.Ref, findReappearedPaths(spec.Remove, last.memory.Removed, answer, d.Schema))
		}
	}
	return edit
}

// managerFor returns the patch's field manager: the configured name, or the name that was generated earlier, or a newly
// generated name.
func managerFor(spec Spec, prior *Prior) string {
	switch {
	case spec.Manager != "":
		return spec.Manager
	case prior != nil && ownership.IsPatch(prior.Record.Manager):
		return prior.Record.Manager
	}
	return ownership.PatchPrefix + object.NewAdoptionID()[:8]
}

// removeManager removes a field manager's entry from managedFields. Restoring a value makes the patch its owner, and
// the real owner's next apply would then conflict. The values are already correct, so a failure is only a warning.
func removeManager(ctx context.Context, c *session.Cluster, spec object.Spec, record object.Record, manager string) {
	name := object.WithName(nil, record.Ref)
	_, err := object.Edit{
		Spec: object.Spec{Manifest: name, Manager: manager, Sensitive: spec.Sensitive}, Prior: &object.Prior{Manifest: name, Record: record},
		Change: func(d object.Draft) (map[string]any, error) {
			return ownership.RemoveManager(d.Live, ownership.Manager{Name: manager}), nil
		},
	}.Undo(ctx, c)
	if err != nil {
		problem.Warn(ctx, problem.New("Restored fields keep the patch as their manager",
			"%v The values are restored, but the next tool to change them may have to force a conflict with %q.", err, manager))
	}
}
