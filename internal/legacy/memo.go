package legacy

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// memo is what a typed resource keeps in the private data, beside the SDK's own keys.
// The SDK shows that to no handler, so the server passes it in the context. It is stored, so its JSON form is a promise.
type memo struct {
	// Made is the uid of the object that was applied, once a refresh has found another under its name.
	Made string `json:"made,omitempty"`
	// Prior is the old object, from the first call of a plan to the second.
	Prior *lifecycle.Record `json:"prior,omitempty"`
}

const memoKey = "kubemorph_typed"

// memoIn returns the memo in private data. What cannot be read holds none.
func memoIn(private []byte) (m memo) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(private, &keys) != nil || json.Unmarshal(keys[memoKey], &m) != nil {
		return memo{}
	}
	return m
}

// into returns private data with the memo in place of any other.
func (m memo) into(private []byte) []byte {
	var keys map[string]json.RawMessage
	if json.Unmarshal(private, &keys) != nil || keys == nil {
		keys = map[string]json.RawMessage{}
	}
	if m == (memo{}) && keys[memoKey] == nil {
		return private
	}
	// A memo and what was just read from JSON always marshal.
	if keys[memoKey], _ = json.Marshal(m); m == (memo{}) {
		delete(keys, memoKey)
	}
	written, _ := json.Marshal(keys)
	return written
}

// record returns what is known of the object that a state shows.
func (m memo) record(ref cluster.Ref, state map[string]any) lifecycle.Record {
	shown := payload.Text(attr.In(state, "metadata"), "uid")
	return lifecycle.Record{Ref: ref, UID: cmp.Or(m.Made, shown), Recreated: m.Made != "" && m.Made != shown}
}

type memoContextKey struct{}

// memoOf returns the memo of the call, which a handler may change.
func memoOf(ctx context.Context) *memo {
	if m, ok := ctx.Value(memoContextKey{}).(*memo); ok {
		return m
	}
	return &memo{}
}

func (s server) ReadResource(ctx context.Context, request *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	m := memo{Made: memoIn(request.Private).Made}
	response, err := s.GRPCProviderServer.ReadResource(context.WithValue(ctx, memoContextKey{}, &m), request)
	if err == nil {
		response.Private = m.into(response.Private)
	}
	return response, err
}

func (s server) ApplyResourceChange(ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	s.sessions.Current().BeginApplying()
	planned := memoIn(request.PlannedPrivate)
	m := memo{Made: planned.Made}
	// A tainted resource's memo may have come from another resource that has the new name, so only its own counts.
	if k := kindOf(request.TypeName); k != nil && planned.Prior != nil && planned.Prior.Recreated {
		if state, err := k.decode(request.PriorState); err == nil && k.refIn(state) == planned.Prior.Ref {
			m.Made = planned.Prior.UID
		}
	}
	response, err := s.GRPCProviderServer.ApplyResourceChange(context.WithValue(ctx, memoContextKey{}, &m), request)
	if err == nil {
		response.Private = m.into(response.Private)
	}
	return response, err
}
