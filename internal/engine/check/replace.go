package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// planCreate checks a new resource. FirstCall is the request of the update that Terraform has turned into a replacement, or nil.
func (k *checker) planCreate(ctx context.Context, firstCall *change.Request) (Plan, error) {
	plan := Plan{Note: k.noteForDelete(firstCall)}
	old := firstCall
	if tainted := k.findTainted(); old == nil && tainted != nil {
		plan.Private = tainted.Private
		if k.IsLikelyReplacementOf(tainted.Request) {
			old = new(tainted.Request)
		}
	}
	if old != nil {
		plan.Note.Matched = true
		old.Note = plan.Note
		k.Request = k.Replacing(*old)
	}

	found, err := k.checkChange(ctx, session.FirstPlan)
	plan.Note.Refused = found.refused
	switch {
	case found.compared && old != nil:
		plan.Note.ComparedWith, plan.Note.Deletes = k.Recorded.Keys(), found.set.DeletesBeforeCreate()
	case found.compared && !k.Single:
		plan.Note.Accepted = k.NameKeys()
	}
	return plan, err
}

// noteForDelete returns what the delete of a replacement is told. Any create may be one's second half.
func (k *checker) noteForDelete(firstCall *change.Request) change.PlanNote {
	note := change.PlanNote{AllowDataLoss: k.AllowDataLoss, Successor: k.Successor(), MayMove: k.cluster == nil}
	note.KeepsDropped = k.Policy == change.Keep
	note.Adopts = k.Spec.AdoptionID != ""
	knowsNames := !k.Unknown && (!k.Single || note.Successor.Name != "")
	if note.Adopts && knowsNames {
		note.Wanted = k.NameKeys()
	}
	if firstCall == nil {
		return note
	}
	note.Requested, note.Forced = true, firstCall.MustReplace
	note.MayMove = firstCall.Moved
	if firstCall.Moved {
		// The object that is handed off might be left in the old cluster.
		note.Successor = cluster.Ref{}
	}
	// Terraform applies ignore_changes to the first call alone.
	note.IgnoresReplicas = k.Single && object.ReplicasOf(firstCall.Spec.Manifest) != object.ReplicasOf(k.Spec.Manifest)
	return note
}

// findTainted returns the resource of this type that has one of the new objects, or has failed to create one. It is nil if there is none.
// Terraform plans a tainted resource's replacement as a bare create, after it has refreshed the old resource.
func (k *checker) findTainted() *session.Resource {
	if k.cluster == nil {
		return nil
	}
	var holders, unfinished []*session.Resource
	for _, desired := range k.Objects {
		holders = append(holders, k.cluster.ResourceOf(desired.Ref))
		unfinished = append(unfinished, k.cluster.UnfinishedResourceOf(desired))
	}
	for _, resource := range slices.Concat(holders, unfinished) {
		if resource != nil && resource.Type == k.Type && resource.Private != nil {
			return resource
		}
	}
	return nil
}

// announceReplacement says what is lost with the object of a resource that must be replaced. The second call reports the errors.
func (k *checker) announceReplacement(ctx context.Context, stored change.Ownership) {
	old := *k
	old.Ownership, old.Note.Requested = stored, true
	key := k.Recorded.Keys()[0]
	deletes, _ := old.inspectAll(ctx, []change.Deletion{old.DeletionOf(key, change.Replaced)})
	old.announceRemovals(ctx, deletes)
	if deletes[0].Deletes() {
		warnOfClaimTemplates(ctx, k.Recorded[key], k.Objects[0])
	}
}

// blockDelete turns any verdict against a write into an error, which says that the old object stays.
func blockDelete(verdict error, old cluster.Ref) error {
	_, isTyped := errors.AsType[problem.Typed](verdict)
	if verdict == nil || isTyped || errors.Is(verdict, cluster.ErrNoAccess) {
		return verdict
	}
	refused := problem.List(verdict)[0]
	return problem.New(refused.Summary, "%s\n\n%s is not deleted until its replacement would be accepted. "+
		"A destroy plans that replacement first, unless it is given -refresh=false.", refused.Detail, old).
		At(refused.Attribute).Because(refused)
}

// Successor refuses a new object that is to be created once the old one is deleted, unless a dry run accepts it.
func Successor(ctx context.Context, c *session.Cluster, request change.Request, spec object.Spec, old change.Deletion) error {
	spec.Guard = applying(c, request).guardFor(old)
	trial := object.DryRunSuccessor(ctx, c, spec, object.Prior{Record: old.Record})
	if trial.Outcome == object.Untried && trial.Verdict == nil {
		return problem.New("The new object cannot be tried", "%s would have to be deleted and recreated, but an admission webhook takes no dry run of the new object. "+
			"Delete it with kubectl and apply again, or give the webhook sideEffects: None or NoneOnDryRun.", old.Record.Ref)
	}
	return blockDelete(cmp.Or(trial.Verdict, checkNodePorts(spec.Manifest, request.Recorded)), old.Record.Ref)
}

// warnOfClaimTemplates says that a new StatefulSet goes on with the old PVCs, whatever its templates ask for.
func warnOfClaimTemplates(ctx context.Context, old change.Recorded, desired change.Desired) {
	resized := resizedTemplates(old.Manifest, desired.Manifest)
	if len(resized) == 0 {
		return
	}
	ref := old.Record.Ref
	for i, name := range resized {
		resized[i] = name + "-" + ref.Name + "-*"
	}
	problem.Warn(ctx, problem.New("Existing PVCs keep their size: "+ref.String(), "%s gets a new size in its volumeClaimTemplates, which applies only to PVCs that are created from now on. "+
		"The PVCs %s are kept as they are. To expand one, raise its own spec.resources.requests.storage.", ref, strings.Join(resized, ", ")))
}

// resizedTemplates returns the names of the volumeClaimTemplates that both manifests have, with different sizes.
func resizedTemplates(before, after map[string]any) []string {
	sizeOf := func(template any) any { return payload.At(template, "spec", "resources", "requests", "storage") }
	var names []string
	for _, template := range payload.List(after, "spec", "volumeClaimTemplates") {
		name := payload.Text(template, "metadata", "name")
		for _, earlier := range payload.List(before, "spec", "volumeClaimTemplates") {
			if payload.Text(earlier, "metadata", "name") == name && !payload.Equal(sizeOf(earlier), sizeOf(template)) {
				names = append(names, name)
			}
		}
	}
	return names
}

// notOursToReplace refuses a replacement that would leave the old object alone, fail to create the new one, and so drop both from the state.
func notOursToReplace(d change.Deletion) error {
	if d.IsAdoptedByAnother() {
		return &AdoptedError{Object: d.Record.Ref, Adopter: d.Record.AdoptionID}
	}
	return problem.New("The object was recreated outside Terraform", "%s cannot be replaced, because %s. "+
		"If it is yours, as after a restore, first apply the configuration without this change, which takes the object over.", d.Record.Ref, d.NotOursReason())
}
