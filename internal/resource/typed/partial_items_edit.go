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

// newItems holds the items that the run's creates have set, by the list that they are in.
// The delete of a renamed resource, or of one under create_before_destroy, may come after its successor's create.
type newItems struct{ byList sync.Map }

func (s itemSetter) listOf(arguments map[string]any) string {
	return fmt.Sprint(s.ref(arguments).Key(), s.key, payload.Text(arguments, "container"), "/", payload.Text(arguments, "init_container"))
}

// applyItems sets the planned items. If the target list has changed, it then reverts the items in the old list.
func (s itemSetter) applyItems(ctx context.Context, r request) error {
	private := privateDataOf(ctx)
	isMove := r.state != nil && s.listOf(r.state) != s.listOf(r.plan)
	inList := r
	if isMove {
		inList.state = nil
	}
	found, err := s.setItems(ctx, inList)
	if err == nil && isMove {
		err = s.revertItems(ctx, r)
	}
	if err != nil {
		return err
	}
	private.Part = &partMemory{Items: found, InOrder: s.isOrdered}
	r.d.SetId(cmp.Or(payload.Text(r.state, "id"), s.id(r.plan)))
	return store(r.d, nil)
}

// setItems sets the planned items, and returns what the list had of them before the resource first set them.
func (s itemSetter) setItems(ctx context.Context, r request) (found []any, _ error) {
	defer r.client.Lock(s.ref(r.plan))()
	edit := object.Edit{Spec: object.Spec{Manifest: object.WithName(nil, s.ref(r.plan)), Manager: managerIn(r.plan)}}
	isFirstAttempt := true
	edit.Change = func(d object.Draft) (map[string]any, error) {
		holder, err := s.findListParent(d.Live, r.plan)
		if err != nil {
			return nil, err
		}
		path := holder.Field(s.key)
		e, live := s.newListEdit(ctx, r, d.Live, path), payload.List(path.Get(d.Live))
		// Record the original items on the first attempt only. An attempt whose response was lost may already have set
		// the items.
		if isFirstAttempt {
			found, isFirstAttempt = e.foundIn(live), false
		}
		if item := e.findConflict(live); item != nil && r.plan["force"] != true {
			return nil, problem.New("Field manager conflict", "%s already has another value for %s in %s. To overwrite it, set force = true.",
				cluster.RefOf(d.Live), payload.Text(item, s.identity[0]), path)
		}
		return withItems(d.Live, path, e.applyTo(live)), nil
	}
	if _, err := edit.Run(ctx, r.client); err != nil {
		return nil, err
	}

	if r.state == nil {
		lists := &session.Shared[newItems](&r.client.Slots).byList
		earlier, _ := lists.Load(s.listOf(r.plan))
		lists.Store(s.listOf(r.plan), slices.Concat(payload.List(earlier), s.itemsIn(r.plan)))
	}
	return found, nil
}

// revertItems removes the items that the resource added, and restores those that it overwrote.
func (s itemSetter) revertItems(ctx context.Context, r request) error {
	ref := s.ref(r.state)
	defer r.client.Lock(ref)()
	r.plan = nil
	name := object.WithName(nil, ref)
	_, err := object.Edit{
		Spec: object.Spec{Manifest: name, Manager: managerIn(r.state)}, Prior: &object.Prior{Manifest: name, Record: object.Record{Ref: ref}},
		Change: func(d object.Draft) (map[string]any, error) {
			holder, missing := s.findListParent(d.Live, r.state)
			if missing != nil {
				return d.Live, nil //nolint:nilerr // The items went with their container.
			}
			path := holder.Field(s.key)
			return withItems(d.Live, path, s.newListEdit(ctx, r, d.Live, path).applyTo(payload.List(path.Get(d.Live)))), nil
		},
	}.Undo(ctx, r.client)
	return err
}

// newListEdit returns the change that a request makes to the list at path. The request has no plan in a delete.
func (s itemSetter) newListEdit(ctx context.Context, r request, live map[string]any, path morph.Path) listEdit {
	var setByOthers any
	if r.plan == nil {
		setByOthers, _ = session.Shared[newItems](&r.client.Slots).byList.Load(s.listOf(r.state))
	}
	others := ownership.Owned(live, func(m ownership.Manager) bool { return m.Name != managerIn(r.state) && m.Name != managerIn(r.plan) }).Along(live, path)
	return listEdit{
		itemSetter: s, before: s.itemsIn(r.state), after: s.itemsIn(r.plan), found: privateDataOf(ctx).partOrEmpty().Items,
		isShared: func(item any) bool {
			isOwnedByOthers := others.Item(item).Field("value").Any() || others.Item(item).Field("valueFrom").Any()
			return isOwnedByOthers || s.matchItems([]any{item}, payload.List(setByOthers))[0] >= 0
		},
	}
}

func withItems(live map[string]any, path morph.Path, items []any) map[string]any {
	if len(items) == 0 {
		return morph.Remove(live, []morph.Path{path})
	}
	return payload.Object(path.Set(live, items))
}
