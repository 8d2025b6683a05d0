package object

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Policy says what deleting a resource does to its object and the object's dependents.
type Policy string

// The policies. The empty one is Background.
const (
	Background Policy = "background"
	Foreground Policy = "foreground"
	Orphan     Policy = "orphan"
	Keep       Policy = "keep"
)

// Policies lists the policies for validation.
var Policies = []Policy{Background, Foreground, Orphan, Keep}

func (p Policy) propagation() metav1.DeletionPropagation {
	switch p {
	case Foreground:
		return metav1.DeletePropagationForeground
	case Orphan:
		return metav1.DeletePropagationOrphan
	default:
		return metav1.DeletePropagationBackground
	}
}

// Why is the reason for a delete.
type Why int

// The reasons. Replaced keeps the most, so it also stands for a delete whose reason is not known.
const (
	// Replaced makes way for a new object, which gets the old one's claims.
	Replaced Why = iota
	// Destroyed is for good, and the plan has said what goes along.
	Destroyed
)

// Deletion is the delete of one recorded object.
type Deletion struct {
	Record Record
	Why    Why
	Policy Policy
	// Owner is the mark that we left on the object, if any.
	Owner     string
	Sensitive []morph.Path
	// Kept says why the object itself is to stay, or is "". KeptLive, if set, asks the same of the object as the delete finds it.
	Kept     string
	KeptLive func(live map[string]any) string

	// claims are the names of those that go along, once PlanDelete has looked.
	claims []string
}

// Spared says why the object stays although its resource lets go of it, or is "". It goes by the last refresh.
func (d Deletion) Spared() string {
	switch mark := d.Record.AdoptionID; {
	case d.Record.Recreated:
		return "it is a new object under the name of the one that was managed here"
	case mark != "" && mark != d.Owner && mark != released:
		return "another resource has adopted it"
	}
	return d.Kept
}

// Deletes reports whether the object is to go.
func (d Deletion) Deletes() bool { return d.Policy != Keep && d.Spared() == "" }

// TakesAlong says what else is lost with the object, or is "".
func (d Deletion) TakesAlong() string {
	if d.takesClaims() {
		return strings.TrimSpace("its PersistentVolumeClaims " + strings.Join(d.claims, ", "))
	}
	return d.Record.Ref.GroupKind().Contents()
}

// takesClaims holds only where the plan, which went by the same record, has said so.
func (d Deletion) takesClaims() bool {
	return d.Why == Destroyed && d.Record.DeletesPVCs && d.Policy != Orphan
}

// HoldsData reports whether deleting the object loses more than a manifest can bring back.
func (d Deletion) HoldsData() bool { return d.Record.Ref.GroupKind().HoldsData() || d.takesClaims() }

// Warn says in a plan what the CLI's own word on the resource does not: that its object stays, or that others go along.
// The CLI shows only one of the warnings that share a summary, so each names its object there.
func (d Deletion) Warn(ctx context.Context) {
	switch {
	case d.Policy == Keep:
	case d.Spared() != "":
		problem.Warn(ctx, problem.New("The object stays in the cluster: "+d.Record.Ref.String(), "%s will not be deleted, because %s.", d.Record.Ref, d.Spared()))
	case d.TakesAlong() != "":
		problem.Warn(ctx, problem.New("More will be deleted with "+d.Record.Ref.String(), "This plan deletes %s, with %s.", d.Record.Ref, d.TakesAlong()))
	}
}

// CheckKind refuses to delete an object of a protected kind. It needs no cluster.
func (d Deletion) CheckKind(protected kinds.Selection) error {
	if !d.Deletes() || !protected.Has(d.Record.Ref.GroupKind()) {
		return nil
	}
	return problem.New("The object is protected", "%s would be deleted, and the provider's protected_kinds has its kind. %s", d.Record.Ref, protectedAdvice)
}

const protectedAdvice = "To delete it, take the kind off that list. To keep it, undo the change or leave it behind: " +
	`apply deletion_policy = "keep" first, or use a removed block with destroy = false.`
