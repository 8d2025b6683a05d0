package object

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestAReleaseGoesOnOnlyWithWhatHasItsMarks(t *testing.T) {
	shop, other := Release{Namespace: "a", Name: "shop"}, Release{Namespace: "b", Name: "shop"}
	adopted := payload.With(shop.Mark(nil), "somebody", "metadata", "annotations", ownerAnnotation)
	assert.True(t, shop.mayTake(shop.Mark(nil)))
	assert.False(t, shop.mayTake(other.Mark(nil)))
	assert.False(t, shop.mayTake(map[string]any{}))
	assert.False(t, shop.mayTake(adopted))
	assert.False(t, Release{}.mayTake(map[string]any{}))

	assert.Equal(t, "helm:b/shop", adopterOf(other.Mark(nil), shop.ID()))
	assert.Equal(t, "somebody", adopterOf(adopted, shop.ID()))
	assert.Empty(t, adopterOf(other.Mark(nil), ""))
}
