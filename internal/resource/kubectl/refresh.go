package kubectl

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Refresh returns the state as the cluster has it, or nil if the object is gone.
func (p Provider) Refresh(ctx context.Context, c *session.Cluster, s State) (*State, error) {
	spec, err := p.spec(s.Arguments, s.Private.AdoptionID)
	if err != nil {
		return nil, err
	}
	seen, err := object.Refresh(ctx, c, spec, s.Private.Record)
	switch {
	case err != nil:
		return nil, err
	case seen == nil:
		return s.ifExpired(ctx, c, spec)
	case seen.Retired:
		return &s, nil
	}

	record := seen.Record
	if !record.Baseline.Recorded {
		record = seen.WithFirstBaseline(p.answersToPeer(s, seen.Live))
		if _, hasDroppedField := sinceFingerprint(s.Fingerprint, spec.Manifest, seen.Live); hasDroppedField {
			s.Private.Unfinished = "the provider that was used before had yet to remove a field"
		}
		if object.IsSharedID(record.AdoptionID) {
			// A peer drops our private data, and the mark is likeliest to be this resource's own from before.
			s.Private.AdoptionID = record.AdoptionID
		}
	}
	// The drift shows in an attribute of its own, so the applied manifest needs no copy.
	record.Applied = nil
	s.Private = Private{Record: record, AdoptionID: s.Private.AdoptionID, Unfinished: s.Private.Unfinished, Run: change.ProgressOf(seen.Live)}
	fresh := p.describe(s, seen.Live)
	fresh.Drift = s.showDrift(spec, record.Drift, seen.Manifest)
	return &fresh, nil
}

// answersToPeer returns the test for the differences from the manifest that the server made when a peer wrote it.
// That is all of them if the fingerprint is as the peer left it, and none if a value in it has changed.
// Otherwise it is the values that nobody else has set.
func (p Provider) answersToPeer(s State, live map[string]any) func(object.Drift) bool {
	// The text has been read by now.
	manifest, _ := s.manifest()
	isUntouched := s.Fingerprint == p.Major.fingerprint(manifest, live, s.IgnoreFields)
	isAnother := func(manager string) bool { return manager != s.Private.Record.Manager }
	isEdited, _ := sinceFingerprint(s.Fingerprint, manifest, live)
	return func(drift object.Drift) bool {
		isLikelyAnswer := !isEdited && drift.How == "" && !slices.ContainsFunc(drift.By, isAnother)
		return isUntouched || drift.How == object.Undeclared || isLikelyAnswer
	}
}

// describe returns the state with the results for a live object, which is nil after a create that got no answer.
func (p Provider) describe(s State, live map[string]any) State {
	record := s.Private.Record
	// The text has been read by now.
	manifest, _ := s.manifest()
	s.ID, s.UID, s.LiveUID = PathOf(record.Ref), record.UID, payload.Meta(live, "uid")
	s.LiveFingerprint = p.Major.fingerprint(manifest, live, s.IgnoreFields)
	if len(record.Drift) == 0 {
		s.Fingerprint = s.LiveFingerprint
	}
	s.Pending = cmp.Or(s.Private.Unfinished, record.Unsettled())
	return s
}

func (s State) ifExpired(ctx context.Context, c *session.Cluster, stored object.Spec) (*State, error) {
	expired, err := check.Expired(ctx, c, s.recorded(stored), s.Private.Unfinished != "")
	if expired == nil {
		return nil, err
	}
	return new(s.expired(expired.Record)), nil
}

// Import returns the state of a live object. The arguments are the defaults, and get the object's text. The refresh that follows fills in the rest.
func Import(ctx context.Context, c *session.Cluster, a Arguments, ref cluster.Ref, live map[string]any) (State, error) {
	resource, err := c.Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return State{}, object.Explain(err, ref, "read")
	}
	schema, err := c.Schema(ctx, resource)
	a.YAML = write(migrate.Extract(live, schema))
	record := object.Record{Ref: ref, UID: payload.Meta(live, "uid"), Manager: a.manager(), Takeover: true}
	state := State{Arguments: a, Results: Results{ID: PathOf(ref), UID: record.UID}, Private: Private{Record: record}}
	if !object.IsSharedID(object.AdoptionIDOf(live)) {
		// As with kubernetes_manifest, an import takes the object from the resource that has adopted it.
		state.Private.AdoptionID = object.AdoptionIDOf(live)
	}
	return state, object.Explain(err, ref, "read")
}
