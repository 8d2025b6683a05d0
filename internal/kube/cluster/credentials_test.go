package cluster

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slowRenewer signs in once it is told to, and reports how each sign-in has ended.
func slowRenewer() (_ *credentialRenewer, begun *atomic.Int32, proceed chan struct{}, ended chan error) {
	begun, proceed, ended = new(atomic.Int32), make(chan struct{}), make(chan error, 2)
	signIn := func(ctx context.Context, _ time.Duration) (*credential, error) {
		begun.Add(1)
		select {
		case <-proceed:
		case <-ctx.Done():
		}
		ended <- ctx.Err()
		return &credential{token: "fresh"}, ctx.Err()
	}
	return &credentialRenewer{authenticate: signIn}, begun, proceed, ended
}

func TestASignInOutlastsARequestThatRunsOutOfTime(t *testing.T) {
	r, begun, proceed, _ := slowRenewer()
	hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := r.getCredential(hurried, nil)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	close(proceed)
	fresh, err := r.getCredential(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, "fresh", fresh.token)
	assert.EqualValues(t, 1, begun.Load())
}

func TestAnInterruptEndsTheSignInAndIsNoFailureOfIt(t *testing.T) {
	r, _, proceed, ended := slowRenewer()
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := r.getCredential(interrupted, nil)
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorIs(t, <-ended, context.Canceled)

	close(proceed)
	_, err = r.getCredential(t.Context(), nil)
	require.NoError(t, err)
}
