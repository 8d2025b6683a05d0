package typed

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// privateData is what a typed resource keeps in the private data, beside the SDK's own keys.
// The SDK shows that to no handler, so the server passes it in the context. It is stored, so its JSON form is a promise.
type privateData struct {
	configured
	// AppliedUID is the uid of the object that was applied, once a refresh has found another under its name.
	AppliedUID string `json:"made,omitempty"`
	// Unfinished says that the last apply wrote the object and then failed, as when a rollout does.
	Unfinished  bool `json:"unfinished,omitempty"`
	DeletesPVCs bool `json:"ownsClaims,omitempty"`
	// Terminating says that the object was being deleted at the last refresh.
	Terminating bool `json:"terminating,omitempty"`
	// Overlay is the applied text, kept while the stored one shows drift. Baseline is how the server answered it.
	Overlay  string         `json:"overlay,omitempty"`
	Baseline morph.Baseline `json:"baseline,omitzero"`

	// The rest passes from a plan to what follows it, and is not in the state.

	// Prior is the old object.
	Prior *object.Record `json:"prior,omitempty"`
	// Next is for the configuration that is planned. An apply's own has not been through ignore_changes.
	Next *configured `json:"next,omitempty"`
	// Note is the engine's.
	Note change.PlanNote `json:"note,omitzero"`
}

// configured is what the state does not tell of the configuration that was applied.
type configured struct {
	ExplicitlySet attr.ExplicitlySet `json:"written,omitzero"`
	// Size is what a claim asked for.
	Size string `json:"size,omitempty"`
}

func (m privateData) next() configured { return *cmp.Or(m.Next, &m.configured) }

// stored returns the private data without what only a plan passes on.
func (m privateData) stored() privateData {
	m.Prior, m.Next, m.Note = nil, nil, change.PlanNote{}
	return m
}

const privateDataKey = "kubemorph_typed"

// decodePrivateData returns our part of a resource's private data. What cannot be read has none.
func decodePrivateData(private []byte) (m privateData) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(private, &keys) != nil || json.Unmarshal(keys[privateDataKey], &m) != nil {
		return privateData{}
	}
	return m
}

// into returns private data with our part in place of any other.
func (m privateData) into(private []byte) []byte {
	var keys map[string]json.RawMessage
	if json.Unmarshal(private, &keys) != nil || keys == nil {
		keys = map[string]json.RawMessage{}
	}
	// Our part and what was just read from JSON always marshal.
	text, _ := json.Marshal(m)
	isEmpty := string(text) == "{}"
	if isEmpty && keys[privateDataKey] == nil {
		return private
	}
	keys[privateDataKey] = text
	if isEmpty {
		delete(keys, privateDataKey)
	}
	written, _ := json.Marshal(keys)
	return written
}

// record returns what is known of the object that a state shows.
func (m privateData) record(ref cluster.Ref, state map[string]any) object.Record {
	shown := payload.Text(attr.In(state, "metadata"), "uid")
	return object.Record{
		Ref: ref, UID: cmp.Or(m.AppliedUID, shown), Recreated: m.AppliedUID != "" && m.AppliedUID != shown,
		Terminating: m.Terminating, DeletesPVCs: m.DeletesPVCs,
	}
}

type privateDataContextKey struct{}

// privateDataOf returns the private data of the call, which a handler may change.
func privateDataOf(ctx context.Context) *privateData {
	if m, ok := ctx.Value(privateDataContextKey{}).(*privateData); ok {
		return m
	}
	return &privateData{}
}

func (s server) ReadResource(ctx context.Context, request *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	m := decodePrivateData(request.Private).stored()
	response, err := s.GRPCProviderServer.ReadResource(context.WithValue(ctx, privateDataContextKey{}, &m), request)
	if err == nil {
		response.Private = m.into(response.Private)
	}
	return response, err
}

func (s server) ApplyResourceChange(ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	s.sessions.Current().BeginApplying()
	m := decodePrivateData(request.PlannedPrivate)
	// A tainted resource's private data may have come from another resource that has the new name, so only its own counts.
	if t := s.types[request.TypeName]; t != nil && t.kind != nil && m.Prior != nil && m.Prior.Recreated {
		if state, err := t.decode(request.PriorState); err == nil && t.kind.refIn(state) == m.Prior.Ref {
			m.AppliedUID = m.Prior.UID
		}
	}
	response, err := s.GRPCProviderServer.ApplyResourceChange(context.WithValue(ctx, privateDataContextKey{}, &m), request)
	if err == nil {
		response.Private = m.stored().into(response.Private)
	}
	return response, err
}
