package tfprotov6

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestAStoredViewLosesWhatIsHiddenByNowBeforeAnyRefresh(t *testing.T) {
	const object = `"sensitive_object": null, "object": {"value": {"data": {"password": "a", "word": "b"}},
		"type": ["object", {"data": ["object", {"password": "string", "word": "string"}]}]}`
	opened := func(arguments string) attributes {
		values, err := decode(upgrade(t, manifestType, []byte("{"+arguments+object+"}")).UpgradedState, manifestSchema)
		require.NoError(t, err)
		return values
	}

	earlier := opened("")
	assert.Equal(t, map[string]any{"password": morph.HiddenValue, "word": "b"}, payload.At(earlier.get("object"), "data"))
	assert.Equal(t, map[string]any{"password": "a"}, payload.At(earlier.get("sensitive_object"), "data"))

	// This release shows a credential only in the shape of hashicorp/kubernetes.
	for _, arguments := range []string{`"sensitive_values": ["b"],`, `"sensitive_values": null, "sensitive_fields": ["data.word"],`} {
		assert.Equal(t, map[string]any{"password": "a", "word": morph.HiddenValue}, payload.At(opened(arguments).get("object"), "data"))
	}
}
