package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// AdoptedError refuses a write to an object that another resource has adopted.
type AdoptedError struct{ Object cluster.Ref }

// Problem words the error.
func (e *AdoptedError) Problem() *problem.Problem {
	target := strings.ToLower(strings.TrimSuffix(e.Object.Kind+"."+e.Object.GroupKind().Group, ".")) + " " + e.Object.Name
	if e.Object.Namespace != "" {
		target += " --namespace " + e.Object.Namespace
	}
	return problem.New("Another resource has adopted the object", "%s has been adopted by another resource, which may be in another state, and so is not written to from here. "+
		"Take it out of this configuration, which does not delete it.\n\nIf the other resource no longer exists, take the object back with:\n\n  kubectl annotate %s kubemorph/owner-", e.Object, target)
}

func (e *AdoptedError) Error() string { return e.Problem().Detail }

// checkOwnership refuses to write to an object that another resource has adopted, or to run a hook against it.
func (k *checker) checkOwnership(set change.Set) error {
	var faults []error
	for _, step := range set.Steps(isOrdinary) {
		isTouched := step.Verb != change.Unchanged || len(set.HookRuns()) > 0
		if isTouched && step.Verb != change.Create && !k.Moved && step.Deletion.IsAdoptedByAnother() {
			faults = append(faults, &AdoptedError{Object: step.Recorded.Record.Ref})
		}
	}
	return errors.Join(faults...)
}

// checkMark is checkOwnership for the object as a write finds it.
func (k *checker) checkMark(p object.Preview) error {
	mark := object.AdoptionIDOf(p.Live)
	if p.Partial || mark == "" || mark == k.AdoptionID || mark == k.Predecessor.AdoptionID {
		return nil
	}
	return &AdoptedError{Object: p.Ref}
}

// mayBeElsewhere reports whether an apply of many objects is connected to another cluster than the one that has them.
// A resource that is one object finds that out when it reads the object.
func (k *checker) mayBeElsewhere(ctx context.Context) (bool, error) {
	if k.Single || k.Moved || len(k.Recorded) == 0 {
		return false, nil
	}
	for _, record := range k.Recorded.Records() {
		if match, err := record.MatchCluster(ctx, k.cluster); err != nil || match != cluster.OtherCluster {
			return false, err
		}
	}
	return true, nil
}

// announceUnrecordedWrite says what an apply takes back of a write that the state does not know.
func (k *checker) announceUnrecordedWrite(ctx context.Context, p object.Preview) {
	detail := fmt.Sprintf("%s has a write of this provider that the state does not record, as after a run that was killed. Applying finishes that work, with its wait.", p.Ref)
	if _, removed := p.Overwritten(); len(removed) > 0 && k.Spec.Method == object.ServerSideApply {
		detail += " It removes:\n\n" + problem.IndentedInFull(morph.Texts(removed))
	}
	problem.Warn(ctx, problem.New("The last apply did not finish: "+p.Ref.String(), "%s", detail))
}
