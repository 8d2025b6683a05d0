package parallel

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

func TestEachReportsEveryFaultButALostConnectionOnce(t *testing.T) {
	width := func() int { return 4 }
	items := slices.Repeat([]string{"fine", "refused", "panics"}, 20)
	err := Each(t.Context(), width, items, func(item string) error {
		switch item {
		case "refused":
			return errors.New(item)
		case "panics":
			panic(item)
		}
		return nil
	})
	assert.Len(t, err.(interface{ Unwrap() []error }).Unwrap(), 40)

	var begun atomic.Int64
	err = Each(t.Context(), width, items, func(string) error {
		begun.Add(1)
		return cluster.ErrNoAccess
	})
	assert.Equal(t, cluster.ErrNoAccess, err)
	assert.LessOrEqual(t, begun.Load(), int64(width()))
}
