package migrate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func TestASecretLosesItsValuesAndTheirCopies(t *testing.T) {
	secret := func(annotations map[string]any) map[string]any {
		return map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"annotations": annotations}}
	}
	live := secret(map[string]any{
		"encoded": `{"data":{"word":"c2hvcA=="}}`, "plain": `{"stringData": {"word": "shop"}}`, morph.LastApplied: "an older value", "team": "shop",
	})
	live["data"] = map[string]any{"word": "c2hvcA=="}
	assert.Equal(t, secret(map[string]any{"team": "shop"}), WithoutValues(live))
}
