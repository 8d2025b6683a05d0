package cluster

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

func TestWidthGrowsWithTheShortestRoundTrip(t *testing.T) {
	assert.Equal(t, 16, concurrencyLimit{}.currentWidth())
	for took, want := range map[time.Duration]int{500 * time.Microsecond: 16, 10 * time.Millisecond: 36, 40 * time.Millisecond: 64, time.Second: 64} {
		slowAnswer := 2 * time.Second
		assert.Equal(t, want, concurrencyLimit{}.afterResponse(http.StatusOK, slowAnswer).afterResponse(http.StatusOK, took).afterResponse(http.StatusOK, slowAnswer).currentWidth(), took)
	}
}

func TestWidthHalvesAtEach429AndComesBack(t *testing.T) {
	const far = 40 * time.Millisecond
	var p concurrencyLimit
	for _, want := range []int{32, 16, 8, 4, 2, 2} {
		p = p.afterResponse(http.StatusTooManyRequests, far)
		assert.Equal(t, want, p.currentWidth())
	}
	for range 10 * answersPerStep {
		p = p.afterResponse(http.StatusOK, far)
	}
	assert.Equal(t, 12, p.currentWidth())
	for range 100 * answersPerStep {
		p = p.afterResponse(http.StatusOK, far)
	}
	assert.Equal(t, 64, p.currentWidth())
}

func TestClientNarrowsWhenTheServerIsBusy(t *testing.T) {
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Times: 3, Fault: faults.Status(http.StatusTooManyRequests, "busy")})
	_, err := client.Version(t.Context())
	require.NoError(t, err)
	assert.Less(t, client.Width(), nearWidth)
}

func TestPrefetchIsSharedAndItsFailureIsForgotten(t *testing.T) {
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Path: "^/api/v1$", Times: 1, Fault: faults.Status(http.StatusBadRequest, "no")})
	for range 3 {
		client.PrefetchResources(t.Context(), "v1")
		client.PrefetchSchemas(t.Context(), "v1")
	}
	assert.Eventually(t, func() bool { _, err := client.Resource(t.Context(), "v1", "ConfigMap"); return err == nil }, Patience, time.Millisecond)
	schema, err := client.Schema(t.Context(), configMaps)
	require.NoError(t, err)
	assert.Contains(t, schema.Fields, "binaryData")
	assert.Equal(t, 1, proxy.Count(http.MethodGet, "^/openapi/v3/api/v1"))
}
