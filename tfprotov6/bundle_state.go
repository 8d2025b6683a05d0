package tfprotov6

import (
	"cmp"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

// bundlePrivate is kubernetes_bundle's private data.
type bundlePrivate struct {
	Members map[string]bundle.Member `json:"members"`
	// Unfinished is the reason for `pending` that only an apply can clear.
	Unfinished string `json:"unfinished,omitempty"`
	// Resend says that the unfinished apply was to send every object.
	Resend bool `json:"resend,omitempty"`
	// Action is that of the unfinished apply, whose hooks the next one runs again.
	Action        bundle.Action        `json:"action,omitempty"`
	HookRevisions bundle.HookRevisions `json:"hookRevisions,omitempty"`
}

// bundleState is a decoded state of kubernetes_bundle. Before a create its values are nil.
type bundleState struct {
	values  attributes
	content bundle.Content
	members bundle.State
	// private has all but the members.
	private bundlePrivate
}

func (r bundleResource) open(stored instance) (bundleState, error) {
	if stored.values == nil {
		return bundleState{}, nil
	}
	var texts map[string]string
	content, textErr := r.contentOf(stored.values)
	private, found, privateErr := decodePrivate[bundlePrivate](stored.private)
	err := errors.Join(textErr, privateErr, stored.values.bind("objects", &texts))
	if err == nil && !found {
		private.Members, err = bundle.Recover(texts)
	}
	return bundleState{stored.values, content, bundle.Open(private.Members, content.All(), texts), private}, err
}

func (b bundleState) close() (instance, error) {
	visibility, err := visibilityIn(b.values)
	if err != nil {
		return instance{}, err
	}
	var texts map[string]string
	b.private.Members, texts = b.members.Close(b.content.All())
	hooks := b.content.HookTexts(b.private.HookRevisions, b.members, visibility)
	return sealed(b.values.with(map[string]any{"objects": textTree(texts), "hooks": unlessEmpty(hooks)}), b.private)
}

// plannedTexts returns `objects` and `hooks` as an apply of the spec leaves them.
func (b bundleState) plannedTexts(spec bundle.Spec) map[string]any {
	former, visibility := spec.StillFormer(), spec.Each.Visibility()
	revisions := b.private.HookRevisions.Revise(b.content, spec.Content, visibility)
	return map[string]any{"objects": b.members.Plan(spec.Documents, former, visibility), "hooks": unlessEmpty(spec.HookTexts(revisions, former, visibility))}
}

func unlessEmpty(tree map[string]any) any {
	if len(tree) == 0 {
		return nil
	}
	return tree
}

func textTree(texts map[string]string) map[string]any {
	tree := make(map[string]any, len(texts))
	for key, text := range texts {
		tree[key] = text
	}
	return tree
}

// specFor decodes the wanted values, and compares them with the state.
func (b bundleState) specFor(after attributes, content bundle.Content) (bundle.Spec, error) {
	each, specErr := specOf(after)
	policy, policyErr := deletionPolicy(after)
	awaited, waitErr := waitOf(after)
	owner := cmp.Or(after.text("owner_id"), b.values.text("owner_id"))
	each.AdoptionID = adoptionIDFor(after, owner)
	pending, moved := b.values.get("pending"), !sameTarget(b.values, after)
	unseen := pending == pendingUnknownCluster || pending == pendingStoredAccess
	spec := bundle.Spec{
		Content: content, Before: b.content, Action: bundle.ActionFor(b.content, content, b.private.Action), Former: content.Former(b.members),
		Each: each, Policy: policy, Owner: cmp.Or(owner, each.AdoptionID), Wait: awaited,
		Resend: b.private.Resend || unseen || moved || !b.values.same(after, "field_manager", "computed_fields"),
		Rewait: pending != nil || !b.values.same(after, "wait"),
		Moved:  moved, RefreshSkipped: pending == pendingUnknownCluster,
	}
	if after.get("helm_hooks") == false && spec.Action == bundle.Uninstall {
		spec.Before.Hooks = nil
	}
	return spec, errors.Join(specErr, policyErr, waitErr)
}

// applied takes on the planned values. The members say how far the apply got, and action what it turned out to be.
func (b *bundleState) applied(planned attributes, spec bundle.Spec, action bundle.Action, failure error) {
	private, former := bundlePrivate{HookRevisions: b.private.HookRevisions.Revise(b.content, spec.Content, spec.Each.Visibility())}, spec.StillFormer()
	if failure != nil {
		private.Unfinished, private.Resend, former = object.Unfinished(failure), spec.Resend && b.values != nil, spec.Former
	}
	if failure != nil && len(spec.Hooks) > 0 {
		private.Action = action
	}
	b.content, b.members, b.private = spec.Content, b.members.With(former), private
	b.values = planned.with(map[string]any{"pending": orNull(private.Unfinished), "owner_id": orNull(spec.Owner)})
}
