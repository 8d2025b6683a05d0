package check

import (
	"context"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// PortHolders finds the outgoing object that holds a port or an address which a new object asks for, as when a Service is renamed.
type PortHolders struct {
	cluster *session.Cluster
	// outgoing are the deletes of objects whose kind has such values.
	outgoing []change.Step

	once sync.Once
	live []map[string]any
}

// NewPortHolders returns the finder for a change set. It reads the outgoing objects once, and only if a new object asks for such a value.
func NewPortHolders(c *session.Cluster, set change.Set) *PortHolders {
	outgoing := slices.DeleteFunc(set.Removals(), func(step change.Step) bool {
		return !step.Deletion.Deletes() || len(step.Recorded.Record.Ref.GroupKind().Exclusive()) == 0
	})
	return &PortHolders{cluster: c, outgoing: outgoing}
}

// Of returns the delete of an object that holds what the desired one asks for.
func (h *PortHolders) Of(ctx context.Context, desired change.Desired) (_ change.Step, found bool) {
	if len(h.outgoing) == 0 || !object.AsksForExclusiveValue(desired.Manifest) {
		return change.Step{}, false
	}
	h.once.Do(func() { h.read(ctx) })
	for i, live := range h.live {
		if kinds.Of(live) == desired.Ref.GroupKind() && object.HoldsValueWantedBy(live, desired.Manifest) {
			return h.outgoing[i], true
		}
	}
	return change.Step{}, false
}

func (h *PortHolders) read(ctx context.Context) {
	records := make([]object.Record, len(h.outgoing))
	for i, step := range h.outgoing {
		records[i] = step.Recorded.Record
	}
	listing := object.List(ctx, h.cluster, records)
	for _, record := range records {
		// An object that cannot be read is no holder, and the new one is then refused in the server's words.
		target, _ := listing.Locate(ctx, h.cluster, record, morph.Visibility{})
		h.live = append(h.live, target.Live)
	}
}

// Explain adds the way out to the refusal of a port or an address that an outgoing object may hold.
func (h *PortHolders) Explain(refusal error) error {
	var names []string
	for _, step := range h.outgoing {
		names = append(names, step.Recorded.Record.Ref.String())
	}
	if len(names) == 0 {
		return refusal
	}
	fault := problem.List(refusal)[0]
	return problem.New(fault.Summary, "%s\n\nThese are no longer wanted, but are deleted last:\n\n%s\n\n"+
		"If one of them holds it, take two applies: one that only removes that object, and one for the rest.", fault.Detail, problem.Indented(names)).Because(refusal)
}
