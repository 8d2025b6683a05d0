package tfprotov6

import (
	"context"
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// panicking is kubernetes_manifest with a bug in everything that changes a state.
type panicking struct{ manifestResource }

func (panicking) read(context.Context, instance) (instance, error) { panic("s3cr3t") }

func (panicking) destroy(context.Context, instance) error { panic("s3cr3t") }

func (panicking) apply(context.Context, instance, attributes, attributes) (*instance, error) {
	panic("s3cr3t")
}

func assertInternalError(t *testing.T, diagnostics []*proto.Diagnostic) {
	t.Helper()
	require.Len(t, diagnostics, 1)
	assert.Equal(t, proto.DiagnosticSeverityError, diagnostics[0].Severity)
	assert.Contains(t, diagnostics[0].Summary, "Internal error")
	assert.NotContains(t, diagnostics[0].Detail, "s3cr3t")
}

func TestAPanicBecomesADiagnosticThatKeepsTheState(t *testing.T) {
	s := unconnected()
	s.resources[manifestType] = panicking{}
	state, private, identity := upgrade(t, manifestType, golden(t, "manifest-state")).UpgradedState, golden(t, "manifest-private"), &proto.ResourceIdentityData{}

	read, err := s.ReadResource(t.Context(), &proto.ReadResourceRequest{TypeName: manifestType, CurrentState: state, Private: private, CurrentIdentity: identity})
	require.NoError(t, err)
	assertInternalError(t, read.Diagnostics)
	assert.Equal(t, []any{state, private, identity}, []any{read.NewState, read.Private, read.NewIdentity})

	for _, values := range []attributes{attributes{}.with(map[string]any{"object": unknown}), nil} {
		planned, err := values.encode(manifestSchema)
		require.NoError(t, err)
		applied, err := s.ApplyResourceChange(t.Context(), &proto.ApplyResourceChangeRequest{
			TypeName: manifestType, PriorState: state, PlannedState: planned, PlannedPrivate: private, PlannedIdentity: identity,
		})
		require.NoError(t, err)
		assertInternalError(t, applied.Diagnostics)
		assert.Equal(t, []any{state, private, identity}, []any{applied.NewState, applied.Private, applied.NewIdentity})
	}
}
