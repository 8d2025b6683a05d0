package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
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

// Delete removes a recorded object and waits until it is gone. Owner is the mark that we left on it, if any.
// It spares an object that another owner has adopted, or that has taken the recorded one's name.
func Delete(ctx context.Context, client *cluster.Client, record Record, owner string, policy Policy) error {
	if policy == Keep {
		return nil
	}
	o := newOperation(client, Spec{Manifest: WithName(nil, record.Ref)}, &Prior{Record: record})
	ctx, done := o.relay(ctx)
	defer done()
	// What holds a Namespace up is in its spec and status.
	o.metadataOnly = o.kind() != kinds.Namespace
	left, err := o.beginDelete(ctx, owner, policy)
	// Both a missing object and a failed uid precondition are checked by the read that follows.
	if code := cluster.Code(err); left != nil || o.live != nil && (code == http.StatusNotFound || code == http.StatusConflict) {
		err = o.awaitGone(ctx, left, err)
	}
	if err != nil {
		return o.explain(err, "deleted")
	}
	return nil
}

// beginDelete returns the object if it is on its way out. It holds the lock, so that a resource
// which takes over the name in the same apply, as when a list under `count` shifts, finds the name free or soon to be.
func (o *operation) beginDelete(ctx context.Context, owner string, policy Policy) (map[string]any, error) {
	defer o.lock()()
	if err := o.locate(ctx); err != nil || o.live == nil || o.spare(ctx, owner) {
		return nil, err
	}
	return o.handle.Delete(ctx, cluster.Meta(o.live, "uid"), policy.propagation())
}

func (o *operation) spare(ctx context.Context, owner string) bool {
	reason := ""
	if uid := o.prior.Record.UID; uid != "" && uid != cluster.Meta(o.live, "uid") {
		reason = "it is a new object under the name of the one that was managed here"
	} else if mark := Mark(o.live); mark != "" && mark != owner || o.claimed() {
		reason = "another resource adopts it"
	}
	if reason != "" {
		problem.Warn(ctx, problem.New("The object was left in the cluster", "%s was not deleted, because %s.", o.ref, reason))
	}
	return reason != ""
}

// awaitGone follows the object from the delete's answer, which is either what is left of it or a refusal.
func (o *operation) awaitGone(ctx context.Context, left map[string]any, refused error) error {
	uid := cluster.Meta(o.live, "uid")
	// With no finalizer the answer may be the object's last state, and then no event follows it.
	if morph.IsZero(finalizersPath.Get(left)) {
		left = nil
	}
	err := o.handle.Follow(ctx, left, func(live map[string]any) (bool, error) {
		if live == nil || cluster.Meta(live, "uid") != uid {
			return true, nil
		}
		if o.live = live; cluster.Meta(live, "deletionTimestamp") == "" {
			return false, refused
		}
		return false, nil
	})
	switch {
	case errors.Is(err, cluster.ErrNoKind):
		return o.locate(ctx)
	case err != nil && ctx.Err() != nil:
		return problem.New("The object is not gone yet", "%s is being deleted, but %v.%s It stays in the state, so run again to go on waiting.",
			o.ref, context.Cause(ctx), heldBy(o.live))
	}
	return err
}

var finalizersPath = metadataPath.Field("finalizers")

// heldBy says, with a leading space, what keeps an object from going.
func heldBy(live map[string]any) string {
	var names []string
	for _, path := range []morph.Path{finalizersPath, morph.Path{}.Field("spec").Field("finalizers")} {
		finalizers, _ := path.Get(live).([]any)
		for _, finalizer := range finalizers {
			names = append(names, fmt.Sprint(finalizer))
		}
	}
	if len(names) == 0 {
		return ""
	}
	text := " It is held by the finalizers " + strings.Join(names, ", ") + ": check the controllers that should remove them."
	conditions, _ := morph.Path{}.Field("status").Field("conditions").Get(live).([]any)
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["status"] == "True" && strings.HasPrefix(fmt.Sprint(fields["type"]), "Namespace") {
			text += " " + sentence(fmt.Sprint(fields["message"]))
		}
	}
	return text
}

// ForReplacement returns the policy for deleting an object that another is to replace.
// A StatefulSet may own its claims, which only an orphaning delete leaves to the new one.
func (p Policy) ForReplacement(manifest map[string]any) Policy {
	whenDeleted := morph.Path{}.Field("spec").Field("persistentVolumeClaimRetentionPolicy").Field("whenDeleted")
	if p != Keep && whenDeleted.Get(manifest) == "Delete" {
		return Orphan
	}
	return p
}
