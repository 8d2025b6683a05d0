package typed

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
)

// randomState returns a value of that type as Terraform stores it, with some attributes null and some collections empty.
func randomState(random *rand.Rand, valueType cty.Type) any {
	hasBlocks := valueType.IsCollectionType() && valueType.ElementType().IsObjectType()
	switch {
	case valueType.IsObjectType():
		attributes := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(valueType.AttributeTypes())) {
			attributes[name] = randomState(random, valueType.AttributeType(name))
		}
		return attributes
	case !hasBlocks && random.IntN(3) == 0:
		return nil
	case valueType == cty.String:
		return strconv.Itoa(random.IntN(100))
	case valueType == cty.Bool:
		return random.IntN(2) == 0
	case valueType == cty.Number:
		return random.IntN(100)
	case valueType.IsMapType():
		return map[string]any{"key": randomState(random, valueType.ElementType())}
	}
	items := []any{}
	for range random.IntN(2) {
		items = append(items, randomState(random, valueType.ElementType()))
	}
	return items
}

func TestAStateThatIsUpToDateOpensAsTheSDKOpensIt(t *testing.T) {
	provider, _ := New(session.NewHolder("test")).(server)
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(provider.types)) {
		resource := provider.types[name]
		for range 5 {
			state, _ := randomState(random, resource.valueType()).(map[string]any)
			for argument, declared := range resource.resource.SchemaMap() {
				if declared.WriteOnly {
					state[argument] = nil
				}
			}
			text, err := json.Marshal(state)
			require.NoError(t, err)
			request := &tfprotov5.UpgradeResourceStateRequest{
				TypeName: name, Version: int64(resource.resource.SchemaVersion), RawState: &tfprotov5.RawState{JSON: text},
			}
			_, isUpToDate := resource.upToDateState(request)
			require.True(t, isUpToDate, name)

			want, err := provider.GRPCProviderServer.UpgradeResourceState(t.Context(), request)
			require.NoError(t, err)
			got, err := provider.UpgradeResourceState(t.Context(), request)
			require.NoError(t, err)
			require.Equal(t, want, got, name)
		}
	}
}

func TestAStateOfAnotherShapeIsNotUpToDate(t *testing.T) {
	const metadata = `[{"annotations": null, "generate_name": "", "generation": 1, "labels": {}, "name": "a", "resource_version": "1", "uid": "u"}]`
	stateWith := func(attributes string) string {
		return `{"id": "a", "overlay": null, "timeouts": null, ` + attributes + `}`
	}
	namespaces := resourceTypes()["kubernetes_namespace_v1"]
	for text, want := range map[string]bool{
		stateWith(`"wait_for_default_service_account": false, "metadata": ` + metadata):           true,
		stateWith(`"wait_for_default_service_account": "false", "metadata": ` + metadata):         false,
		stateWith(`"wait_for_default_service_account": false, "metadata": null`):                  false,
		stateWith(`"wait_for_default_service_account": false, "old": 1, "metadata": ` + metadata): false,
		stateWith(`"old": 1, "metadata": ` + metadata):                                            false,
		`null`: false,
		`{`:    false,
	} {
		_, got := namespaces.upToDateState(&tfprotov5.UpgradeResourceStateRequest{RawState: &tfprotov5.RawState{JSON: []byte(text)}})
		assert.Equal(t, want, got, text)
	}
}
