package typed

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The SDK stores a zero for every argument that is not set. Where the cluster tells the two apart, the state must too:
// ignore_changes and generated configuration take their values from it. This file puts those nulls back.

// storedArguments is what the handler of a call has given the SDK to store. It has no arguments if the state stays as it was.
type storedArguments struct{ arguments map[string]any }

type storedArgumentsContextKey struct{}

func withStoredArguments(ctx context.Context) (context.Context, *storedArguments) {
	stored := &storedArguments{}
	return context.WithValue(ctx, storedArgumentsContextKey{}, stored), stored
}

// storeObject writes the arguments that describe the whole object into the new state.
func (o *operation) storeObject(ctx context.Context, arguments map[string]any) error {
	if stored, ok := ctx.Value(storedArgumentsContextKey{}).(*storedArguments); ok {
		stored.arguments = arguments
	}
	return store(o.d, arguments)
}

// restoreNulls returns the SDK's new state with the nulls of the stored arguments, or else with those of the prior state.
func (s *storedArguments) restoreNulls(t *resourceType, prior, state *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	if t == nil || t.kind == nil {
		return state, nil
	}
	source := s.arguments
	if source == nil {
		// The SDK reports a state that cannot be decoded.
		source, _ = t.decode(prior)
	}
	paths := t.fields().NullPaths(source)
	if len(paths) == 0 {
		return state, nil
	}
	arguments, err := t.decode(state)
	if arguments == nil {
		return state, err
	}
	for _, path := range paths {
		if value := path.Get(arguments); value != nil && morph.IsZero(value) {
			arguments = payload.Object(path.Set(arguments, nil))
		}
	}
	return t.encode(arguments)
}
