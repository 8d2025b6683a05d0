package cluster

import (
	"context"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

const (
	signInTimeout = 30 * time.Second
	// signInRest is how long a failure stands, so that many resources don't each wait for a sign-in that hangs.
	signInRest = 10 * time.Second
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

// renewer holds a credential that expires, and gets the next one from an exec plugin or an OIDC issuer.
type renewer struct {
	// signIn gives up after timeout, and words its errors for the user.
	signIn  func(ctx context.Context, timeout time.Duration) (*credential, error)
	timeout time.Duration

	mu       sync.Mutex
	current  *credential
	failure  error
	failedAt time.Time
}

// newRenewer returns nil unless config has an exec plugin or an auth-provider to use. As in kubectl,
// a token or password wins over both, and a certificate over the plugin. Options is the way to the server.
func newRenewer(settings Settings, config *rest.Config, options transport.Config) (*renewer, error) {
	switch {
	case options.HasTokenAuth(), options.HasBasicAuth():
		return nil, nil
	case config.AuthProvider != nil:
		o, err := newOIDC(config, settings.Prefix+settings.kubeconfigArgument())
		return &renewer{signIn: o.signIn, timeout: signInTimeout}, err
	case config.ExecProvider == nil, options.HasCertAuth():
		return nil, nil
	}
	origin := "the kubeconfig's exec section"
	if settings.Exec != nil {
		origin = settings.Prefix + "exec"
	}
	p, err := newPlugin(config, options, origin)
	return &renewer{signIn: p.signIn, timeout: signInTimeout}, err
}

// credential returns the current credential, and signs in anew if that has expired or is the rejected one.
func (r *renewer) credential(ctx context.Context, rejected *credential) (*credential, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.current; c != nil && c != rejected && c.isValid() {
		return c, nil
	}
	if r.failure != nil && time.Since(r.failedAt) < signInRest {
		return nil, r.failure
	}
	fresh, err := r.signIn(ctx, r.timeout)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		r.failedAt, r.failure = time.Now(), err
		return nil, err
	}
	r.current = fresh
	return fresh, nil
}
