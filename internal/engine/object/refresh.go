package object

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Observation is what a refresh found.
type Observation struct {
	*Result
	// Manifest is the applied one with the drift written in.
	Manifest map[string]any
	// Retired says that the object exists, but no longer in the manifest's version. Nothing else is then known.
	Retired bool
	// LostWriteOnly says that a write-only value is no longer in the object.
	LostWriteOnly bool

	// body is what the applied manifest asks for.
	body map[string]any
}

// WithFirstBaseline returns the record of an object that another program has written, with the baseline that no answer of ours gave.
// IsAnswer says whether a difference from the manifest is the server's answer to that write. The others stay drift.
func (o *Observation) WithFirstBaseline(isAnswer func(Drift) bool) Record {
	record := o.Record
	for _, drift := range record.Drift {
		if drift.How == Reordered && isAnswer(drift) {
			record.Unordered = append(record.Unordered, drift.Path)
		}
	}
	record.Drift = slices.DeleteFunc(slices.Clone(record.Drift), isAnswer)
	record.Baseline = morph.NewBaseline(o.body, o.Live, o.Schema)
	record.Baseline.Differences = slices.DeleteFunc(record.Baseline.Differences, func(difference morph.Difference) bool {
		return slices.ContainsFunc(record.Drift, func(drift Drift) bool { return slices.Equal(drift.Path, difference.Path) })
	})
	return record
}

// Refresh reads an object and finds its drift from spec.Manifest, which is the stored one.
// It returns nil only on the server's word that the object, or its whole kind, does not exist.
func Refresh(ctx context.Context, c Cluster, spec Spec, record Record) (*Observation, error) {
	return Listing(nil).Refresh(ctx, c, spec, record)
}

// Refresh is [Refresh] with no read of an object that is listed.
func (l Listing) Refresh(ctx context.Context, c Cluster, spec Spec, record Record) (*Observation, error) {
	prefetchRecorded(ctx, c, record)
	in := recordedIntent(spec, record)
	r, live, err := l.locate(ctx, c, in, wholeObject)
	switch {
	case err != nil || live == nil:
		return nil, in.subject(r).explain(err, "read")
	case (record.Unconfirmed || record.UID == "") && !record.Describes(live):
		// Our create never arrived, and the object is a stranger's.
		return nil, nil
	case r.handle.Ref.APIVersion != record.Ref.APIVersion:
		problem.Warn(ctx, problem.New("The API version is retired", "%s exists, but the cluster no longer serves it as %s, "+
			"so drift is not shown. Move the manifest to %s.", in.ref, record.Ref.APIVersion, r.handle.Ref.APIVersion))
		return &Observation{Retired: true}, nil
	}
	schema, err := c.Schema(ctx, r.handle.Resource)
	if err != nil {
		return nil, in.subject(r).explain(err, "read")
	}
	seen := observe(r, in.withSchema(r.handle.Ref, schema), record, live)
	if record.UID != "" {
		seen.Record = seen.Record.InCluster(ctx, c, record)
	}
	return seen, nil
}

func observe(r remote, in intent, record Record, live map[string]any) *Observation {
	seen := &Observation{body: in.body}
	record = in.withFirstBaseline(record, live)
	seen.Manifest, record.Drift = in.driftIn(live, record)
	record.Applied = nil
	if len(record.Drift) > 0 {
		record.Applied = in.Manifest
	}
	if record.WriteOnly != nil {
		_, complete := writeonly.Pick(live, record.WriteOnly)
		seen.LostWriteOnly = !complete
	}
	seen.Result = newResult(r, in, live, record)
	// A write in the same second as the recorded one may show only in its values.
	isOurs := func(drift Drift) bool { return slices.Equal(drift.By, []string{record.Manager}) }
	if record.Written != nil && !record.Takeover && !seen.Record.Recreated && slices.ContainsFunc(record.Drift, isOurs) {
		seen.Record.UnrecordedWrite = true
	}
	return seen
}

// PrepareRefresh is List for objects that are about to be refreshed. It fetches their schemas meanwhile.
func PrepareRefresh(ctx context.Context, c Cluster, records []Record) Listing {
	for _, record := range records {
		prefetchRecorded(ctx, c, record)
	}
	return List(ctx, c, records)
}

// prefetchRecorded leaves out an object that has never been seen, whose kind may be yet to come.
func prefetchRecorded(ctx context.Context, c Cluster, record Record) {
	if _, known := record.resource(); known {
		c.PrefetchSchemas(ctx, record.Ref.APIVersion)
	}
}
