package kubectl

import (
	"cmp"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// State is what Terraform stores of a kubectl_manifest. It is the zero value before a create.
type State struct {
	Arguments
	Results
	Private Private
}

// Results are the computed attributes that come from the cluster, and yaml_body_parsed.
type Results struct {
	ID string
	// UID and Fingerprint are the object's at the last apply. LiveUID and LiveFingerprint are those at the last refresh.
	UID, LiveUID                 string
	Fingerprint, LiveFingerprint string
	Shown                        string
	// Drift has the fields that have drifted as YAML, or is "".
	Drift string
	// Pending says why the next apply has other work to do, or is "".
	Pending string
}

// Private is the resource's private data. It is stored, so its JSON form is a promise.
type Private struct {
	Record object.Record `json:"record"`
	// AdoptionID is the mark that the resource has left on an object that existed.
	AdoptionID string `json:"adoptionID,omitempty"`
	// Unfinished is the reason for `pending` that only an apply can clear.
	Unfinished string `json:"unfinished,omitempty"`
	// PendingCode says that the refresh was skipped.
	PendingCode object.Pending `json:"pending,omitempty"`
	// Run is how far a Job had got when it was last seen. Expired says that it has removed itself since.
	Run     change.Progress `json:"run,omitempty"`
	Expired bool            `json:"expired,omitempty"`
}

// Recovered returns the state with the private data that its attributes imply. A peer's state has none of ours.
func (s State) Recovered() State {
	// The refresh reports a text that cannot be read.
	ref, _ := s.Ref()
	ref.Namespace = cmp.Or(ref.Namespace, defaultNamespace)
	clusterScoped := ref
	clusterScoped.Namespace = ""
	if s.ID == PathOf(clusterScoped) {
		ref = clusterScoped
	}
	s.Private = Private{Record: object.Record{Ref: ref, UID: s.UID, Manager: s.manager()}}
	return s
}

// ShowsItsRecord reports whether the attributes and the private data are about the same object.
func (s State) ShowsItsRecord() bool { return s.ID == PathOf(s.Private.Record.Ref) }

func (s State) exists() bool { return s.Private.Record.Ref != cluster.Ref{} }

// HasWork reports whether an apply has to write to the object although no argument has changed.
func (s State) HasWork() bool { return s.Pending != "" || s.Drift != "" }

// MayGetNewUID reports whether the next write may go to another object than the recorded one.
func (s State) MayGetNewUID() bool {
	record := s.Private.Record
	return record.Recreated || record.Terminating || s.Private.Expired || s.Private.PendingCode.SkipsRefresh()
}

// request returns what the arguments ask of the engine, in place of the state's. It sends the object only if the caller sets Resend.
func (p Provider) request(s State, a Arguments) (change.Request, error) {
	spec, specErr := p.spec(a, s.Private.AdoptionID)
	request := change.ForObject(ResourceType, spec, nil)
	request.Ownership = change.Ownership{Policy: a.policy(), AdoptionID: spec.AdoptionID}
	request.AllowDataLoss, request.SkipsDeleteWait = a.AllowDataLoss, !a.WaitForDelete
	var waitErr, storedErr error
	request.Wait, waitErr = p.Major.waitOf(a, request.Objects[0].Ref.GroupKind())
	if s.exists() {
		var stored object.Spec
		stored, storedErr = p.spec(s.Arguments, s.Private.AdoptionID)
		request.Recorded = change.Inventory{s.Private.Record.Ref.Key(): s.recorded(stored)}
		request.RefreshSkipped = s.Private.PendingCode.SkipsRefresh()
		// A change of apply_only takes effect once it is applied.
		request.Ownership = change.Ownership{Policy: s.policy(), AdoptionID: s.Private.AdoptionID}
	}
	return request, errors.Join(specErr, waitErr, storedErr)
}

func (s State) recorded(stored object.Spec) change.Recorded {
	return change.Recorded{Record: s.Private.Record, Manifest: stored.Manifest, SourceText: stored.SourceText, Run: s.Private.Run, Expired: s.Private.Expired}
}

// StoredRequest returns the stored resource as the engine knows it.
func (p Provider) StoredRequest(s State) (change.Request, error) { return p.request(s, s.Arguments) }
