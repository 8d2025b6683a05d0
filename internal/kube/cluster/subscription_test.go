package cluster

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// seeALife creates and deletes an object, and demands that each subscription tells of both.
func seeALife(t *testing.T, namespace string, subscriptions ...*Subscription) {
	holds := func(wantLive, wantDeleted int) {
		testcluster.Eventually(t, func(t *assert.CollectT) {
			for _, s := range subscriptions {
				live, deleted, listed := s.Objects(func(object map[string]any) bool { return payload.Meta(object, "name") == "it" })
				assert.True(t, listed)
				assert.Len(t, live, wantLive)
				assert.Len(t, deleted, wantDeleted)
			}
		})
	}
	holds(0, 0)
	testcluster.Shared(t).Apply(t, "test", "{apiVersion: v1, kind: ConfigMap, metadata: {name: it, namespace: "+namespace+"}}")
	holds(1, 0)
	testcluster.Shared(t).Delete(t, "v1", "ConfigMap", namespace, "it")
	holds(0, 1)
}

func TestSubscriptionsShareOneListAndOutliveTheFirst(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	namespace := testcluster.Shared(t).Namespace(t)
	subscribe := func() *Subscription { return client.Subscribe(t.Context(), configMaps, namespace) }
	first, second, third := subscribe(), subscribe(), subscribe()
	first.Close()

	seeALife(t, namespace, second, third)

	second.Close()
	third.Close()
	assert.Equal(t, 1, proxy.Count(http.MethodGet, "/configmaps$"))
	assert.Empty(t, client.watches.running)
}

func TestASubscriptionListsWhenItCannotWatch(t *testing.T) {
	t.Parallel()
	for _, code := range []int{http.StatusForbidden, http.StatusGone, http.StatusServiceUnavailable} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			t.Parallel()
			client, proxy := proxied(t)
			namespace := testcluster.Shared(t).Namespace(t)
			proxy.Add(faults.Rule{Path: "watch=true", Fault: faults.Status(code, "no watch")})
			subscription := client.Subscribe(t.Context(), configMaps, namespace)
			defer subscription.Close()

			seeALife(t, namespace, subscription)
		})
	}
}
