package tfprotov6

import (
	"os"
	"strings"
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/cleanup"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/policy"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart/helmlib"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The files in testdata are what users have on disk. Add files for a new format, and never edit these.
func golden(t testing.TB, name string) []byte {
	text, err := os.ReadFile("testdata/" + name + "-1.json")
	require.NoError(t, err)
	return text
}

// unconnected returns a server whose connection is unknown, so that it dials nothing.
func unconnected() *server { return New(session.NewHolder("test")).(*server) }

func upgrade(t testing.TB, typeName string, stored []byte) *proto.UpgradeResourceStateResponse {
	response, err := unconnected().UpgradeResourceState(t.Context(),
		&proto.UpgradeResourceStateRequest{TypeName: typeName, Version: 1, RawState: &proto.RawState{JSON: stored}})
	require.NoError(t, err)
	return response
}

// useState takes a state through a refresh and the plan of an edit, and returns what each had to say.
func useState(t *testing.T, state *proto.DynamicValue, private []byte) (read, planned []*proto.Diagnostic) {
	s := unconnected()
	refresh, err := s.ReadResource(t.Context(), &proto.ReadResourceRequest{TypeName: manifestType, CurrentState: state, Private: private})
	require.NoError(t, err)
	manifest, err := payload.Parse([]byte(`{"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "web"}, "spec": {"zones": ["b"]}}`))
	require.NoError(t, err)
	config, err := attributes{}.with(map[string]any{"manifest": manifest}).encode(manifestSchema)
	require.NoError(t, err)
	plan, err := s.PlanResourceChange(t.Context(), &proto.PlanResourceChangeRequest{
		TypeName: manifestType, PriorState: refresh.NewState, PriorPrivate: refresh.Private, Config: config, ProposedNewState: config,
	})
	require.NoError(t, err)
	return refresh.Diagnostics, plan.Diagnostics
}

func requireNoCrash(t *testing.T, lists ...[]*proto.Diagnostic) {
	t.Helper()
	for _, diagnostics := range lists {
		for _, d := range diagnostics {
			require.NotContains(t, d.Summary, "Internal error", d.Detail)
		}
	}
}

// stateOf returns a type's stored state.
func stateOf(t testing.TB, typeName string) []byte {
	return golden(t, strings.TrimPrefix(typeName, "kubernetes_")+"-state")
}

func TestAStoredStateOpensWhole(t *testing.T) {
	for typeName, r := range unconnected().resources {
		// Unlike the upgrade, this refuses an attribute that the schema has lost.
		want, err := proto.RawState{JSON: stateOf(t, typeName)}.Unmarshal(r.schema().ValueType())
		require.NoError(t, err, typeName)
		response := upgrade(t, typeName, stateOf(t, typeName))
		require.Empty(t, response.Diagnostics, typeName)
		got, err := response.UpgradedState.Unmarshal(r.schema().ValueType())
		require.NoError(t, err, typeName)
		assert.Equal(t, want.String(), got.String())
	}
}

func assertOpensWhole[Private any](t *testing.T, name string) {
	data, found, err := decodePrivate[Private](golden(t, name))
	require.NoError(t, err, name)
	require.True(t, found, name)
	again, err := encodePrivate(data)
	require.NoError(t, err)
	want, err := payload.Parse(golden(t, name))
	require.NoError(t, err)
	got, err := payload.Parse(again)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestStoredPrivateDataOpensWhole(t *testing.T) {
	assertOpensWhole[manifest.Private](t, "manifest-private")
	assertOpensWhole[bundlePrivate](t, "bundle-private")
	assertOpensWhole[patchPrivate](t, "patch-private")
	assertOpensWhole[manifest.Private](t, "manifest-observed-private")
	assertOpensWhole[patchPrivate](t, "patch-removal-private")
	assertOpensWhole[bundlePrivate](t, "bundle-progress-private")
	assertOpensWhole[bundlePrivate](t, "bundle-hooks-private")
	assertOpensWhole[manifest.Private](t, "manifest-moved-private")
	assertOpensWhole[bundlePrivate](t, "bundle-recovery-private")
	assertOpensWhole[manifest.Private](t, "manifest-expired-private")
	assertOpensWhole[patchPrivate](t, "patch-elsewhere-private")
	assertOpensWhole[policy.Private](t, "policy-private")
	assertOpensWhole[bundlePrivate](t, "bundle-restart-private")
	assertOpensWhole[cleanup.Private](t, "cleanup-private")
	assertOpensWhole[helmrelease.Private](t, "helm-release-private")
	assertOpensWhole[kubectl.Private](t, "kubectl-manifest-private")
}

func TestANoteTravelsBesideThePrivateDataAndReplacesAnyOther(t *testing.T) {
	stored, told := golden(t, "manifest-private"), change.PlanNote{ComparedWith: []string{"web"}}
	noted := withNote(withNote(stored, change.PlanNote{Destroy: true}), told)
	assert.Equal(t, told, noteIn(noted))
	assert.JSONEq(t, string(stored), string(withNote(noted, change.PlanNote{})))

	foreign := withNote([]byte("\x81"), change.PlanNote{Destroy: true})
	_, found, err := decodePrivate[manifest.Private](foreign)
	require.NoError(t, err)
	assert.False(t, found)
	assert.True(t, noteIn(foreign).Destroy)
	assert.Zero(t, noteIn(nil))
}

func TestUnreadablePrivateDataIsRefusedWithAWayOut(t *testing.T) {
	state := upgrade(t, manifestType, golden(t, "manifest-state")).UpgradedState
	for private, says := range map[string]string{
		`{"kubemorph": 2, "data": {"record": []}}`: "format 2, and this release reads up to 1. Upgrade the provider",
		`{"kubemorph": 1, "data": {"record": []}}`: "Restore the state",
	} {
		read, planned := useState(t, state, []byte(private))
		require.Len(t, read, 1)
		assert.Equal(t, proto.DiagnosticSeverityError, read[0].Severity)
		assert.Contains(t, read[0].Detail, says)
		assert.Equal(t, read, planned)
	}
}

func TestAnotherProvidersPrivateDataIsIgnored(t *testing.T) {
	values, err := decode(upgrade(t, manifestType, golden(t, "manifest-state")).UpgradedState, manifestSchema)
	require.NoError(t, err)
	for _, private := range []string{``, `null`, `{"schema_version": "1"}`, "\x81\xa1a"} {
		state, err := openManifest(instance{values: values, private: []byte(private)}, morph.Shallow)
		require.NoError(t, err)
		assert.Equal(t, "Widget shop/web", state.Record.Ref.String())
	}
}

var damagedStates = []string{
	``, `null`, `[]`, `{}`, `{"manifest": 1}`, `{"manifest": {"value": "s3cr3t", "type": "number"}}`, `{"manifest": {"value": 1}}`,
	`{"manifest": {"value": "a", "type": "string"}, "object": {"value": [], "type": ["tuple", []]}}`,
	`{"manifest": {"value": [1, 2], "type": ["tuple", ["number"]]}}`, `{"manifest": {"value": {}, "type": ["object", {"a": "string"}, ["a"]]}}`,
	`{"manifest": {"value": [{"value": 1, "type": "number"}, {"value": "a", "type": "string"}], "type": ["list", "dynamic"]}}`,
	`{"manifest": {"value": "Inf", "type": "number"}}`, `{"field_manager": [null], "wait": [null], "timeouts": [{}, {}], "computed_fields": [null, "["]}`,
	`{"object": {"value": {"kind": "Secret", "data": "a"}, "type": ["map", "string"]}}`,
}

func FuzzAStoredStateNeverCrashesTheProvider(f *testing.F) {
	f.Add(golden(f, "manifest-state"))
	for _, state := range damagedStates {
		f.Add([]byte(state))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		for typeName := range unconnected().resources {
			requireNoCrash(t, upgrade(t, typeName, stored).Diagnostics)
		}
		if response := upgrade(t, manifestType, stored); len(response.Diagnostics) == 0 {
			read, planned := useState(t, response.UpgradedState, nil)
			requireNoCrash(t, read, planned)
		}
	})
}

func FuzzAMovedStateNeverCrashesTheProvider(f *testing.F) {
	f.Add(manifestType, golden(f, "manifest-state"))
	f.Add("kubernetes_deployment_v1", []byte(`{"id": "shop/web", "metadata": [{"name": "web"}]}`))
	f.Add("kubectl_manifest", []byte(`{"api_version": "v1", "kind": "A", "name": "a", "yaml_body": "a: {b: [1]}", "sensitive_fields": ["a.b", ""]}`))
	for _, state := range damagedStates {
		f.Add(manifestType, []byte(state))
	}
	f.Fuzz(func(t *testing.T, typeName string, stored []byte) {
		response, err := unconnected().MoveResourceState(t.Context(), &proto.MoveResourceStateRequest{
			SourceTypeName: typeName, SourceState: &proto.RawState{JSON: stored}, TargetTypeName: manifestType,
		})
		require.NoError(t, err)
		requireNoCrash(t, response.Diagnostics)
		if len(response.Diagnostics) == 0 {
			read, planned := useState(t, response.TargetState, response.TargetPrivate)
			requireNoCrash(t, read, planned)
		}
	})
}

func FuzzPrivateDataNeverCrashesTheProvider(f *testing.F) {
	f.Add(golden(f, "manifest-private"))
	for _, data := range []string{`null`, `{}`, `{"irregular": [[], null, [null]]}`, `{"record": {"drift": [{"path": []}, {"path": [9]}], "writeOnly": 1}}`} {
		f.Add([]byte(`{"kubemorph": 1, "data": ` + data + `}`))
	}
	state := upgrade(f, manifestType, golden(f, "manifest-state")).UpgradedState
	f.Fuzz(func(t *testing.T, private []byte) {
		read, planned := useState(t, state, private)
		requireNoCrash(t, read, planned)
	})
}

// A refresh and a plan of the stored values decode a bundle's and a patch's private data, and need no cluster for that.
func FuzzOtherPrivateDataNeverCrashesTheProvider(f *testing.F) {
	f.Add(golden(f, "bundle-private"))
	f.Add(golden(f, "patch-private"))
	f.Add([]byte(`{"kubemorph": 1, "data": {"members": {"": {}, "Job.batch/shop/migrate": {"behind": {"spec": 1}, "revisions": {"": -1}}}}}`))
	f.Fuzz(func(t *testing.T, private []byte) {
		for _, typeName := range []string{"kubernetes_bundle", "kubernetes_patch"} {
			s := unconnected()
			schema := s.resources[typeName].schema()
			values, err := decodeStored(&proto.RawState{JSON: stateOf(t, typeName)}, schema)
			require.NoError(t, err)
			state, err := values.with(map[string]any{"kube_config": nil}).encode(schema)
			require.NoError(t, err)
			refresh, err := s.ReadResource(t.Context(), &proto.ReadResourceRequest{TypeName: typeName, CurrentState: state, Private: private})
			require.NoError(t, err)
			plan, err := s.PlanResourceChange(t.Context(), &proto.PlanResourceChangeRequest{
				TypeName: typeName, PriorState: refresh.NewState, PriorPrivate: refresh.Private, Config: state, ProposedNewState: state,
			})
			require.NoError(t, err)
			requireNoCrash(t, refresh.Diagnostics, plan.Diagnostics)
		}
	})
}

func TestThePeersSecretIsHiddenBeforeAnyRefresh(t *testing.T) {
	const secret = `{"value": {"apiVersion": "v1", "kind": "Secret", "data": {"a": "s3cr3t"}},
		"type": ["object", {"apiVersion": "string", "kind": "string", "data": ["map", "string"]}]}`
	value, err := upgrade(t, manifestType, []byte(`{"object": `+secret+`}`)).UpgradedState.Unmarshal(manifestSchema.ValueType())
	require.NoError(t, err)
	var values map[string]tftypes.Value
	require.NoError(t, value.As(&values))
	assert.NotContains(t, values["object"].String(), "s3cr3t")
	assert.Contains(t, values["sensitive_object"].String(), "s3cr3t")
}

func assertUpgradeKeeps(t *testing.T, s proto.ProviderServer, typeName string, version int64, stored []byte) {
	schemas, err := s.GetProviderSchema(t.Context(), &proto.GetProviderSchemaRequest{})
	require.NoError(t, err)
	valueType := schemas.ResourceSchemas[typeName].ValueType()
	want, err := proto.RawState{JSON: stored}.Unmarshal(valueType)
	require.NoError(t, err)

	response, err := s.UpgradeResourceState(t.Context(), &proto.UpgradeResourceStateRequest{TypeName: typeName, Version: version, RawState: &proto.RawState{JSON: stored}})
	require.NoError(t, err)
	require.Empty(t, response.Diagnostics)
	got, err := response.UpgradedState.Unmarshal(valueType)
	require.NoError(t, err)
	assert.True(t, want.Equal(got), got)
}

func TestAStoredReleaseOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/helm-release-state-2.json")
	require.NoError(t, err)
	assertUpgradeKeeps(t, NewHelm(session.NewHolder("test"), helmlib.New(helmlib.DefaultLimits), 3), "helm_release", 2, stored)
}

func TestAStoredKubectlManifestOpensWhole(t *testing.T) {
	for _, major := range []kubectl.Major{kubectl.Gavinbunney, kubectl.Alekc2, kubectl.Alekc3} {
		assertUpgradeKeeps(t, NewKubectl(session.NewHolder("test"), major, nil), kubectl.ResourceType, 1, golden(t, "kubectl-manifest-state"))
	}
}
