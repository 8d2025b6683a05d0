package tfprotov6

import (
	"cmp"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// manifestPrivate is kubernetes_manifest's private data.
type manifestPrivate struct {
	Record    lifecycle.Record `json:"record"`
	Irregular []morph.Path     `json:"irregular,omitempty"`
	// Unfinished is the reason for `pending` that only an apply can clear.
	Unfinished string `json:"unfinished,omitempty"`
	// Stub says that `manifest` only names the object, and that the next refresh fills it in.
	Stub bool `json:"stub,omitempty"`
	// Refreshed says that a refresh wrote this. In a process that served none, that points to a second plan.
	Refreshed bool `json:"refreshed,omitempty"`
}

// manifestState is a decoded state of kubernetes_manifest.
type manifestState struct {
	values attributes
	manifestPrivate
}

// openManifest decodes a state. Without private data, the attributes say which object it is.
func openManifest(state instance) (manifestState, error) {
	private, found, err := decodePrivate[manifestPrivate](state.private)
	if found || err != nil {
		return manifestState{state.values, private}, err
	}
	spec, err := specOf(state.values)
	object := state.values.object("object")
	live, written := cluster.RefOf(object), lifecycle.Name(state.values.object("manifest"))
	private.Record = lifecycle.Record{
		Ref: cluster.Ref{
			APIVersion: cmp.Or(live.APIVersion, written.APIVersion), Kind: cmp.Or(live.Kind, written.Kind),
			Namespace: cmp.Or(live.Namespace, written.Namespace), Name: cmp.Or(live.Name, written.Name),
		},
		UID: cluster.Meta(object, "uid"), Manager: cmp.Or(spec.Manager, lifecycle.DefaultManager),
	}
	// hashicorp/kubernetes stores no manifest between an import and the first apply.
	if state.values.get("manifest") == nil {
		private.Stub, private.Record.Takeover, private.Unfinished = true, true, pendingTakeover
	}
	return manifestState{state.values, private}, err
}

func (m manifestState) close() (instance, error) {
	state, err := sealed(m.values, m.manifestPrivate)
	state.identity = &m.Record.Ref
	return state, err
}

func (m manifestState) view() morph.View {
	return morph.View{Object: m.values.get("object"), Hidden: m.values.get("sensitive_object"), Irregular: m.Irregular}
}

func (m manifestState) prior(after attributes) *lifecycle.Prior {
	return &lifecycle.Prior{Manifest: m.values.object("manifest"), Record: m.Record, Moved: !sameTarget(m.values, after)}
}

// resendsWriteOnly reports whether an update must send the configured write-only values.
func (m manifestState) resendsWriteOnly(after, config attributes) bool {
	return !m.values.same(after, "manifest_wo_revision") || morph.IsZero(config.get("manifest_wo")) != (m.Record.WriteOnly == nil)
}

// settled reports whether an update changes only arguments that the cluster need not hear of.
func (m manifestState) settled(after, config attributes) bool {
	return m.values.get("pending") == nil && sameTarget(m.values, after) && !m.resendsWriteOnly(after, config) &&
		m.values.same(after, "manifest", "computed_fields", "sensitive_fields", "field_manager", "wait", "wait_for")
}
