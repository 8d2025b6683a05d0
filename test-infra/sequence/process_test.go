package sequence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6"
)

// instance is a state or a plan, with what Terraform keeps beside it.
type instance struct {
	value    cty.Value
	private  []byte
	identity *proto.ResourceIdentityData
}

// process is one run of the provider. Its methods return error diagnostics, and fail the test where Terraform would object.
type process struct {
	codec
	server   proto.ProviderServer
	typeName string
	// warnings are those of all calls so far.
	warnings []string
	// applyContext is that of the calls that apply, and cancel ends it.
	applyContext context.Context
	cancel       context.CancelFunc
	// extraFaults is how many errors a call may give besides the first.
	extraFaults int
}

func start(t *testing.T, host, typeName string) *process {
	server := tfprotov6.New(session.NewHolder("test"))
	schemas, err := server.GetProviderSchema(t.Context(), &proto.GetProviderSchemaRequest{})
	require.NoError(t, err)
	block := newCodec(t, schemas.Provider)
	response, err := server.ConfigureProvider(t.Context(), &proto.ConfigureProviderRequest{
		Config: block.encode(block.object(arguments{"host": cty.StringVal(host)})),
	})
	require.NoError(t, err)
	require.Empty(t, response.Diagnostics)
	p := &process{codec: newCodec(t, schemas.ResourceSchemas[typeName]), server: server, typeName: typeName}
	p.applyContext, p.cancel = context.WithCancel(t.Context())
	return p
}

// stop is what Terraform does on Ctrl-C. It may be called from any goroutine.
func (p *process) stop() {
	response, err := p.server.StopProvider(p.t.Context(), &proto.StopProviderRequest{})
	if assert.NoError(p.t, err) {
		assert.Empty(p.t, response.Error)
	}
}

func (p *process) failure(diagnostics []*proto.Diagnostic) error {
	var faults []error
	for _, d := range diagnostics {
		require.NotContains(p.t, d.Summary, "Internal error", d.Detail)
		requireNoSecret(p.t, d.Detail)
		if d.Severity == proto.DiagnosticSeverityError {
			faults = append(faults, fmt.Errorf("%s: %s", d.Summary, d.Detail))
		} else {
			p.warnings = append(p.warnings, d.Summary+": "+d.Detail)
		}
	}
	require.LessOrEqual(p.t, len(faults), 1+p.extraFaults, "one fault gave several errors: %v", faults)
	return errors.Join(faults...)
}

func (p *process) validate(config cty.Value) {
	response, err := p.server.ValidateResourceConfig(p.t.Context(), &proto.ValidateResourceConfigRequest{
		TypeName: p.typeName, Config: p.encode(config),
		ClientCapabilities: &proto.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	require.NoError(p.t, err)
	require.Empty(p.t, response.Diagnostics)
}

// load takes a state through the state file.
func (p *process) load(state instance) instance {
	if state.value.IsNull() {
		return instance{value: p.null()}
	}
	response, err := p.server.UpgradeResourceState(p.t.Context(), &proto.UpgradeResourceStateRequest{
		TypeName: p.typeName, Version: p.schema.Version, RawState: &proto.RawState{JSON: p.store(state.value)},
	})
	require.NoError(p.t, err)
	require.Empty(p.t, response.Diagnostics)
	upgraded := p.decode(response.UpgradedState)
	require.Equal(p.t, string(p.store(state.value)), string(p.store(upgraded)), "the upgrade changed a current state")
	return instance{upgraded, state.private, state.identity}
}

func (p *process) read(state instance) (instance, error) {
	if state.value.IsNull() {
		return state, nil
	}
	response, err := p.server.ReadResource(p.t.Context(), &proto.ReadResourceRequest{
		TypeName: p.typeName, CurrentState: p.encode(state.value), Private: state.private, CurrentIdentity: state.identity,
	})
	require.NoError(p.t, err)
	return instance{p.decode(response.NewState), response.Private, response.NewIdentity}, p.failure(response.Diagnostics)
}

func (p *process) plan(prior instance, config cty.Value) (planned instance, replace bool, err error) {
	response, err := p.server.PlanResourceChange(p.t.Context(), &proto.PlanResourceChangeRequest{
		TypeName: p.typeName, PriorState: p.encode(prior.value), PriorPrivate: prior.private, PriorIdentity: prior.identity,
		Config: p.encode(config), ProposedNewState: p.encode(p.propose(prior.value, config)),
	})
	require.NoError(p.t, err)
	if err := p.failure(response.Diagnostics); err != nil {
		return planned, false, err
	}
	planned = instance{p.decode(response.PlannedState), response.PlannedPrivate, response.PlannedIdentity}
	if config.IsNull() {
		require.True(p.t, planned.value.IsNull(), "the plan of a destroy has a state")
		return planned, false, nil
	}
	require.NoError(p.t, oracle.Plan(p.schema.Block, prior.value, config, planned.value))
	return planned, p.forcesReplacement(response.RequiresReplace, prior.value, planned.value), nil
}

// forcesReplacement heeds a path only where the value changes, as Terraform does.
func (p *process) forcesReplacement(paths []*tftypes.AttributePath, prior, planned cty.Value) bool {
	return !prior.IsNull() && slices.ContainsFunc(paths, func(path *tftypes.AttributePath) bool {
		return !valueAt(prior, path).RawEquals(valueAt(planned, path))
	})
}

// valueAt returns null where the path leads nowhere.
func valueAt(value cty.Value, path *tftypes.AttributePath) cty.Value {
	var steps cty.Path
	for _, step := range path.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			steps = steps.GetAttr(string(step))
		case tftypes.ElementKeyString:
			steps = steps.IndexString(string(step))
		case tftypes.ElementKeyInt:
			steps = steps.IndexInt(int(step))
		}
	}
	for _, step := range steps {
		if !value.IsKnown() {
			return cty.DynamicVal
		}
		var err error
		value, err = step.Apply(value)
		if err != nil {
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return value
}

func (p *process) propose(prior, config cty.Value) cty.Value {
	if config.IsNull() {
		return config
	}
	proposed := config.AsValueMap()
	for _, attribute := range p.schema.Block.Attributes {
		if attribute.Computed && !prior.IsNull() {
			proposed[attribute.Name] = prior.GetAttr(attribute.Name)
		}
	}
	return cty.ObjectVal(proposed)
}

func (p *process) apply(prior, planned instance, config cty.Value) (instance, error) {
	response, err := p.server.ApplyResourceChange(p.applyContext, &proto.ApplyResourceChangeRequest{
		TypeName: p.typeName, PriorState: p.encode(prior.value), Config: p.encode(config),
		PlannedState: p.encode(planned.value), PlannedPrivate: planned.private, PlannedIdentity: planned.identity,
	})
	require.NoError(p.t, err)
	result, err := instance{p.decode(response.NewState), response.Private, response.NewIdentity}, p.failure(response.Diagnostics)
	require.True(p.t, result.value.IsWhollyKnown(), "an unknown left the apply")
	if err == nil {
		require.NoError(p.t, oracle.Result(planned.value, result.value))
	} else if !prior.value.IsNull() {
		require.False(p.t, result.value.IsNull(), "an error lost the state: %v", err)
		require.False(p.t, prior.private != nil && result.private == nil, "an error lost the private data: %v", err)
		require.False(p.t, planned.identity != nil && result.identity == nil, "an error lost the identity: %v", err)
	}
	return result, err
}
