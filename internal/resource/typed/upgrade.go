package typed

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// UpgradeResourceState only re-encodes a state that is up to date, and leaves any other to the SDK.
// The CLI calls it for every resource in every run, and the SDK's conversion takes longer than the refresh itself.
func (s server) UpgradeResourceState(ctx context.Context, request *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	resource := s.types[request.TypeName]
	state, isUpToDate := resource.upToDateState(request)
	if !isUpToDate {
		return s.GRPCProviderServer.UpgradeResourceState(ctx, request)
	}
	encoded, err := resource.encode(state)
	return &tfprotov5.UpgradeResourceStateResponse{UpgradedState: encoded}, err
}

// upToDateState returns a stored state if it has the schema's version and exactly its attributes.
func (t *resourceType) upToDateState(request *tfprotov5.UpgradeResourceStateRequest) (state map[string]any, isUpToDate bool) {
	if t == nil || request.RawState == nil || request.Version != int64(t.resource.SchemaVersion) {
		return nil, false
	}
	// The SDK reports a state that cannot be parsed.
	parsed, _ := payload.Parse(request.RawState.JSON)
	state = payload.Object(parsed)
	return state, state != nil && attr.Conforms(state, t.valueType())
}
