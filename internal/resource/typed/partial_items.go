package typed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// itemSetter declares a resource that sets some items of one list in an object that something else owns.
type itemSetter struct {
	name, doc string
	// items is the repeated block, and key is the list's field name in the object.
	items func() attr.Field
	key   string
	// identity are the fields that tell one item from another.
	identity []string
	// isOrdered says that the order of the items has a meaning.
	isOrdered bool
	// target returns the arguments that name the object. findListParent returns the path of the list's parent in the
	// live object.
	target         func() attr.Fields
	findListParent func(live, arguments map[string]any) (morph.Path, error)
	ref            func(arguments map[string]any) cluster.Ref
	id             func(arguments map[string]any) string
	validate       func(config map[string]any) error
}

var itemSetters = []itemSetter{
	{
		name: "env", doc: "Sets environment variables in one container of a workload that something else owns.",
		items: func() attr.Field { return envVariables().Required() }, key: "env", identity: []string{"name"}, isOrdered: true,
		target: func() attr.Fields {
			// Changing the target is an update, which moves the variables. A replacement would restart the pods even
			// when an unknown value turns out to be unchanged.
			return partial{}.targetFields().With(
				text("api_version", "The object's apiVersion.").Required(), text("kind", "The object's kind.").Required(),
				text("container", "The container's name."), text("init_container", "An init container's name, in place of container."))
		},
		findListParent: containerIn, ref: partial{}.targetRef, id: partial{}.resourceID, validate: requireOneContainer,
	},
	{
		name: "node_taint", doc: "Sets taints on a node, and leaves its other taints alone.",
		items: func() attr.Field {
			return attr.Blocks("taint", "A taint, which is known by its key and effect.",
				text("key", "Its key.").Required(), text("value", "Its value.").Required(), taintEffect().Required()).Key("taints").Required()
		},
		key: "taints", identity: []string{"key", "effect"},
		target: func() attr.Fields {
			return attr.Fields{attr.Block("metadata", "Names the node.", text("name", "The node's name.").Required().Replaces()).Required()}
		},
		findListParent: func(_, _ map[string]any) (morph.Path, error) { return morph.PathOf("spec"), nil },
		ref: func(arguments map[string]any) cluster.Ref {
			return cluster.Ref{APIVersion: "v1", Kind: "Node", Name: payload.Text(attr.In(arguments, "metadata"), "name")}
		},
		id: func(arguments map[string]any) string {
			id := payload.Text(attr.In(arguments, "metadata"), "name")
			for _, taint := range payload.List(arguments, "taint") {
				id += fmt.Sprintf(",%s=%s:%s", payload.Text(taint, "key"), payload.Text(taint, "value"), payload.Text(taint, "effect"))
			}
			return id
		},
		validate: func(map[string]any) error { return nil },
	},
}

// requireOneContainer leaves unknown values to the plan, for which the CLI validates again.
func requireOneContainer(config map[string]any) error {
	if config["container"] == unknown || config["init_container"] == unknown {
		return nil
	}
	if (payload.Text(config, "container") == "") == (payload.Text(config, "init_container") == "") {
		return problem.New("Invalid container", "Set exactly one of container and init_container.")
	}
	return nil
}

func containerIn(live, arguments map[string]any) (morph.Path, error) {
	argument, list := "container", "containers"
	if payload.Text(arguments, argument) == "" {
		argument, list = "init_container", "initContainers"
	}
	path := morph.KnownPath(cmp.Or(kinds.Of(live).PodSpec(), "spec.template.spec")).Field(list)
	var names []string
	for _, container := range payload.List(path.Get(live)) {
		names = append(names, payload.Text(container, "name"))
	}
	if at := slices.Index(names, payload.Text(arguments, argument)); at >= 0 {
		return path.Item(at), nil
	}
	return nil, problem.New("The container does not exist", "%s has no %s named %q. %s has: %s.",
		cluster.RefOf(live), argument, arguments[argument], path, cmp.Or(strings.Join(names, ", "), "none")).At(argument)
}

func (s itemSetter) fields() attr.Fields {
	return slices.Concat(s.target(), attr.Fields{s.items()}, sharingFields())
}

func (s itemSetter) resource() *schema.Resource {
	resource := plainResource(s.doc, s.fields, nil, steps{create: s.applyItems, read: s.readItems, update: s.applyItems, delete: s.revertItems})
	resource.ValidateRawResourceConfigFuncs = validator(func(_ context.Context, config map[string]any) error {
		return cmp.Or(s.fields().Validate(config), s.validate(config))
	})
	return resource
}

// itemsIn returns the items that arguments stand for.
func (s itemSetter) itemsIn(arguments map[string]any) []any {
	return payload.List(attr.Fields{s.items()}.Object(arguments, nil), s.key)
}

func (s itemSetter) argumentsFromItems(items []any) map[string]any {
	return attr.Fields{s.items()}.Show(map[string]any{s.key: items}, nil, attr.Authors{})
}

// readItems refreshes only the items that the state has. An item that is missing from the object shows as a change in
// the plan.
func (s itemSetter) readItems(ctx context.Context, r request) error {
	ref := s.ref(r.state)
	seen, err := object.Refresh(ctx, r.client, object.Spec{}, object.Record{Ref: ref})
	if isOver, err := endsRead(ctx, r, ref, seen, err); isOver {
		return err
	}
	if err := handBackIfAsked(ctx, r, ref, nil); err != nil {
		return err
	}
	var live []any
	if holder, missing := s.findListParent(seen.Live, r.state); missing == nil {
		live = payload.List(holder.Field(s.key).Get(maskHiddenDrift(seen.Live, r.state)))
	}
	return store(r.d, s.argumentsFromItems(s.ownItemsIn(live, s.itemsIn(r.state), privateDataOf(ctx).partOrEmpty().InOrder)))
}
