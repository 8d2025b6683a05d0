package kinds

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASelectorPicksByNameAndByGroupIfItHasOne(t *testing.T) {
	knative := Kind{"serving.knative.dev", "Service"}
	for text, want := range map[string][2]bool{
		"Service": {true, true}, "Service.core": {true, false}, "Service.serving.knative.dev": {false, true}, "Service.knative.dev": {false, false},
	} {
		selector, err := ParseSelector(text)
		require.NoError(t, err)
		assert.Equal(t, want, [2]bool{Selection{selector}.Has(Service), Selection{selector}.Has(knative)}, text)
	}
}

func TestASpellingThatWouldPickNothingIsRefused(t *testing.T) {
	for _, text := range []string{"", "pvc", "Namespaces", "apps/v1/Deployment", "Deployment.apps/v1", "Deployment.v1.apps", "Secret.v1", " Secret"} {
		_, err := ParseSelector(text)
		assert.ErrorContains(t, err, "Write", text)
	}
}
