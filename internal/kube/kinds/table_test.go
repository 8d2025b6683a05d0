package kinds_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func TestEveryPathInTheTableParses(t *testing.T) {
	require.NotEmpty(t, kinds.Listed())
	for _, kind := range kinds.Listed() {
		paths := slices.Concat(kind.Bulky(), kind.Assigned(), kind.Exclusive())
		for _, derivation := range kind.Derived() {
			paths = append(append(paths, derivation.From), derivation.To...)
		}
		for _, path := range paths {
			_, err := morph.ParsePath(path)
			assert.NoError(t, err, kind)
		}
	}
}

func TestEveryKindInTheTableIsBuiltIn(t *testing.T) {
	for _, kind := range kinds.Listed() {
		assert.True(t, kind.BuiltIn(), kind)
	}
}
