package typed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/patch"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// privateData is what a typed resource keeps in Terraform's private data, beside the SDK's own keys. The SDK does not
// pass private data to handlers, so the server passes it in the context. It is stored, so its JSON form must not
// change.
type privateData struct {
	configured
	// AppliedUID is the uid of the object that was applied, once a refresh has found another under its name.
	AppliedUID string `json:"made,omitempty"`
	// Unfinished says that the last apply wrote the object and then failed, as when a rollout does.
	Unfinished  bool `json:"unfinished,omitempty"`
	DeletesPVCs bool `json:"ownsClaims,omitempty"`
	// Terminating says that the object was being deleted at the last refresh.
	Terminating bool `json:"terminating,omitempty"`
	// Cluster, Written, UnrecordedWrite and Mark are as in [object.Record]. AdoptionID is the mark that the object had when it was imported.
	Cluster         cluster.Identity `json:"cluster,omitempty"`
	Written         *ownership.Stamp `json:"lastWrite,omitempty"`
	UnrecordedWrite bool             `json:"unrecordedWrite,omitempty"`
	Mark            string           `json:"mark,omitempty"`
	AdoptionID      string           `json:"adoptionID,omitempty"`
	// Run is how far a Job had got when it was last seen. Expired says that it has removed itself since.
	Run     change.Progress `json:"run,omitempty"`
	Expired bool            `json:"expired,omitempty"`
	// EarliestExpiry is as in [object.Record].
	EarliestExpiry time.Time `json:"earliestExpiry,omitzero"`
	// RefreshSkipped says that the last refresh could not ask the cluster.
	RefreshSkipped bool `json:"refreshSkipped,omitempty"`
	// Part is set for a resource that manages part of an object, such as kubernetes_labels.
	Part *partMemory `json:"part,omitempty"`
	// Overlay is the applied YAML, which is kept here while the overlay argument shows drift. Baseline is how the
	// server's response differed from that YAML. Removals is what the response had at the fields that the YAML removes.
	Overlay  string         `json:"overlay,omitempty"`
	Baseline morph.Baseline `json:"baseline,omitzero"`
	Removals morph.Baseline `json:"removals,omitzero"`

	// The rest passes from a plan to what follows it, and is not in the state.

	// Prior is the old object.
	Prior *object.Record `json:"prior,omitempty"`
	// PartByState is Part of the resources that may be the tainted one, by the digest of each one's state.
	PartByState map[string]*partMemory `json:"partByState,omitempty"`
	// Next is the value of configured after the apply. The plan computes it, because the configuration that an apply
	// gets has not been through ignore_changes.
	Next *configured `json:"next,omitempty"`
	// Note is the engine's.
	Note change.PlanNote `json:"note,omitzero"`
}

// partMemory is what a resource that sets a part of an object has found there.
type partMemory struct {
	// Patch is for a resource that sets keys of a map, and Items for one that sets items of a list.
	Patch patch.Record `json:"patch,omitzero"`
	Items []any        `json:"items,omitempty"`
	// InOrder says that the last write left the items in the configured order, so that another order is drift.
	InOrder bool `json:"inOrder,omitempty"`
}

// partOrEmpty returns the memory of a resource that sets a part of an object. An earlier provider's state has none.
func (m privateData) partOrEmpty() partMemory { return *cmp.Or(m.Part, &partMemory{}) }

// configured holds the facts about the last applied configuration that the state does not show.
type configured struct {
	ExplicitlySet attr.ExplicitlySet `json:"written,omitzero"`
	Admitted      attr.Admitted      `json:"admitted,omitempty"`
	// WriteOnly says that a Secret has write-only values that were sent without a revision.
	WriteOnly bool `json:"writeOnly,omitempty"`
	// Size is the storage that a PVC's configuration requested.
	Size string `json:"size,omitempty"`
}

func (m privateData) plannedConfig() configured { return *cmp.Or(m.Next, &m.configured) }

// withoutPlanData returns the private data without what only a plan passes on.
func (m privateData) withoutPlanData() privateData {
	m.Prior, m.Next, m.PartByState, m.Note = nil, nil, nil, change.PlanNote{}
	return m
}

const privateDataKey = "kubemorph_typed"

// decodePrivateData returns our part of a resource's private data. It returns the zero value if the data cannot be
// decoded.
func decodePrivateData(private []byte) (m privateData) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(private, &keys) != nil {
		return privateData{}
	}
	decoder := json.NewDecoder(bytes.NewReader(keys[privateDataKey]))
	decoder.UseNumber()
	if decoder.Decode(&m) != nil {
		return privateData{}
	}
	return m
}

// encodeInto returns the SDK's private data with our key set to this value.
func (m privateData) encodeInto(private []byte) []byte {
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

// toRecord returns what is known of the object that a state shows. An import's first state shows none.
func (m privateData) toRecord(ref cluster.Ref, state map[string]any) object.Record {
	metadata := attr.In(state, "metadata")
	shown := payload.Text(metadata, "uid")
	return object.Record{
		Ref: ref, UID: cmp.Or(m.AppliedUID, shown), Manager: typedManager, Cluster: m.Cluster, Written: m.Written,
		// A create that got no answer has no uid to store.
		Unconfirmed: metadata != nil && shown == "",
		Recreated:   m.AppliedUID != "" && m.AppliedUID != shown,
		Terminating: m.Terminating, DeletesPVCs: m.DeletesPVCs, UnrecordedWrite: m.UnrecordedWrite, AdoptionID: m.Mark,
		EarliestExpiry: m.EarliestExpiry,
	}
}

// updateFromLive copies into the private data what a read or a write has learned about the object.
func (m *privateData) updateFromLive(record object.Record, live map[string]any) {
	m.AppliedUID = ""
	if record.Recreated {
		m.AppliedUID = record.UID
	}
	m.Cluster = record.Cluster
	m.Written = record.Written
	m.UnrecordedWrite = record.UnrecordedWrite
	m.Mark = record.AdoptionID
	m.Terminating, m.DeletesPVCs = record.Terminating, record.DeletesPVCs
	m.Run = change.ProgressOf(live)
	m.Expired = false
	m.EarliestExpiry = record.EarliestExpiry
}

// isUnfinished reports whether an apply has written the object and was not seen to get to the end of its wait.
func (m privateData) isUnfinished() bool { return m.Unfinished || m.UnrecordedWrite }

// needsApply reports whether there is work to do although no argument has changed.
func (m privateData) needsApply() bool {
	return m.isUnfinished() || m.RefreshSkipped || m.AppliedUID != ""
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
	m := decodePrivateData(request.Private).withoutPlanData()
	ctx, stored := withStoredArguments(ctx)
	response, err := s.GRPCProviderServer.ReadResource(context.WithValue(ctx, privateDataContextKey{}, &m), request)
	if err != nil {
		return response, err
	}
	response.Private = m.encodeInto(response.Private)
	response.NewState, err = stored.restoreNulls(s.types[request.TypeName], request.CurrentState, response.NewState)
	if m.Part != nil {
		// The SDK has just encoded this state.
		state, _ := s.types[request.TypeName].decode(response.NewState)
		s.unplannedParts().Add(state, m.Part)
	}
	return response, err
}

func (s server) unplannedParts() *session.Unplanned[*partMemory] {
	return session.Shared[session.Unplanned[*partMemory]](&s.sessions.Current().Slots)
}

func (s server) ApplyResourceChange(ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	s.sessions.Current().BeginApplying()
	m := decodePrivateData(request.PlannedPrivate)
	if t := s.types[request.TypeName]; t != nil && (m.Prior != nil || m.PartByState != nil) {
		// The SDK reports a state that cannot be decoded.
		state, _ := t.decode(request.PriorState)
		m.restoreFromPlan(t.kind, state)
	}
	ctx, stored := withStoredArguments(ctx)
	response, err := s.GRPCProviderServer.ApplyResourceChange(context.WithValue(ctx, privateDataContextKey{}, &m), request)
	if err != nil {
		return response, err
	}
	response.Private = m.withoutPlanData().encodeInto(response.Private)
	response.NewState, err = stored.restoreNulls(s.types[request.TypeName], request.PriorState, response.NewState)
	return response, err
}

// restoreFromPlan gives the delete of a replacement the old resource's private data, which the plan of the create has
// passed on. For a tainted resource the plan may also pass on the data of other resources, so only the data that
// matches this state is used.
func (m *privateData) restoreFromPlan(k *kind, state map[string]any) {
	if part, isOwn := m.PartByState[session.StateDigest(state)]; isOwn {
		m.Part = part
	}
	if k == nil || m.Prior == nil || k.refIn(state) != m.Prior.Ref {
		return
	}
	m.Cluster, m.Written = m.Prior.Cluster, m.Prior.Written
	if m.Prior.Recreated {
		m.AppliedUID = m.Prior.UID
	}
}
