package sequence

import (
	"errors"
	"fmt"
	"maps"
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/provider"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
	"github.com/kubemorph/terraform-provider-kubernetes/tfprotov6"
)

const typeName = "kubernetes_manifest"

type arguments = map[string]cty.Value

// codec carries one schema's values over the wire, and into the state file.
type codec struct {
	t      *testing.T
	schema *proto.Schema
	cty.Type
}

func newCodec(t *testing.T, schema *proto.Schema) codec {
	text, err := schema.ValueType().MarshalJSON() //nolint:staticcheck // It is how the protocol sends types.
	require.NoError(t, err)
	valueType, err := ctyjson.UnmarshalType(text)
	require.NoError(t, err)
	return codec{t, schema, valueType}
}

func (c codec) null() cty.Value { return cty.NullVal(c.Type) }

// object fills in what a configuration leaves out.
func (c codec) object(given arguments) cty.Value {
	all := arguments{}
	for name, valueType := range c.AttributeTypes() {
		all[name] = cty.NullVal(valueType)
	}
	for _, block := range c.schema.Block.BlockTypes {
		all[block.TypeName] = cty.ListValEmpty(c.AttributeType(block.TypeName).ElementType())
	}
	maps.Copy(all, given)
	return cty.ObjectVal(all)
}

func (c codec) encode(value cty.Value) *proto.DynamicValue {
	packed, err := msgpack.Marshal(value, c.Type)
	require.NoError(c.t, err)
	return &proto.DynamicValue{MsgPack: packed}
}

func (c codec) decode(encoded *proto.DynamicValue) cty.Value {
	value, err := msgpack.Unmarshal(encoded.MsgPack, c.Type)
	require.NoError(c.t, err)
	return value
}

func (c codec) store(value cty.Value) []byte {
	text, err := ctyjson.Marshal(value, c.Type)
	require.NoError(c.t, err)
	return text
}

// instance is a state or a plan, with what Terraform keeps beside it.
type instance struct {
	value    cty.Value
	private  []byte
	identity *proto.ResourceIdentityData
}

// process is one run of the provider. Its methods return error diagnostics, and fail the test where Terraform would object.
type process struct {
	codec
	server proto.ProviderServer
}

func start(t *testing.T, host string) process {
	server := tfprotov6.New(provider.New("test"))
	schemas, err := server.GetProviderSchema(t.Context(), &proto.GetProviderSchemaRequest{})
	require.NoError(t, err)
	block := newCodec(t, schemas.Provider)
	response, err := server.ConfigureProvider(t.Context(), &proto.ConfigureProviderRequest{
		Config: block.encode(block.object(arguments{"host": cty.StringVal(host)})),
	})
	require.NoError(t, err)
	require.Empty(t, response.Diagnostics)
	return process{newCodec(t, schemas.ResourceSchemas[typeName]), server}
}

func (p process) failure(diagnostics []*proto.Diagnostic) error {
	var faults []error
	for _, d := range diagnostics {
		require.NotContains(p.t, d.Summary, "Internal error", d.Detail)
		requireNoSecret(p.t, d.Detail)
		if d.Severity == proto.DiagnosticSeverityError {
			faults = append(faults, fmt.Errorf("%s: %s", d.Summary, d.Detail))
		}
	}
	require.LessOrEqual(p.t, len(faults), 1, "one fault gave several errors: %v", faults)
	return errors.Join(faults...)
}

func (p process) validate(config cty.Value) {
	response, err := p.server.ValidateResourceConfig(p.t.Context(), &proto.ValidateResourceConfigRequest{
		TypeName: typeName, Config: p.encode(config),
		ClientCapabilities: &proto.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	require.NoError(p.t, err)
	require.Empty(p.t, response.Diagnostics)
}

// load takes a state through the state file.
func (p process) load(state instance) instance {
	if state.value.IsNull() {
		return instance{value: p.null()}
	}
	response, err := p.server.UpgradeResourceState(p.t.Context(), &proto.UpgradeResourceStateRequest{
		TypeName: typeName, Version: p.schema.Version, RawState: &proto.RawState{JSON: p.store(state.value)},
	})
	require.NoError(p.t, err)
	require.Empty(p.t, response.Diagnostics)
	upgraded := p.decode(response.UpgradedState)
	require.Equal(p.t, string(p.store(state.value)), string(p.store(upgraded)), "the upgrade changed a current state")
	return instance{upgraded, state.private, state.identity}
}

func (p process) read(state instance) (instance, error) {
	if state.value.IsNull() {
		return state, nil
	}
	response, err := p.server.ReadResource(p.t.Context(), &proto.ReadResourceRequest{
		TypeName: typeName, CurrentState: p.encode(state.value), Private: state.private, CurrentIdentity: state.identity,
	})
	require.NoError(p.t, err)
	return instance{p.decode(response.NewState), response.Private, response.NewIdentity}, p.failure(response.Diagnostics)
}

func (p process) plan(prior instance, config cty.Value) (planned instance, replace bool, err error) {
	response, err := p.server.PlanResourceChange(p.t.Context(), &proto.PlanResourceChangeRequest{
		TypeName: typeName, PriorState: p.encode(prior.value), PriorPrivate: prior.private, PriorIdentity: prior.identity,
		Config: p.encode(config), ProposedNewState: p.encode(p.propose(prior.value, config)),
	})
	require.NoError(p.t, err)
	if err := p.failure(response.Diagnostics); err != nil {
		return planned, false, err
	}
	planned = instance{p.decode(response.PlannedState), response.PlannedPrivate, response.PlannedIdentity}
	require.NoError(p.t, oracle.Plan(p.schema.Block, prior.value, config, planned.value))
	return planned, len(response.RequiresReplace) > 0, nil
}

func (p process) propose(prior, config cty.Value) cty.Value {
	proposed := config.AsValueMap()
	for _, attribute := range p.schema.Block.Attributes {
		if attribute.Computed && !prior.IsNull() {
			proposed[attribute.Name] = prior.GetAttr(attribute.Name)
		}
	}
	return cty.ObjectVal(proposed)
}

func (p process) apply(prior, planned instance, config cty.Value) (instance, error) {
	response, err := p.server.ApplyResourceChange(p.t.Context(), &proto.ApplyResourceChangeRequest{
		TypeName: typeName, PriorState: p.encode(prior.value), Config: p.encode(config),
		PlannedState: p.encode(planned.value), PlannedPrivate: planned.private, PlannedIdentity: planned.identity,
	})
	require.NoError(p.t, err)
	result, err := instance{p.decode(response.NewState), response.Private, response.NewIdentity}, p.failure(response.Diagnostics)
	require.True(p.t, result.value.IsWhollyKnown(), "an unknown left the apply")
	if err == nil {
		require.NoError(p.t, oracle.Result(planned.value, result.value))
	} else if !prior.value.IsNull() {
		require.False(p.t, result.value.IsNull() || result.private == nil || result.identity == nil, "an error lost the state")
	}
	return result, err
}

func (p process) destroy(prior instance) (instance, error) {
	return p.apply(prior, instance{p.null(), prior.private, prior.identity}, p.null())
}
