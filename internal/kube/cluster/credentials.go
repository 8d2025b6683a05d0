package cluster

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

const (
	authenticationTimeout = 30 * time.Second
	// authenticationRetryDelay is how long a failed authentication is remembered, so that many resources do not each
	// wait for a plugin that hangs.
	authenticationRetryDelay = 10 * time.Second
	// expiryMargin keeps a credential from expiring on its way to the server.
	expiryMargin = 10 * time.Second
)

type credential struct {
	token string
	// http presents the certificate, if there is one. It is never shared with an earlier
	// credential, because an open connection keeps the certificate that it began with.
	http *http.Client
	// expires is zero for a credential that lasts until the server rejects it.
	expires time.Time
}

func (c *credential) isValid() bool {
	return c.expires.IsZero() || time.Until(c.expires) > expiryMargin
}

// credentialRenewer holds a credential that expires, and gets the next one from an exec plugin or an OIDC issuer.
type credentialRenewer struct {
	// authenticate gets a new credential within the timeout. Its errors are worded for the user.
	authenticate func(ctx context.Context, timeout time.Duration) (*credential, error)
	timeout      time.Duration

	mu       sync.Mutex
	current  *credential
	failure  error
	failedAt time.Time
	// running is nil unless an authentication is in progress.
	running *authenticationRun
}

// authenticationRun is one authentication. All the requests that need a credential wait for the same run.
type authenticationRun struct {
	stop context.CancelFunc
	// waiting counts the requests that have not been cancelled. The renewer's lock guards it.
	waiting int

	// done is closed once the outcome is set.
	done  chan struct{}
	fresh *credential
	err   error
}

// newRenewer returns nil unless config has an exec plugin or an auth-provider to use. As in kubectl, a token or
// password takes precedence over both, and a client certificate over the plugin. Options is the transport configuration
// for the server.
func newRenewer(settings Settings, config *rest.Config, options transport.Config) (*credentialRenewer, error) {
	switch {
	case options.HasTokenAuth(), options.HasBasicAuth():
		return nil, nil
	case config.AuthProvider != nil:
		o, err := newOIDC(config, settings.Prefix+settings.kubeconfigArgument())
		return &credentialRenewer{authenticate: o.authenticate, timeout: authenticationTimeout}, err
	case config.ExecProvider == nil, options.HasCertAuth():
		return nil, nil
	}
	origin := "the kubeconfig's exec section"
	if settings.Exec != nil {
		origin = settings.Prefix + "exec"
	}
	p, err := newPlugin(config, options, origin)
	return &credentialRenewer{authenticate: p.authenticate, timeout: authenticationTimeout}, err
}

// getCredential returns the current credential. It authenticates again if that credential has expired, or is the one
// that the server rejected.
func (r *credentialRenewer) getCredential(ctx context.Context, rejected *credential) (*credential, error) {
	current, run, err := r.currentOrRun(ctx, rejected)
	if run == nil {
		return current, err
	}
	select {
	case <-run.done:
		return run.fresh, run.err
	case <-ctx.Done():
	}
	// Stop the authentication only for a cancelled request. After a timeout it keeps running for the next request,
	// which would otherwise prompt the user again.
	if errors.Is(ctx.Err(), context.Canceled) {
		r.abandonAuthentication(run)
	}
	return nil, context.Cause(ctx)
}

// currentOrRun returns the current credential if it is valid, or a recent failure. Otherwise it returns the
// authentication to wait for, which it starts if necessary.
func (r *credentialRenewer) currentOrRun(ctx context.Context, rejected *credential) (*credential, *authenticationRun, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.current; c != nil && c != rejected && c.isValid() {
		return c, nil, nil
	}
	if r.failure != nil && time.Since(r.failedAt) < authenticationRetryDelay {
		return nil, nil, r.failure
	}
	if r.running == nil {
		detached, stop := context.WithCancel(context.WithoutCancel(ctx))
		r.current = nil
		r.running = &authenticationRun{stop: stop, done: make(chan struct{})}
		go r.runAuthentication(detached, r.running)
	}
	r.running.waiting++
	return nil, r.running, nil
}

// runAuthentication gets a new credential, and stores the result unless the run has been abandoned.
func (r *credentialRenewer) runAuthentication(ctx context.Context, run *authenticationRun) {
	defer close(run.done)
	defer run.stop()
	run.err = problem.Guard(func() (err error) {
		run.fresh, err = r.authenticate(ctx, r.timeout)
		return err
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running == run {
		r.running = nil
		r.current = run.fresh
		r.failure = run.err
		r.failedAt = time.Now()
	}
}

// abandonAuthentication stops an authentication once every request that waited for it has been cancelled, as by an
// interrupt.
func (r *credentialRenewer) abandonAuthentication(run *authenticationRun) {
	r.mu.Lock()
	defer r.mu.Unlock()
	run.waiting--
	if run.waiting == 0 && r.running == run {
		r.running = nil
		run.stop()
	}
}
