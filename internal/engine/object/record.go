package object

import (
	"cmp"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Record is what must be remembered about an object from one operation to the next.
// It is stored, so its JSON form is a promise.
type Record struct {
	Ref cluster.Ref `json:"ref"`
	// Plural is the resource name in the object's URL, and names its CRD if it has one. It is set once the object has been opened.
	Plural string `json:"plural,omitempty"`
	// UID is that of the object that was applied. A refresh never changes it.
	UID     string `json:"uid,omitempty"`
	Manager string `json:"manager,omitempty"`
	// Release is the id of the Helm release that has the object, or "".
	Release string `json:"release,omitempty"`
	// Cluster identifies the cluster that has the object.
	Cluster cluster.Identity `json:"cluster,omitempty"`
	// Written is what managedFields said of our last write that the state knows. It is nil until the object has been seen.
	Written *ownership.Stamp `json:"written,omitempty"`
	// Takeover says that an earlier tool still owns the fields.
	Takeover bool `json:"takeover,omitempty"`
	// Unconfirmed says that the create got no answer, and that the object has not been seen since.
	Unconfirmed bool           `json:"unconfirmed,omitempty"`
	Baseline    morph.Baseline `json:"baseline,omitzero"`
	// Unordered are the lists that the server's answer had in another order than was sent. Their order is no drift.
	Unordered []morph.Path `json:"unordered,omitempty"`
	// WriteOnly is the outline of the write-only values.
	WriteOnly any `json:"writeOnly,omitempty"`
	// Applied is the manifest as it was applied, kept while the stored one shows Drift.
	Applied map[string]any `json:"applied,omitempty"`
	Drift   []Drift        `json:"drift,omitempty"`
	// Held are paths of the body whose value came from a refresh and was never sent.
	Held []morph.Path `json:"held,omitempty"`
	// Padded says that the object was a typed workload, whose unasked values are still sent; see [ownership.WithPadding].
	Padded bool `json:"padded,omitempty"`
	// EmptyBlocks says that the object has blocks which hashicorp/kubernetes sent for a null; see [ownership.EmptyBlocks].
	EmptyBlocks bool `json:"emptyBlocks,omitempty"`

	// The rest is how the object was when it was last seen. A plan's word on a delete rests on it.

	// Recreated says that somebody has made another object under its name.
	Recreated   bool `json:"recreated,omitempty"`
	Terminating bool `json:"terminating,omitempty"`
	// DeletesPVCs says that it is a StatefulSet which takes its claims along.
	DeletesPVCs bool `json:"ownsClaims,omitempty"`
	// EarliestExpiry is the time before which a Job cannot have removed itself.
	EarliestExpiry time.Time `json:"earliestExpiry,omitzero"`
	// AdoptionID is the id of the owner that adopted it, or "".
	AdoptionID string `json:"mark,omitempty"`
	// UnrecordedWrite says that our manager has written to it since, as in a run that was killed.
	UnrecordedWrite bool `json:"unrecordedWrite,omitempty"`
	// MarkedUnfinished says that the apply which made it has not been seen to end.
	MarkedUnfinished bool `json:"markedUnfinished,omitempty"`
	// Adding are the objects that an apply was about to add to the resource, by the note that it left on this one.
	Adding []cluster.Ref `json:"adding,omitempty"`
	// Added is the note that the resource's last update has left on this object, or nil.
	Added *Addition `json:"added,omitempty"`
	// Install is the install that made the object, if it has the mark of one.
	Install UnfinishedInstall `json:"-"`
}

// Prior is an object as the state knows it.
type Prior struct {
	// Manifest is the stored one, which may show drift.
	Manifest map[string]any
	// SourceText is as in Spec.
	SourceText map[string]any
	Record     Record
	// Moved says that the connection may lead to another cluster now, where an object of this name is not ours.
	Moved bool
	// RefreshSkipped says that the plan could not read the object, and so has said nothing of what it is now.
	RefreshSkipped bool
}

// Applied returns the manifest as it was last applied.
func (p Prior) Applied() map[string]any {
	if p.Record.Applied != nil {
		return p.Record.Applied
	}
	return p.Manifest
}

// isSurprisedBy reports whether live is a stranger's object that no plan has warned of.
func (p Prior) isSurprisedBy(live map[string]any) bool {
	return !p.RefreshSkipped && !p.Record.Recreated && !p.Record.Describes(live)
}

// withLiveState returns the record with what it keeps of a live object.
func (r Record) withLiveState(handle cluster.Handle, live map[string]any) Record {
	r.Ref, r.Plural, r.Recreated = handle.Ref, handle.Resource.Plural, !r.Describes(live)
	if r.UID == "" || (live != nil && !r.Recreated) {
		r.UID = payload.Meta(live, "uid")
	}
	if live != nil && !r.Recreated {
		r.Written = cmp.Or(r.Written, new(ownership.LastWrite(live, r.Manager)))
	}
	if r.Takeover && ownership.IsTypedWorkload(live) {
		r.Padded = true
	}
	r.Unconfirmed = live == nil
	r.Terminating = isTerminating(live)
	r.DeletesPVCs = kinds.DeletesPVCs(live)
	r.EarliestExpiry = earliestExpiryOf(live)
	r.AdoptionID = adopterOf(live, r.Release)
	r.UnrecordedWrite = r.Written != nil && !r.Recreated && !r.Takeover && ownership.LastWrite(live, r.Manager).IsLaterThan(*r.Written)
	return r.WithMarksOf(live)
}

// resource returns how the server served the object when it was last seen.
func (r Record) resource() (_ cluster.Resource, known bool) {
	return cluster.Resource{APIVersion: r.Ref.APIVersion, Kind: r.Ref.Kind, Plural: r.Plural, Namespaced: r.Ref.Namespace != ""}, r.Plural != ""
}

// Describes reports whether live is the recorded object, and not a stranger's of the same name.
func (r Record) Describes(live map[string]any) bool {
	switch {
	case r.Release != "" && (r.UID == "" || r.Unconfirmed):
		return isMadeByHelm(live)
	case r.Release != "" && ReleaseOf(live).ID() == r.Release:
		return true
	case !r.Unconfirmed:
		return r.UID == "" || r.UID == payload.Meta(live, "uid") || r.isRestoredAs(live) || unfinishedMarkOf(live) == r.UID
	}
	// A manifest that holds only a name leaves no trace of its manager.
	anyWriter := func(m ownership.Manager) bool { return m.Subresource == "" }
	return ownership.Owned(live, ownership.Named(r.Manager)).Any() || !ownership.Owned(live, anyWriter).Any()
}

// isRestoredAs reports whether live comes from a backup of the recorded object. It then has our last write, from before it was created.
func (r Record) isRestoredAs(live map[string]any) bool {
	written := ownership.LastWrite(live, r.Manager)
	return r.Written != nil && written.Time != "" && written.Time == r.Written.Time && written.Time < payload.Meta(live, "creationTimestamp")
}

// Unsettled says why an apply has work to do although no value has drifted, or is "".
func (r Record) Unsettled() string {
	switch {
	case r.Terminating:
		return r.Ref.String() + " is being deleted"
	case r.Recreated:
		return r.Ref.String() + " was recreated outside Terraform"
	case r.HandedOff():
		return r.Ref.String() + " was released for a replacement that did not finish"
	case r.UnrecordedWrite, r.MarkedUnfinished, len(r.Adding) > 0:
		return r.Ref.String() + " was written by an apply that did not finish"
	}
	return ""
}

// HandedOff reports whether a replaced resource has left the object for its successor.
func (r Record) HandedOff() bool { return isHandOff(r.AdoptionID) }

func isTerminating(live map[string]any) bool { return payload.Meta(live, "deletionTimestamp") != "" }

func earliestExpiryOf(live map[string]any) time.Time {
	seconds, _ := payload.Spell(payload.At(live, "spec", "ttlSecondsAfterFinished"))
	timeToLive, ttlErr := time.ParseDuration(seconds + "s")
	created, createdErr := time.Parse(time.RFC3339, payload.Meta(live, "creationTimestamp"))
	if kinds.Of(live) != kinds.Job || ttlErr != nil || createdErr != nil {
		return time.Time{}
	}
	return created.Add(timeToLive)
}

// isWriteOnly reports whether a live object has a write-only value at or below path.
func (r Record) isWriteOnly(live map[string]any, path morph.Path) bool {
	return r.WriteOnly != nil && !payload.Equal(path.Get(live), path.Get(writeonly.Omit(live, r.WriteOnly)))
}

// Visible returns a live object without what is stored nowhere: the write-only values and our marks.
func (r Record) Visible(live map[string]any) map[string]any {
	if r.WriteOnly != nil {
		live = payload.Object(writeonly.Omit(live, r.WriteOnly))
	}
	return withoutMarks(live)
}
