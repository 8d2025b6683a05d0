package cluster

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestPassingFaultsAreRiddenOut(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]faults.Fault{
		"429": faults.Status(429, "busy"), "500": faults.Status(500, "etcdserver: leader changed"), "503": faults.Status(503, "away"),
		"reset": faults.Reset, "lost answer": faults.LoseAnswer, "cut answer": faults.Cut(10),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, proxy := proxied(t)
			handle, body := newConfigMap(t, client)
			proxy.Add(faults.Rule{Method: http.MethodPatch, Times: 2, Fault: fault})
			proxy.Add(faults.Rule{Method: http.MethodGet, Times: 2, Fault: fault})

			applied, err := handle.Apply(t.Context(), body, Write{Manager: "test"})
			require.NoError(t, err)
			read, err := handle.Get(t.Context())
			require.NoError(t, err)

			assert.Equal(t, applied, read)
			assert.Len(t, proxy.Requests(), 6)
		})
	}
}

func TestWhatCannotChangeIsNotRetried(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	handle, body := newConfigMap(t, client)
	proxy.Add(faults.Rule{Times: 1, Fault: faults.Status(403, "forbidden")})
	proxy.Add(faults.Rule{Path: "dryRun", Fault: faults.Status(500, `failed calling webhook "check.example.test"`)})
	body["data"] = []any{"mistyped"}

	_, forbidden := handle.Apply(t.Context(), body, Write{Manager: "test"})
	_, mistyped := handle.Apply(t.Context(), body, Write{Manager: "test"})
	_, planned := handle.Apply(t.Context(), body, Write{Manager: "test", DryRun: true})

	assert.Equal(t, http.StatusForbidden, apierror.Code(forbidden))
	assert.True(t, apierror.Is(mistyped, apierror.Mistyped), mistyped)
	assert.True(t, apierror.Is(planned, apierror.WebhookDown), planned)
	require.NotErrorIs(t, errors.Join(forbidden, mistyped, planned), ErrUncertain)
	assert.Len(t, proxy.Requests(), 3)
}

func TestOnlyAWriteThatMayHaveLandedIsUncertain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		first, later      faults.Fault
		dryRun, uncertain bool
	}{
		"lost answers":         {first: faults.LoseAnswer, later: faults.LoseAnswer, uncertain: true},
		"lost, then forbidden": {first: faults.LoseAnswer, later: faults.Status(403, "no"), uncertain: true},
		"timed out":            {first: faults.Status(504, "slow"), later: faults.Status(504, "slow"), uncertain: true},
		"throttled":            {first: faults.Status(429, "busy"), later: faults.Status(429, "busy")},
		"dry run":              {first: faults.LoseAnswer, later: faults.LoseAnswer, dryRun: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, proxy := proxied(t)
			client.patience = briefly
			handle, body := newConfigMap(t, client)
			proxy.Add(faults.Rule{Times: 1, Fault: c.first})
			proxy.Add(faults.Rule{Fault: c.later})

			_, err := handle.Apply(t.Context(), body, Write{Manager: "test", DryRun: c.dryRun})

			require.Error(t, err)
			assert.Equal(t, c.uncertain, errors.Is(err, ErrUncertain))
		})
	}
}

func TestASilentServerIsWaitedForOnceUntilItAnswers(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	client.patience, client.attemptTimeout, client.readTimeout = briefly, briefly, briefly
	proxy.Add(faults.Rule{Fault: faults.Hang})
	_, err := client.Version(t.Context())
	assertNoAccess(t, err, "not answered within")

	client.patience, client.attemptTimeout, client.readTimeout = Patience, attemptTimeout, readTimeout
	proxy.Clear()
	proxy.Add(faults.Rule{Method: http.MethodPatch, Times: 2, Fault: faults.Reset})
	handle, body := newConfigMap(t, client)
	_, err = handle.Apply(t.Context(), body, Write{Manager: "test"})
	assertNoAccess(t, err)

	_, err = client.Version(t.Context())
	require.NoError(t, err)
	_, err = handle.Apply(t.Context(), body, Write{Manager: "test"})
	require.NoError(t, err)
}

func TestCancellingEndsARequestWithItsCause(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	handle, body := newConfigMap(t, client)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	proxy.Add(faults.Rule{Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		cancel(assert.AnError)
		faults.Hang(w, r, forward)
	}})

	_, err := handle.Apply(ctx, body, Write{Manager: "test"})

	require.ErrorIs(t, err, assert.AnError)
	require.ErrorIs(t, err, ErrUncertain)
}

func TestATimeoutGivesTheServersLastWord(t *testing.T) {
	t.Parallel()
	client, proxy := proxied(t)
	proxy.Add(faults.Rule{Times: 1, Fault: faults.Status(503, "away")})
	proxy.Add(faults.Rule{Fault: faults.Hang})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()

	_, err := client.Version(ctx)

	require.EqualError(t, err, "away")
}

func TestRequestsOutlastARestartOfTheServer(t *testing.T) {
	t.Parallel()
	own, err := testcluster.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, own.Stop()) })
	client := connect(t, Settings{ConfigPath: own.Kubeconfig})
	// A busy machine may take longer to start a server than a user should wait.
	client.patience = 2 * time.Minute
	handle, body := newConfigMap(t, client)

	restarted := make(chan error, 1)
	go func() { restarted <- own.RestartAPIServer() }()
	for len(restarted) == 0 && err == nil {
		_, err = handle.Apply(t.Context(), body, Write{Manager: "test"})
	}

	require.NoError(t, <-restarted)
	require.NoError(t, err)
}
