package cleanup

import (
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file refuses the matches whose delete would contradict something else that the plan says.

// refuseOwnersOfKept refuses to delete the owner of a match that is not deleted, since the garbage collector would delete that too.
func refuseOwnersOfKept(request change.Request) error {
	deletedByUID := map[string]change.Deletion{}
	var kept []string
	for _, key := range request.Recorded.Keys() {
		if deletion := request.DeletionOf(key, change.Cleaned); deletion.Deletes() {
			deletedByUID[deletion.Record.UID] = deletion
		} else {
			kept = append(kept, key)
		}
	}
	var faults []error
	for _, key := range kept {
		for _, reference := range payload.List(request.Recorded[key].Manifest, "metadata", "ownerReferences") {
			if owner, isDeleted := deletedByUID[payload.Text(reference, "uid")]; isDeleted {
				deletion := request.DeletionOf(key, change.Cleaned)
				faults = append(faults, problem.New("The cleanup would delete an object that is kept", "%s must not be deleted, because %s. "+
					"But it would be deleted with its owner %s, which matches too. Narrow the cleanup's objects so that the owner does not match.",
					deletion.Record.Ref, deletion.SkipReason(), owner.Record.Ref))
			}
		}
	}
	return errors.Join(faults...)
}

// refuseWanted refuses to delete an object that another resource of this run has been planned to create or to go on managing.
func refuseWanted(c *session.Cluster, request change.Request) error {
	var faults []error
	for _, key := range request.Recorded.Keys() {
		if deletion := request.DeletionOf(key, change.Cleaned); deletion.Deletes() && c.IsWanted(deletion.Record.Ref) {
			faults = append(faults, problem.New("The cleanup would delete an object that a resource manages", "%s matches the cleanup, "+
				"and another resource of this configuration manages it. Narrow the cleanup's objects so that it does not match.", deletion.Record.Ref))
		}
	}
	return errors.Join(faults...)
}
