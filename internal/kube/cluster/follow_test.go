package cluster

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// followALife creates, changes and deletes an object, each step once Follow has shown the one before.
func followALife(t *testing.T, client *Client) {
	shared := testcluster.Shared(t)
	handle, body := newConfigMap(t, client)
	created := false
	require.NoError(t, handle.Follow(t.Context(), nil, func(object map[string]any) (done bool, err error) {
		switch {
		case object == nil && created:
			return true, nil
		case object == nil:
			_, err = handle.Apply(t.Context(), body, Write{Manager: "test"})
		case object["data"] == nil:
			shared.Patch(t, "v1", "ConfigMap", "default", handle.Ref.Name, `{"data": {"a": "b"}}`)
		default:
			created = true
			shared.Delete(t, "v1", "ConfigMap", "default", handle.Ref.Name)
		}
		return false, err
	}))
}

func TestFollowWatches(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)

	followALife(t, client)

	assert.Equal(t, 1, proxy.Count(http.MethodGet, "/configmaps/"))
}

func TestFollowBeginsFromAWritesAnswerAndMissesNoChange(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	handle, body := newConfigMap(t, client)
	written, err := handle.Apply(t.Context(), body, Write{Manager: "test"})
	require.NoError(t, err)
	testcluster.Shared(t).Delete(t, "v1", "ConfigMap", "default", handle.Ref.Name)

	var seen []map[string]any
	require.NoError(t, handle.Follow(t.Context(), written, func(object map[string]any) (bool, error) {
		seen = append(seen, object)
		return object == nil, nil
	}))

	assert.Equal(t, []map[string]any{written, nil}, seen)
	assert.Zero(t, proxy.Count(http.MethodGet, "/configmaps/"))
}

func TestFollowPollsWithoutTheRightToWatch(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Path: "watch=true", Fault: faults.Status(403, "cannot watch")})

	followALife(t, client)

	assert.Equal(t, 1, proxy.Count(http.MethodGet, "watch=true"))
}

func TestFollowOutlastsBrokenWatches(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	for _, fault := range []faults.Fault{faults.Hang, faults.Cut(20), faults.Status(410, "too old")} {
		proxy.Add(faults.Rule{Path: "watch=true", Times: 1, Fault: fault})
	}

	followALife(t, client)
}

func TestFollowNoticesALostRight(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	handle, body := newConfigMap(t, client)
	_, err := handle.Apply(t.Context(), body, Write{Manager: "test"})
	require.NoError(t, err)
	proxy.Add(faults.Rule{After: 2, Fault: faults.Status(403, "no longer")})

	err = handle.Follow(t.Context(), nil, func(map[string]any) (bool, error) { return false, nil })

	require.EqualError(t, err, "no longer")
}

func TestFollowEndsWithItsContextOrItsObserversError(t *testing.T) {
	t.Parallel()
	client, _ := proxied(t)
	handle, _ := newConfigMap(t, client)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)

	require.ErrorIs(t, handle.Follow(ctx, nil, func(map[string]any) (bool, error) { return false, assert.AnError }), assert.AnError)
	require.ErrorIs(t, handle.Follow(ctx, nil, func(map[string]any) (bool, error) {
		cancel(assert.AnError)
		return false, nil
	}), assert.AnError)
}

func TestFollowToItsEndAsksForTheChangesThatItMissed(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	handle, body := newConfigMap(t, client)
	written, err := handle.Apply(t.Context(), body, Write{Manager: "test"})
	require.NoError(t, err)
	testcluster.Shared(t).Patch(t, "v1", "ConfigMap", "default", handle.Ref.Name, `{"data": {"last": "words"}}`)
	testcluster.Shared(t).Delete(t, "v1", "ConfigMap", "default", handle.Ref.Name)
	proxy.Add(faults.Rule{Path: "watch=true", Times: 2, Fault: faults.Status(503, "away")})

	var seen []any
	require.NoError(t, handle.FollowToItsEnd(t.Context(), written, func(object map[string]any) (bool, error) {
		seen = append(seen, object["data"])
		return object == nil, nil
	}))

	assert.Equal(t, []any{nil, map[string]any{"last": "words"}, nil}, seen)
}

func TestFollowListsOnceItsResourceVersionHasExpired(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Path: "watch=true", Times: 1, Fault: faults.Status(410, "too old")})

	followALife(t, client)

	assert.Equal(t, 1, proxy.Count(http.MethodGet, `/configmaps\?fieldSelector=[^&]*$`))
}
