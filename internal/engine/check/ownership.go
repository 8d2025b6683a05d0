package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// AdoptedError refuses a write to an object that another resource has adopted.
type AdoptedError struct {
	Object cluster.Ref
	// Adopter is the other resource's id.
	Adopter string
}

// Problem words the error.
func (e *AdoptedError) Problem() *problem.Problem {
	target := strings.ToLower(strings.TrimSuffix(e.Object.Kind+"."+e.Object.GroupKind().Group, ".")) + " " + e.Object.Name
	if e.Object.Namespace != "" {
		target += " --namespace " + e.Object.Namespace
	}
	if release, isRelease := strings.CutPrefix(e.Adopter, object.ReleaseIDPrefix); isRelease {
		return problem.New("Another release has taken the object", "%s belongs to the Helm release %s now, and so is not written to from here. "+
			"Take it out of this configuration, which does not delete it.\n\nIf that release no longer exists, take the object back with:\n\n"+
			"  kubectl annotate %s kubemorph/owner- meta.helm.sh/release-name- meta.helm.sh/release-namespace-", e.Object, release, target)
	}
	return problem.New("Another resource has adopted the object", "%s has been adopted by another resource, which may be in another state, and so is not written to from here. "+
		"Take it out of this configuration, which does not delete it.\n\nIf the other resource no longer exists, take the object back with:\n\n  kubectl annotate %s kubemorph/owner-", e.Object, target)
}

func (e *AdoptedError) Error() string { return e.Problem().Detail }

// warnOfAdopted announces what the apply will refuse. An error here would also stop a destroy, which begins with an ordinary plan.
func warnOfAdopted(ctx context.Context, refusal error) {
	for _, fault := range problem.List(refusal) {
		problem.Warn(ctx, problem.New(fault.Summary, "%s\n\nUntil then, the apply fails.", fault.Detail))
	}
}

// refuseAdopted refuses to write to an object that another resource has adopted, or to run a hook against it.
// It also refuses a replacement that would adopt the object back, since its adopt = true may date from long before.
func (k *checker) refuseAdopted(set change.Set) error {
	var faults []error
	for _, step := range set.Steps(isOrdinary) {
		isTouched := step.Verb != change.Unchanged || len(set.HookRuns()) > 0
		if isTouched && step.Verb != change.Create && !k.Moved && k.isLockedOut(step.Deletion) {
			faults = append(faults, &AdoptedError{Object: step.Recorded.Record.Ref, Adopter: step.Deletion.Record.AdoptionID})
		}
	}
	for _, step := range set.Removals() {
		if k.SuccessorMayAdopt(step.Recorded.Record) && k.isLockedOut(step.Deletion) {
			faults = append(faults, &AdoptedError{Object: step.Recorded.Record.Ref, Adopter: step.Deletion.Record.AdoptionID})
		}
	}
	return errors.Join(faults...)
}

// isLockedOut reports whether the mark of another resource keeps this one from writing to a recorded object.
func (k *checker) isLockedOut(d change.Deletion) bool {
	return d.IsAdoptedByAnother() && k.heedsMark(d.Record.AdoptionID)
}

func (k *checker) heedsMark(mark string) bool {
	return k.Spec.Adoption != object.Visit && !object.IsSharedID(mark)
}

// checkMark refuses a write that finds the mark of another resource on its object.
func (k *checker) checkMark(p object.Preview) error {
	if p.Partial || p.Adopter == "" || !k.heedsMark(p.Adopter) || p.Adopter == k.AdoptionID || p.Adopter == k.Predecessor.AdoptionID {
		return nil
	}
	return &AdoptedError{Object: p.Ref, Adopter: p.Adopter}
}

// checkCluster refuses an apply whose plan was made for another cluster. It reads the objects if it has to, or if asked.
func (k *checker) checkCluster(ctx context.Context, mustReread bool) error {
	isElsewhere := !k.Moved && len(k.Recorded) > 0
	for _, record := range k.Recorded.Records() {
		if !isElsewhere {
			break
		}
		match, err := record.MatchCluster(ctx, k.cluster)
		if err != nil {
			return err
		}
		isElsewhere = match == cluster.OtherCluster
	}
	if !isElsewhere && !mustReread {
		return nil
	}

	hasRecordedUID, err := k.rereadOwnership(ctx)
	switch {
	case err != nil, !isElsewhere, hasRecordedUID:
		return err
	case k.RefreshSkipped:
		// The same apply has rebuilt the cluster. It has no release for delete hooks to run against.
		k.Stored.Hooks = nil
		return nil
	}
	return problem.New("The connection leads to another cluster", "The plan was made for the cluster that has %s, and the provider now connects to another. "+
		"Nothing was changed. Check the kubeconfig, its context and the host. If this cluster is meant, plan again, with refreshing on.", k.Recorded.Records()[0].Ref)
}

// rereadOwnership finds out whether the objects are still ours, and reports whether any has its recorded uid. It refuses another cluster's.
func (k *checker) rereadOwnership(ctx context.Context) (hasRecordedUID bool, err error) {
	listing := object.List(ctx, k.cluster, k.Recorded.Records())
	var mu sync.Mutex
	fresh := maps.Clone(k.Recorded)
	err = parallel.Each(ctx, k.cluster.Width, k.Recorded.Keys(), func(key string) error {
		recorded := k.Recorded[key]
		target, err := listing.Locate(ctx, k.cluster, k.DeletionOf(key, change.Destroyed).Record, k.Spec.Visibility())
		if _, isElsewhere := errors.AsType[*object.OtherClusterError](err); isElsewhere && k.RefreshSkipped && k.Operation == change.Apply {
			// The refresh that was skipped tells an object that may be adopted from another state's.
			_, err = object.Refresh(ctx, k.cluster, k.SpecFor(recorded.AsDesired()), recorded.Record)
		}
		if target.Live == nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		hasRecordedUID = hasRecordedUID || payload.Meta(target.Live, "uid") == recorded.Record.UID
		if target.Record.AdoptionID != "" || !recorded.Record.HandedOff() {
			// An offer that has vanished was accepted by another resource. The delete tells that from the record.
			recorded.Record.AdoptionID = target.Record.AdoptionID
		}
		if k.Operation != change.Apply || k.Action == change.Uninstall {
			// An update has to find out for itself that an object was swapped since the plan, and stop.
			recorded.Record.Recreated = target.Record.Recreated
		}
		fresh[key] = recorded
		return err
	})
	k.Recorded = fresh
	return hasRecordedUID, err
}

// announceUnrecordedWrite says what an apply takes back of a write that the state does not know.
func (k *checker) announceUnrecordedWrite(ctx context.Context, p object.Preview) {
	detail := fmt.Sprintf("%s has a write of this provider that the state does not record, as after a run that was killed. Applying finishes that work, with its wait.", p.Ref)
	if _, removed := p.Overwritten(); len(removed) > 0 && k.Spec.Method == object.ServerSideApply {
		detail += " It removes:\n\n" + problem.IndentedInFull(morph.Texts(removed))
	}
	problem.Warn(ctx, problem.New("The last apply did not finish: "+p.Ref.String(), "%s", detail))
}
