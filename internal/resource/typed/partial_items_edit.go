package typed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// itemEdit is one change of an item setter's list.
type itemEdit struct {
	itemSetter
	// state and plan are the arguments before and after. One of them may be nil.
	state, plan map[string]any
	// found are the items that the list had before the resource set them.
	found []any
	// setByOthers are the items that resources which this run has created set in the same list.
	setByOthers []any
}

// newItems holds the items that the run's creates have set, by the list that they are in.
// The delete of a renamed resource, or of one under create_before_destroy, may come after its successor's create.
type newItems struct{ byList sync.Map }

func (s itemSetter) listOf(arguments map[string]any) string {
	return fmt.Sprint(s.ref(arguments).Key(), s.key, payload.Text(arguments, "container"), "/", payload.Text(arguments, "init_container"))
}

func (s itemSetter) write(ctx context.Context, r request) error {
	defer r.client.Lock(s.ref(r.plan))()
	private := privateDataOf(ctx)
	var found []any
	edit := object.Edit{Spec: object.Spec{Manifest: object.WithName(nil, s.ref(r.plan)), Manager: managerIn(r.plan)}}
	isFirstAttempt := true
	edit.Change = func(d object.Draft) (map[string]any, error) {
		holder, err := s.holder(d.Live, r.plan)
		if err != nil {
			return nil, err
		}
		e := itemEdit{itemSetter: s, state: r.state, plan: r.plan, found: private.part().Items}
		// An attempt whose answer was lost may have set the items already.
		if isFirstAttempt {
			found, isFirstAttempt = e.foundIn(payload.List(holder.Field(s.key).Get(d.Live))), false
		}
		return e.applyTo(d.Live, holder.Field(s.key))
	}
	if _, err := edit.Run(ctx, r.client); err != nil {
		return err
	}

	private.Part = &partMemory{Items: found}
	if r.state == nil {
		lists := &session.Shared[newItems](&r.client.Slots).byList
		earlier, _ := lists.Load(s.listOf(r.plan))
		lists.Store(s.listOf(r.plan), slices.Concat(payload.List(earlier), s.itemsIn(r.plan)))
	}
	r.d.SetId(cmp.Or(payload.Text(r.state, "id"), s.id(r.plan)))
	return store(r.d, nil)
}

func (s itemSetter) revert(ctx context.Context, r request) error {
	ref := s.ref(r.state)
	defer r.client.Lock(ref)()
	setByOthers, _ := session.Shared[newItems](&r.client.Slots).byList.Load(s.listOf(r.state))
	e := itemEdit{itemSetter: s, state: r.state, found: privateDataOf(ctx).part().Items, setByOthers: payload.List(setByOthers)}
	name := object.WithName(nil, ref)
	_, err := object.Edit{
		Spec: object.Spec{Manifest: name, Manager: managerIn(r.state)}, Prior: &object.Prior{Manifest: name, Record: object.Record{Ref: ref}},
		Change: func(d object.Draft) (map[string]any, error) {
			holder, missing := s.holder(d.Live, r.state)
			if missing != nil {
				return d.Live, nil //nolint:nilerr // The items went with their container.
			}
			return e.applyTo(d.Live, holder.Field(s.key))
		},
	}.Undo(ctx, r.client)
	return err
}

// foundIn returns, for each planned item, what the list had of it before the resource first set it.
func (e itemEdit) foundIn(live []any) []any {
	var found []any
	for _, item := range e.itemsIn(e.plan) {
		source := live
		if e.find(e.itemsIn(e.state), item) >= 0 {
			source = e.found
		}
		if at := e.find(source, item); at >= 0 {
			found = append(found, source[at])
		}
	}
	return found
}

// applyTo returns live with the state's items taken back and the plan's set.
func (e itemEdit) applyTo(live map[string]any, path morph.Path) (map[string]any, error) {
	before, items := e.itemsIn(e.state), e.takenBack(live, path)
	for _, item := range e.itemsIn(e.plan) {
		at := e.find(items, item)
		switch {
		case at < 0:
			items = append(items, item)
		case payload.Equal(e.itemsIn(e.shown([]any{item})), e.itemsIn(e.shown(items[at:at+1]))):
		case e.find(before, item) < 0 && e.plan["force"] != true:
			return nil, problem.New("Field manager conflict", "%s already has another value for %s in %s. To overwrite it, set force = true.",
				cluster.RefOf(live), payload.Text(item, e.identity[0]), path)
		default:
			items[at] = item
		}
	}
	if len(items) == 0 {
		return morph.Remove(live, []morph.Path{path}), nil
	}
	return payload.Object(path.Set(live, items)), nil
}

// takenBack returns the live items without those that the resource no longer sets.
// One that the list had before gets its value back, and one that somebody else has set too stays.
func (e itemEdit) takenBack(live map[string]any, path morph.Path) []any {
	before, after := e.itemsIn(e.state), e.itemsIn(e.plan)
	others := ownership.Owned(live, func(m ownership.Manager) bool { return m.Name != managerIn(e.state) && m.Name != managerIn(e.plan) }).Along(live, path)
	var items []any
	for _, item := range payload.List(path.Get(live)) {
		isDropped := e.find(before, item) >= 0 && e.find(after, item) < 0
		isShared := others.Item(item).Field("value").Any() || others.Item(item).Field("valueFrom").Any() || e.find(e.setByOthers, item) >= 0
		switch at := e.find(e.found, item); {
		case !isDropped, isShared:
			items = append(items, item)
		case at >= 0:
			items = append(items, e.found[at])
		}
	}
	return items
}
