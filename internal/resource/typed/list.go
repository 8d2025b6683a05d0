package typed

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Lists returns the resource types that stand for a whole object, by name. The protocol 6 half of the provider serves
// `terraform query` for them, because the SDK has no list resources, and the mux drops a query's limit and
// include_resource on the way to protocol 5.
func Lists() map[string]query.Type {
	lists := map[string]query.Type{}
	for name, t := range resourceTypes() {
		if k := t.kind; k != nil {
			lists[name] = query.Type{APIVersion: k.apiVersion, Kind: k.kind, BuiltInName: k.builtInName, State: t.encodeListedState}
		}
	}
	return lists
}

// encodeListedState returns the state from which a query generates configuration, without a Secret's values and credentials.
func (t *resourceType) encodeListedState(live map[string]any, settings session.Settings) ([]byte, error) {
	state := t.kind.argumentsFromLive(morph.WithoutCredentials(migrate.WithoutValues(live)), nil, nil, schemaOverlay{}, settings)
	state["id"] = idOf(cluster.RefOf(live))
	encoded, err := t.encode(state)
	return encoded.MsgPack, err
}
