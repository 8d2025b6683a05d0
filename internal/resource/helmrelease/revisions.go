package helmrelease

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file writes the records as a revision begins and ends, and keeps the release's history in step.

// addRevision writes a pending record. An earlier record that is still pending comes from a killed run, and is marked as failed.
func (r *release) addRevision(ctx context.Context, next *revision, status Status) error {
	now := time.Now().Format(time.RFC3339Nano)
	next.Info.FirstDeployed, next.Info.LastDeployed, next.Info.Status, next.Info.Description = now, now, status, "In progress"
	if base := r.revisions[r.history.base()]; base != nil && status != pendingInstall {
		next.Info.FirstDeployed = base.Info.FirstDeployed
	}
	if killed := r.history.latest(); killed.status.isPending() {
		if err := r.setStatus(ctx, r.revisions[killed.revision], failed, "The run did not finish"); err != nil {
			return err
		}
	}
	written, err := r.store.create(ctx, next.record, next.note, r.prior.Private.Owner)
	if err != nil {
		return err
	}
	r.logStatus(ctx, next.record)
	next.stored = written
	r.revisions[next.Revision] = next
	r.history = append(r.history, entryOf(written.holder))
	return nil
}

// setStatus keeps the description if the new one is "".
func (r *release) setStatus(ctx context.Context, changed *revision, status Status, description string) error {
	updated := *changed.record
	updated.Info.Status = status
	if description != "" {
		updated.Info.Description = description
	}
	return r.rewrite(ctx, changed, stored{&updated, changed.holder})
}

// setOwner marks the latest record as another resource's.
func (r *release) setOwner(ctx context.Context, owner string) error {
	number := r.history.latest().revision
	if err := r.load(ctx, number); err != nil {
		return err
	}
	latest := r.revisions[number]
	return r.rewrite(ctx, latest, stored{latest.record, payload.With(latest.holder, owner, "metadata", "annotations", ownerAnnotation)})
}

func (r *release) rewrite(ctx context.Context, changed *revision, updated stored) error {
	written, err := r.store.update(ctx, updated)
	if err != nil {
		return err
	}
	r.logStatus(ctx, written.record)
	changed.stored = written
	r.history[slices.IndexFunc(r.history, func(e entry) bool { return e.revision == changed.Revision })] = entryOf(written.holder)
	return nil
}

func (r *release) logStatus(ctx context.Context, written *record) {
	log := tflog.Debug
	if r.Verbose {
		log = tflog.Info
	}
	log(ctx, "A release's record was written", map[string]any{"release": r.ref().String(), "revision": written.Revision, "status": written.Info.Status})
}

// markDeployed ends a revision that has succeeded. The one before it is superseded only then, so that some revision is always deployed.
func (r *release) markDeployed(ctx context.Context, done *revision, description string) error {
	var earlier []int
	for _, e := range r.history {
		if e.status == Deployed {
			earlier = append(earlier, e.revision)
		}
	}
	err := r.setStatus(ctx, done, Deployed, description)
	if err == nil {
		err = r.load(ctx, earlier...)
	}
	for _, number := range earlier {
		if err == nil {
			err = r.setStatus(ctx, r.revisions[number], superseded, "")
		}
	}
	return err
}

// trimHistory deletes the oldest records beyond a limit, which is 0 for none.
func (r *release) trimHistory(ctx context.Context, limit int) error {
	if limit <= 0 {
		return nil
	}
	return r.deleteRecords(ctx, r.history.surplus(limit, slices.Collect(maps.Values(r.appliedRevisions()))))
}

// deleteRecords deletes the last of the records last, so that a run which is killed meanwhile leaves no older revision as the latest.
func (r *release) deleteRecords(ctx context.Context, entries history) error {
	if len(entries) == 0 {
		return nil
	}
	err := parallel.Each(ctx, r.cluster().Width, entries[:len(entries)-1], func(e entry) error { return r.store.delete(ctx, e) })
	if err == nil {
		err = r.store.delete(ctx, entries.latest())
	}
	if err != nil {
		return err
	}
	r.history = slices.DeleteFunc(slices.Clone(r.history), func(e entry) bool {
		_, isDeleted := entries.find(e.revision)
		return isDeleted
	})
	return nil
}
