// Package manifest is the resource kubernetes_manifest: one object of any kind, whose live
// form the state shows. The engine does the work on the cluster; this package decides
// what a plan says of the view, what is pending, and what the state holds afterwards.
package manifest

import (
	"cmp"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// PendingTakeover is the reason for which the first apply after an import has work to do.
const PendingTakeover = "its fields are still to be taken over from the earlier tool"

// Config is the resource's arguments.
type Config struct {
	// Manifest and WriteOnly are the trees as written, which may be wholly unknown. Spec has them where they are objects.
	Manifest, WriteOnly any
	Spec                object.Spec
	Policy              change.Policy
	AllowDataLoss       []string
	// Adopt and Waits are true if the arguments ask for that, or may.
	Adopt, Waits bool
	// Shapeless says that an argument which decides what the view shows is unknown.
	Shapeless bool
}

func (c Config) viewOptions(shape morph.Shape) morph.Options {
	return morph.Options{Status: c.Waits, Shape: shape}.With(c.Spec.Visibility())
}

// show returns the view of the live object. It also hides what the cluster has in place of one of the manifest's sensitive values.
func (c Config) show(live map[string]any, schema *openapi.Schema, shape morph.Shape, earlier any) morph.View {
	return morph.Show(live, schema, c.viewOptions(shape).With(c.Spec.Visibility().AsIn(c.Manifest)), earlier)
}

// Changes says which arguments differ from the state's, or may.
type Changes struct {
	// Request covers all that decides what is sent, shown and awaited.
	Request bool
	// Revision is manifest_wo_revision, and Hiding is sensitive_fields, sensitive_values and visible_fields.
	Revision, Hiding bool
	// AddsValues says that sensitive_values has grown.
	AddsValues bool
	// Cluster says that the connection may lead to another cluster.
	Cluster bool
}

// Private is the resource's private data. It is stored, so its JSON form is a promise.
type Private struct {
	Record    object.Record `json:"record"`
	Irregular []morph.Path  `json:"irregular,omitempty"`
	// Shape is that of the stored view. Only a refresh changes it, so an update's two plans agree whatever object_shape turns out to be.
	Shape morph.Shape `json:"shape,omitempty"`
	// Unfinished is the reason for `pending` that only an apply can clear.
	Unfinished string `json:"unfinished,omitempty"`
	// PendingCode is the reason for `pending`, if a decision depends on that.
	PendingCode object.Pending `json:"pending,omitempty"`
	// Run is how far a Job had got when it was last seen. Expired says that it has removed itself since.
	Run     change.Progress `json:"run,omitempty"`
	Expired bool            `json:"expired,omitempty"`
	// Stub says that `manifest` only names the object, and that the next refresh fills it in.
	Stub bool `json:"stub,omitempty"`
	// Refreshed says that a refresh wrote this. In a session that served none, that points to a second plan.
	Refreshed bool `json:"refreshed,omitempty"`
}

// State is a stored resource.
type State struct {
	Config
	Private
	// Object and Hidden are the view's two trees.
	Object, Hidden      any
	Pending, AdoptionID string
}

// Recovered returns the state with the private data that its attributes imply. Another provider's state has none of ours.
func (s State) Recovered() State {
	shown := payload.Object(s.Object)
	live, written := cluster.RefOf(shown), cluster.RefOf(s.Spec.Manifest)
	s.Record = object.Record{
		Ref: cluster.Ref{
			APIVersion: cmp.Or(live.APIVersion, written.APIVersion), Kind: cmp.Or(live.Kind, written.Kind),
			Namespace: cmp.Or(live.Namespace, written.Namespace), Name: cmp.Or(live.Name, written.Name),
		},
		UID: payload.Meta(shown, "uid"), Manager: cmp.Or(s.Spec.Manager, object.DefaultManager),
	}
	// hashicorp/kubernetes stores no manifest between an import and the first apply.
	if s.Manifest == nil {
		s.Stub, s.Record.Takeover, s.Unfinished = true, true, PendingTakeover
	}
	return s
}

// ShowsItsRecord reports whether the attributes and the private data are about the same object.
func (s State) ShowsItsRecord() bool {
	shown, recorded := s.Recovered().Record.Ref, s.Record.Ref
	// The view may state a namespace for a cluster-scoped kind, or lack one that was never read.
	if shown.Namespace == "" || recorded.Namespace == "" {
		shown.Namespace = recorded.Namespace
	}
	return shown.Name == "" || shown.AnyVersion() == recorded.AnyVersion()
}

// Arriving returns the first state of an object that another tool has managed. The refresh that follows fills it in.
func Arriving(source migrate.Source, shape morph.Shape) State {
	s := State{Pending: PendingTakeover, Private: Private{
		Record:     object.Record{Ref: source.Ref, Manager: source.Manager, Takeover: true, Padded: source.Padded},
		Unfinished: PendingTakeover, Stub: source.Manifest == nil, Shape: shape,
	}}
	name := object.WithName(nil, source.Ref)
	if s.Stub {
		source.Manifest = name
	}
	s.Manifest = source.Manifest
	return s.showing(morph.Show(name, nil, morph.Options{Shape: shape}, source.Manifest))
}

// View returns the stored view.
func (s State) View() morph.View {
	return morph.View{Object: s.Object, Hidden: s.Hidden, Irregular: s.Irregular}
}

func (s State) showing(view morph.View) State {
	s.Object, s.Hidden, s.Irregular = view.Object, view.Hidden, view.Irregular
	return s
}

// Settled reports whether an update changes only arguments that the cluster need not hear of.
func (s State) Settled(config Config, changes Changes) bool {
	return s.Pending == "" && !changes.Request && !changes.Cluster && !s.resendsWriteOnly(config, changes)
}

// resendsWriteOnly reports whether an update must send the configured write-only values.
func (s State) resendsWriteOnly(config Config, changes Changes) bool {
	return changes.Revision || morph.IsZero(config.WriteOnly) != (s.Record.WriteOnly == nil)
}

// ResourceType is the resource type's name.
const ResourceType = "kubernetes_manifest"

// CreateRequest returns what a new resource asks of the engine.
func (c Config) CreateRequest() change.Request { return c.request(nil) }

func (c Config) request(prior *object.Prior) change.Request {
	request := change.ForObject(ResourceType, c.Spec, prior)
	request.Ownership = change.Ownership{Policy: c.Policy, AdoptionID: c.Spec.AdoptionID}
	request.AllowDataLoss = c.AllowDataLoss
	return request
}

// UpdateRequest returns what an update asks of the engine.
func (s State) UpdateRequest(config Config, changes Changes) change.Request {
	config.Spec.KeepWriteOnly = !s.resendsWriteOnly(config, changes)
	request := config.request(&object.Prior{
		Manifest: s.Spec.Manifest, Record: s.Record, Moved: changes.Cluster,
		RefreshSkipped: s.PendingCode.SkipsRefresh(),
	})
	request.Recorded[s.Record.Ref.Key()] = s.recorded()
	// A change of the policy takes effect once it is applied.
	request.Ownership = s.Ownership()
	request.Resend = !s.Settled(config, changes)
	return request
}

func (s State) recorded() change.Recorded {
	return change.Recorded{Record: s.Record, Manifest: s.Spec.Manifest, Run: s.Run, Expired: s.Expired}
}

// Request returns the stored resource as the engine knows it.
func (s State) Request() change.Request { return s.UpdateRequest(s.Config, Changes{}) }

// Ownership returns how the state holds the object.
func (s State) Ownership() change.Ownership {
	return change.Ownership{Policy: s.Policy, AdoptionID: s.AdoptionID}
}
