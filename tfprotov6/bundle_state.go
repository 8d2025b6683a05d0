package tfprotov6

import (
	"cmp"
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

// bundlePrivate is kubernetes_bundle's private data.
type bundlePrivate struct {
	Members map[string]bundle.Member `json:"members"`
	// Unfinished is the reason for `pending` that only an apply can clear.
	Unfinished string `json:"unfinished,omitempty"`
	// Resend says that the unfinished apply was to send every object.
	Resend bool `json:"resend,omitempty"`
	// Action is the unfinished apply's action. The next apply runs that action's hooks again.
	Action        change.Action        `json:"action,omitempty"`
	HookRevisions bundle.HookRevisions `json:"hookRevisions,omitempty"`
	// PendingCode is the reason for `pending`, if a decision depends on that.
	PendingCode object.Pending `json:"pending,omitempty"`
	// Unclaimed are the objects that a replaced bundle has left; see [run.Outcome].
	// The next refresh makes each a member, unless another resource has adopted it.
	Unclaimed map[string]bundle.Member `json:"unclaimed,omitempty"`
	// Cluster is where the hooks last ran, if the bundle has nothing but hooks. Otherwise its members tell.
	Cluster cluster.Identity `json:"cluster,omitempty"`
}

// bundleState is a decoded state of kubernetes_bundle. Before a create its values are nil.
type bundleState struct {
	values  attributes
	content change.Content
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
	hooks := bundle.HookTexts(b.content, b.private.HookRevisions, b.members, visibility)
	return sealed(b.values.with(map[string]any{"objects": textTree(texts), "hooks": unlessEmpty(hooks)}), b.private)
}

// plannedTexts returns `objects` and `hooks` as an apply of the request leaves them.
// The CLI drops the warnings of a replacement's second call, so the hooks are unknown there, which makes it print their keys.
func (b bundleState) plannedTexts(request change.Request, isReplacement bool) map[string]any {
	becameHooks, visibility := b.hooksStillInState(request), request.Spec.Visibility()
	revisions := b.private.HookRevisions.Revise(b.content, request.Content, visibility)
	hooks := bundle.HookTexts(request.Content, revisions, becameHooks, visibility)
	for key := range hooks {
		if isReplacement {
			hooks[key] = unknown
		}
	}
	return map[string]any{"objects": b.members.Plan(request.Objects, becameHooks, visibility), "hooks": unlessEmpty(hooks)}
}

// hooksStillInState returns the members that have become hooks, and that the state still has after the apply.
// From the next action on, they are hooks like any other.
func (b bundleState) hooksStillInState(request change.Request) bundle.State {
	if request.Action != "" {
		return nil
	}
	return b.members.BecameHooks(request.Content)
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

// ownership returns how the state holds its objects.
func (b bundleState) ownership() change.Ownership {
	return change.Ownership{Policy: change.Policy(b.values.text("deletion_policy")), AdoptionID: b.values.text("owner_id")}
}

// requestFor decodes the wanted values, and compares them with the state.
func (b bundleState) requestFor(after attributes, content change.Content) (change.Request, error) {
	spec, specErr := specOf(after)
	policy, policyErr := deletionPolicy(after)
	allowed, lossErr := allowedLosses(after)
	awaited, waitErr := waitOf(after)
	adoptionID := cmp.Or(after.text("owner_id"), b.values.text("owner_id"))
	spec.AdoptionID = adoptionIDFor(after, adoptionID)
	becameHooks := b.members.BecameHooks(content)
	moved := b.values != nil && !sameTarget(b.values, after)

	fieldOwnershipChanged := !b.values.same(after, "field_manager", "computed_fields")
	isUnfinished := b.values.get("pending") != nil || b.members.HasLeftovers()

	request := change.Request{
		Type:        bundleType,
		Content:     content,
		Stored:      b.content,
		Recorded:    b.members.Without(becameHooks.Keys()).Inventory(),
		BecameHooks: becameHooks.Inventory(),
		Action:      change.ActionBetween(b.content, content, b.private.Action),
		Spec:        bundle.Options(spec),
		Wait:        awaited,

		AllowDataLoss:  allowed,
		Ownership:      change.Ownership{Policy: policy, AdoptionID: cmp.Or(adoptionID, spec.AdoptionID)},
		Resend:         b.private.Resend || b.private.PendingCode != "" || moved || fieldOwnershipChanged,
		Rewait:         isUnfinished || !b.values.same(after, "wait"),
		Moved:          moved,
		RefreshSkipped: b.private.PendingCode.SkipsRefresh(),

		RestartsOnConfigChange: after.get("restart_on_config_change") == true,
		// Another cluster has no earlier objects to go back to.
		RollsBack: after.get("on_failure") == "rollback" && b.values != nil && !moved,
	}
	if after.get("helm_hooks") == false && request.Action == change.Uninstall {
		request.Stored.Hooks = nil
	}
	return request, errors.Join(specErr, policyErr, lossErr, waitErr)
}

// storedRequest returns the stored resource as the engine knows it. A delete takes the members that have become hooks too.
func (b bundleState) storedRequest() (change.Request, error) {
	spec, specErr := specOf(b.values)
	// The delete hooks take the wait's grace.
	awaited, waitErr := waitOf(b.values)
	return change.Request{
		Type: bundleType, Content: b.content, Stored: b.content, Recorded: b.members.Inventory(), Spec: bundle.Options(spec), Ownership: b.ownership(),
		Wait: awaited, RefreshSkipped: b.private.PendingCode.SkipsRefresh(),
	}, errors.Join(specErr, waitErr)
}

// applied takes on the planned values. The outcome says how far the apply got.
func (b *bundleState) applied(planned attributes, request change.Request, outcome run.Outcome, failure error) {
	visibility := request.Spec.Visibility()
	private := bundlePrivate{HookRevisions: b.private.HookRevisions.Revise(b.content, request.Content, visibility), Unclaimed: b.private.Unclaimed}
	private.Cluster = b.private.Cluster
	if len(outcome.Unclaimed) > 0 {
		private.Unclaimed, _ = bundle.State{}.After(outcome.Unclaimed, visibility).Close(nil)
	}
	// After a failure some objects still have their old values, which the new sensitive_values may not list.
	// So the paths of those values are pinned as hidden. The stored arguments were checked when they were applied.
	stored, _ := visibilityIn(b.values)
	b.members = b.members.Pinning(stored.Values)
	var becameHooks bundle.State
	if failure == nil {
		becameHooks = b.hooksStillInState(request)
		b.members = b.members.Unpinning()
	} else {
		becameHooks = b.members.BecameHooks(request.Content)
		private.Unfinished = object.Unfinished(failure)
		private.Resend = request.Resend && b.values != nil
		if len(request.Hooks) > 0 {
			private.Action = outcome.Action
		}
	}
	b.content, b.private = request.Content, private
	b.members = b.members.After(outcome.Objects, visibility).With(becameHooks)
	b.values = planned.with(map[string]any{"pending": orNull(private.Unfinished), "owner_id": orNull(request.AdoptionID)})
}

// noteCluster records where an apply has run the hooks of a bundle that has nothing else.
func (b *bundleState) noteCluster(ctx context.Context, c *session.Cluster, request change.Request, outcome run.Outcome) {
	switch {
	case len(request.Objects) > 0 || len(request.Hooks) == 0:
		b.private.Cluster = ""
	case outcome.Action != "":
		b.private.Cluster = object.IdentityToRecord(ctx, c)
	}
}

// isInOtherCluster reports whether the bundle was applied to another cluster than the connection's.
func (b bundleState) isInOtherCluster(ctx context.Context, c *session.Cluster) (bool, error) {
	var records []object.Record
	for _, member := range b.members {
		records = append(records, member.Record)
	}
	if len(b.content.Hooks) > 0 {
		records = append(records, object.Record{Ref: b.content.Hooks[0].Ref, Cluster: b.private.Cluster})
	}
	for _, record := range records {
		match, err := record.MatchCluster(ctx, c)
		if err != nil {
			return false, err
		}
		if match != cluster.SameCluster {
			return true, nil
		}
	}
	return false, nil
}

// refreshMembers returns the members as the cluster has them, with those that a killed or replaced apply has left to this bundle.
func (b bundleState) refreshMembers(ctx context.Context, c *session.Cluster) (bundle.State, error) {
	stored, err := b.storedRequest()
	if err != nil {
		return nil, err
	}
	options := stored.Spec
	options.AdoptionID, options.UnfinishedID = adoptionIDFor(b.values, stored.AdoptionID), stored.UnfinishedID()
	fresh, err := bundle.Refresh(ctx, c, options, b.members, b.private.Unfinished != "" && waits(b.values))
	if err == nil {
		fresh, err = fresh.WithUnfinished(ctx, c, options)
	}
	if err == nil && len(b.private.Unclaimed) > 0 {
		fresh, err = fresh.Claim(ctx, c, options, b.private.Unclaimed)
	}
	return fresh, err
}
