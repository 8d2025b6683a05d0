package tfprotov6

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

func (r bundleResource) plan(ctx context.Context, prior instance, config attributes) (change, error) {
	state, spec, err := r.specFor(prior, config)
	if err != nil {
		return change{}, err
	}
	planned := change{private: prior.private, note: noteOf(prior.values)}
	planned.values = config.with(map[string]any{"objects": unknown, "hooks": unknown, "pending": nil, "owner_id": plannedAdoptionID(config, prior.values.get("owner_id"))})
	if !spec.Unknown && config.known("sensitive_fields", "visible_fields") {
		planned.values = planned.values.with(state.plannedTexts(spec))
	}
	if prior.values == nil && len(prior.private) == 0 {
		planned.private = taintedPredecessor(r.reachable(config), spec)
	}
	if old := membersIn(planned.private); prior.values == nil && len(old) > 0 {
		spec.Former = spec.Content.Former(old)
		state.members = old.Without(spec.Former.Keys())
		planned.note, err = r.planReplacement(ctx, config, spec, state.members, noteIn(planned.private).forReplacement())
	} else {
		err = r.planChanges(ctx, config, spec, state.members)
	}
	if err != nil {
		return planned, err
	}
	return planned, r.planHooks(ctx, config, spec, state.members)
}

// planHooks follows the checks of the ordinary objects, which tell the session of the namespaces and accounts that are on their way.
func (r bundleResource) planHooks(ctx context.Context, values attributes, spec bundle.Spec, members bundle.State) error {
	switch {
	case r.session().Applying():
		return nil
	case spec.Unknown:
		spec.WarnOfUnknownHooks(ctx)
		return nil
	}
	return bundle.PlanHooks(ctx, r.reachable(values), spec, members)
}

// planChanges checks a create or an update, and says what it deletes.
func (r bundleResource) planChanges(ctx context.Context, config attributes, spec bundle.Spec, members bundle.State) error {
	c := r.reachable(config)
	if spec.Unknown || !config.known("kube_config") {
		// What is protected is refused once it is known to go.
		deletions, _ := r.planDeletes(ctx, c, spec.Deletions(members, object.Destroyed))
		bundle.WarnOfUnknown(ctx, deletions)
	}
	if spec.Unknown {
		return nil
	}
	spec.WarnOfUnknownValues(ctx, members, namespaceOf(c))
	if err := r.planPrune(ctx, c, spec, members, object.Destroyed); err != nil {
		return err
	}
	return r.checking(ctx, config, func(c *session.Cluster) error { return bundle.Check(ctx, c, spec, members) })
}

// planPrune checks what leaves the bundle and what comes to it from elsewhere. The cluster may be nil.
func (r bundleResource) planPrune(ctx context.Context, c *session.Cluster, spec bundle.Spec, members bundle.State, why object.Why) error {
	namespace := namespaceOf(c)
	deletions, err := r.planDeletes(ctx, c, spec.Deletions(members.Leaving(spec.Documents, namespace), why))
	if err := errors.Join(err, spec.CheckPrune(members, namespace)); err != nil || r.session().Applying() {
		return err
	}
	bundle.WarnOfPrune(ctx, deletions, len(spec.Documents))
	if why == object.Replaced {
		// What was taken for the tainted resource may be another, which lets go of these objects.
		members = nil
	}
	return r.planHandOver(ctx, c, deletions, spec.Arriving(members, namespace))
}

// planReplacement decides which of the old bundle's objects stay, and returns the note that tells its delete.
func (r bundleResource) planReplacement(ctx context.Context, config attributes, spec bundle.Spec, old bundle.State, told note) (note, error) {
	spec.Policy, spec.Owner = told.Policy, told.Owner
	c, staying := r.reachable(config), spec.Staying(old)
	if !spec.Unknown {
		staying = spec.Staying(old.Without(old.Leaving(spec.Documents, namespaceOf(c)).Keys()))
		// Only a tainted resource's plan is shown. After -replace the first call has said the same.
		err := r.planPrune(ctx, c, spec, old, object.Replaced)
		if err == nil {
			err = r.checking(ctx, config, func(c *session.Cluster) (err error) {
				staying, err = bundle.CheckReplacement(ctx, c, spec, old, staying)
				return err
			})
		}
		if err != nil {
			return told, err
		}
	}
	told.Compared, told.Stays = !spec.Unknown, staying
	_, err := r.planDeletes(ctx, c, spec.Deletions(old.Without(staying), object.Replaced))
	return told, err
}

func (r bundleResource) planDestroy(ctx context.Context, prior instance) error {
	state, spec, err := r.specFor(prior, prior.values)
	if err != nil || r.session().Applying() {
		return err
	}
	c := r.reachable(prior.values)
	deletions, err := r.planDeletes(ctx, c, spec.Deletions(state.members, object.Destroyed))
	if err != nil {
		return err
	}
	bundle.WarnOfDestroy(ctx, deletions)
	spec.Action = bundle.Uninstall
	return errors.Join(r.planHandOver(ctx, c, deletions, nil), r.planHooks(ctx, prior.values, spec, state.members))
}

func (r bundleResource) planDeletes(ctx context.Context, c *session.Cluster, deletions []object.Deletion) ([]object.Deletion, error) {
	faults := make([]error, len(deletions))
	for i, d := range deletions {
		deletions[i], faults[i] = r.planDelete(ctx, c, d)
	}
	return deletions, errors.Join(faults...)
}

func namespaceOf(c *session.Cluster) string {
	if c == nil {
		return ""
	}
	return c.Namespace
}

// membersIn returns the members in a bundle's private data. That of any other resource has none.
func membersIn(private []byte) bundle.State {
	// Unreadable private data has its error in the call that has the state too.
	data, _, _ := decodePrivate[bundlePrivate](private)
	return bundle.Open(data.Members, nil, nil)
}

// predecessor returns the private data of the bundle that the session knows to have one of the documents' objects, or nil.
func predecessor(c *session.Cluster, documents []bundle.Document) []byte {
	for i := 0; c != nil && i < len(documents); i++ {
		if private, found := c.Manager(documents[i].Ref); found && len(membersIn(private)) > 0 {
			return private
		}
	}
	return nil
}

// taintedPredecessor stands in for the private data that the plan of a tainted resource does not get.
func taintedPredecessor(c *session.Cluster, spec bundle.Spec) []byte {
	if private := predecessor(c, spec.Documents); spec.Succeeds(membersIn(private), namespaceOf(c)) {
		return private
	}
	return nil
}
