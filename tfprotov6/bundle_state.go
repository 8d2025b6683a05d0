package tfprotov6

import (
	"cmp"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
)

// bundlePrivate is kubernetes_bundle's private data.
type bundlePrivate struct {
	Members map[string]bundle.Member `json:"members"`
	// Unfinished is the reason for `pending` that only an apply can clear.
	Unfinished string `json:"unfinished,omitempty"`
	// Resend says that the unfinished apply was to send every object.
	Resend bool `json:"resend,omitempty"`
}

// bundleState is a decoded state of kubernetes_bundle. Before a create its values are nil.
type bundleState struct {
	values     attributes
	documents  []bundle.Document
	members    bundle.State
	unfinished string
	resend     bool
}

func (r bundleResource) open(stored instance) (bundleState, error) {
	if stored.values == nil {
		return bundleState{}, nil
	}
	var texts map[string]string
	documents, textErr := r.documentsOf(stored.values)
	private, found, privateErr := decodePrivate[bundlePrivate](stored.private)
	err := errors.Join(textErr, privateErr, stored.values.bind("objects", &texts))
	if err == nil && !found {
		private.Members, err = bundle.Recover(texts)
	}
	return bundleState{stored.values, documents, bundle.Open(private.Members, documents, texts), private.Unfinished, private.Resend}, err
}

func (b bundleState) close() (instance, error) {
	members, texts := b.members.Close(b.documents)
	return sealed(b.values.with(map[string]any{"objects": textTree(texts)}), bundlePrivate{members, b.unfinished, b.resend})
}

func textTree(texts map[string]string) map[string]any {
	tree := make(map[string]any, len(texts))
	for key, text := range texts {
		tree[key] = text
	}
	return tree
}

// specFor decodes the wanted values, and compares them with the state.
func (b bundleState) specFor(after attributes, documents []bundle.Document) (bundle.Spec, error) {
	each, specErr := specOf(after)
	policy, policyErr := deletionPolicy(after)
	awaited, waitErr := waitOf(after)
	owner := cmp.Or(after.text("owner_id"), b.values.text("owner_id"))
	each.Owner = ownerFor(after, owner)
	pending, moved := b.values.get("pending"), !sameTarget(b.values, after)
	unseen := pending == pendingUnknownCluster || pending == pendingStoredAccess
	spec := bundle.Spec{
		Documents: documents, Each: each, Policy: policy, Owner: cmp.Or(owner, each.Owner), Wait: awaited,
		Resend: b.resend || unseen || moved || !b.values.same(after, "field_manager", "computed_fields"),
		Rewait: pending != nil || !b.values.same(after, "wait"),
		Moved:  moved, Unchecked: pending == pendingUnknownCluster,
	}
	return spec, errors.Join(specErr, policyErr, waitErr)
}

// applied takes on the planned values. The members say how far the apply got.
func (b *bundleState) applied(planned attributes, spec bundle.Spec, failure error) {
	b.documents, b.unfinished, b.resend = spec.Documents, "", false
	if failure != nil {
		b.unfinished, b.resend = lifecycle.Unfinished(failure), spec.Resend && b.values != nil
	}
	b.values = planned.with(map[string]any{"pending": orNull(b.unfinished), "owner_id": orNull(spec.Owner)})
}
