package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Loss is data that an apply would lose.
type Loss struct {
	// Object is what allow_data_loss must name to permit the loss.
	Object cluster.Ref
	// Reason is why the object is deleted, or "" if it is written over.
	Reason change.DeleteReason
	// What is a sentence on what is lost. It holds no hidden value.
	What string
}

// DataLossError refuses a change that would lose data as a side effect.
type DataLossError struct {
	Losses []Loss
	// Allowed is the resource's allow_data_loss so far.
	Allowed []string
	Words   object.Vocabulary
}

var whyDeleted = map[change.DeleteReason]string{
	change.Destroyed: "is destroyed",
	change.Replaced:  "is replaced",
	change.Pruned:    "was removed from the configuration",
	change.Recreated: "cannot take its change in place",
	change.Cleaned:   "matches the cleanup",
	change.ByHook:    "is a hook whose delete policy says so",
}

func dataLossOf(d inspected) *DataLossError {
	what := fmt.Sprintf("%s %s, and would be deleted", d.Record.Ref, whyDeleted[d.Reason])
	if along := d.takesAlong(); along != "" {
		what += " with " + along
	}
	what += "."
	if d.hidden != nil {
		what += " It counts as holding data, since RBAC keeps what goes along from being listed."
	}
	return &DataLossError{Losses: []Loss{{Object: d.Record.Ref, Reason: d.Reason, What: what}}}
}

// Problem words the error.
func (e *DataLossError) Problem() *problem.Problem {
	var lines []string
	keys := slices.Clone(e.Allowed)
	reasons := map[change.DeleteReason]bool{}
	for _, loss := range e.Losses {
		lines = append(lines, loss.What)
		keys = append(keys, loss.Object.Key())
		reasons[loss.Reason] = true
	}
	summary, facts := "Data would be lost: "+e.Losses[0].Object.String(), strings.Join(lines, "\n")
	if reasons[change.Destroyed] {
		return problem.New(summary, "%s\n\nThe plan did not name all of that, so nothing more was deleted. Plan again to see it.", facts)
	}

	advice := "To keep the data, undo the change."
	if reasons[change.Pruned] {
		advice = "To keep the data, undo the change. To leave the objects in the cluster as they are, " + e.Words.WithDefaults().KeepDropped + "."
	}
	if reasons[change.Cleaned] {
		advice = "To keep the data, narrow the cleanup's objects. A destroy goes by the arguments that were last applied, so apply any change first."
	}
	if e.Words.LoseData != "" {
		return problem.New(summary, "%s\n\n%s %s", facts, advice, e.Words.LoseData)
	}
	slices.Sort(keys)
	return problem.New(summary, "%s\n\n%s If the loss is meant, set this in the resource:\n\n  allow_data_loss = [\"%s\"]",
		facts, advice, strings.Join(slices.Compact(keys), `", "`))
}

func (e *DataLossError) Error() string { return e.Problem().Detail }

// worded gathers the losses among some errors into one, so that a single line allows them all, and gives it the resource type's words.
func (k *checker) worded(err error) error { return Gathered(k.Request, err) }

// Gathered is err with all of its losses in one [DataLossError], in the words of the request's resource type.
func Gathered(request change.Request, err error) error {
	all := &DataLossError{Allowed: request.AllowDataLoss, Words: request.Words()}
	var faults []error
	for _, part := range problem.Split(err) {
		found, isLoss := part.(*DataLossError) //nolint:errorlint // A problem that wraps it has words of its own.
		if !isLoss {
			faults = append(faults, part)
			continue
		}
		for _, loss := range found.Losses {
			if !slices.Contains(all.Losses, loss) {
				all.Losses = append(all.Losses, loss)
			}
		}
	}
	if len(all.Losses) == 0 {
		return err
	}
	return errors.Join(append(faults, all)...)
}

// ProtectedError refuses a change that would delete objects of the provider's protected_kinds.
type ProtectedError struct {
	// Object is deleted or scaled down. Protected may list only Object itself.
	Object    cluster.Ref
	Protected []cluster.Ref
	// ScalesDown says that the object stays, and loses replicas.
	ScalesDown bool
	Words      object.Vocabulary
}

// Problem words the error.
func (e *ProtectedError) Problem() *problem.Problem {
	var names []string
	for _, ref := range e.Protected {
		names = append(names, ref.String())
	}
	advice := "To delete it, take the kind off that list. To keep it, undo the change or leave it behind: " + e.Words.Keep + "."
	switch {
	case e.ScalesDown:
		return problem.New("Protected objects would be deleted", "%s has whenScaled: Delete, so scaling it down would delete objects whose kind is in the provider's "+
			"protected_kinds:\n\n%s\n\nTo keep them, apply whenScaled: Retain first. To delete them, take the kind off that list.", e.Object, problem.Indented(names))
	case e.Protected[0] == e.Object:
		return problem.New("The object is protected", "%s would be deleted, and the provider's protected_kinds has its kind. %s", e.Object, advice)
	}
	return problem.New("Protected objects would be deleted", "%s would be deleted, and with it objects whose kind is in the provider's protected_kinds:\n\n%s\n\n%s",
		e.Object, problem.Indented(names), advice)
}

func (e *ProtectedError) Error() string { return e.Problem().Detail }
