package object

import (
	"context"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Terraform applies two resources in any order, and a provider cannot see whether one depends on the other.
// So an object that one deletes and another takes over in the same apply may not survive, and the plan has to say so.

// PlanLeaving notes the objects that a plan deletes for good, and objects to any that another resource takes over.
func PlanLeaving(ctx context.Context, c *session.Cluster, deletions ...Deletion) error {
	var r race
	for _, d := range deletions {
		if d.Deletes() && c.Leave(d.Record.Ref, d.HoldsData()) {
			r.add(d.Record.Ref, d.HoldsData())
		}
	}
	return r.report(ctx)
}

// PlanTaking notes the objects that a plan adopts or imports, and objects to any that another resource deletes.
func PlanTaking(ctx context.Context, c *session.Cluster, refs ...cluster.Ref) error {
	var r race
	for _, ref := range refs {
		if leaving, holdsData := c.Take(ref); leaving {
			r.add(ref, holdsData)
		}
	}
	return r.report(ctx)
}

type race struct {
	objects   []string
	holdsData bool
}

func (r *race) add(ref cluster.Ref, holdsData bool) {
	r.objects, r.holdsData = append(r.objects, ref.String()), r.holdsData || holdsData
}

// report refuses the plan if data is at stake, and otherwise warns.
func (r race) report(ctx context.Context) error {
	if len(r.objects) == 0 {
		return nil
	}
	fault := problem.New("An object may be deleted while it changes hands: "+r.objects[0],
		"This plan has one resource delete what another takes over: %s. If the delete comes first, they are created anew without what they held.\n\n"+
			"If the resource only has a new address, add a moved block. Otherwise take two applies: first set deletion_policy = \"keep\" on the old resource "+
			"and change nothing else, then make the move. For a typed resource, use a removed block with destroy = false.", strings.Join(r.objects, ", "))
	if r.holdsData {
		return fault
	}
	problem.Warn(ctx, fault)
	return nil
}
