package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // Kubeconfigs may name this auth-provider.
	"k8s.io/client-go/rest"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// oidc gets tokens from client-go's OIDC auth-provider, which refreshes an expired token. The auth-provider is not part
// of the client's transport: there its errors would look like network errors, and no context could cancel it.
type oidc struct {
	// authorize answers a request with its own headers, once the provider has added the token.
	authorize http.RoundTripper
	// origin says in messages where the provider is configured.
	origin string

	saved *tokenStore
}

func newOIDC(config *rest.Config, origin string) (*oidc, error) {
	saved := &tokenStore{kubeconfig: config.AuthConfigPersister}
	saved.rememberSecrets(config.AuthProvider.Config)
	// Add the tokens to the address, so that two users of one cluster do not share an auth-provider. client-go caches
	// auth-providers by address, issuer and client.
	address := strings.Join(append([]string{config.Host}, saved.currentSecrets()...), " ")
	provider, err := rest.GetAuthProvider(address, config.AuthProvider, saved)
	if err != nil {
		return nil, err
	}
	return &oidc{provider.WrapTransport(echoHeaders{}), origin, saved}, nil
}

func (o *oidc) authenticate(ctx context.Context, timeout time.Duration) (*credential, error) {
	token, err := o.fetchToken(ctx, timeout)
	if err != nil {
		return nil, problem.New("The OIDC token cannot be refreshed", "The auth-provider in %s has no valid id-token: %s. Sign in again, and update the kubeconfig.",
			o.origin, strings.Join(strings.Fields(apierror.Scrub(err.Error(), o.saved.currentSecrets()...)), " ")).Because(ErrNoAccess)
	}
	// Mark the credential as expired, so that each request asks the auth-provider, which knows the real expiry.
	return &credential{token: token, expires: time.Now()}, nil
}

func (o *oidc) fetchToken(ctx context.Context, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the issuer did not answer within %s", timeout))
	defer cancel()
	token, failure := make(chan string, 1), make(chan error, 1)
	go func() {
		response, err := o.authorize.RoundTrip(&http.Request{Header: http.Header{}})
		if err != nil {
			failure <- err
			return
		}
		defer response.Body.Close()
		token <- strings.TrimPrefix(response.Header.Get("Authorization"), "Bearer ")
	}()
	select {
	case fresh := <-token:
		return fresh, nil
	case err := <-failure:
		return "", err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

type echoHeaders struct{}

func (echoHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{Header: r.Header, Body: http.NoBody}, nil
}

// tokenStore is told of refreshed tokens.
type tokenStore struct {
	// kubeconfig is nil where there is no file.
	kubeconfig rest.AuthProviderConfigPersister

	mu      sync.Mutex
	secrets []string
}

// Persist saves the tokens in the kubeconfig as kubectl does, because an issuer may accept a refresh token only once.
// It never returns an error: client-go would then discard the tokens, which are good for this run even if the file is
// read-only.
func (s *tokenStore) Persist(config map[string]string) error {
	s.rememberSecrets(config)
	if s.kubeconfig != nil {
		_ = s.kubeconfig.Persist(config)
	}
	return nil
}

func (s *tokenStore) rememberSecrets(config map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets = []string{config["id-token"], config["refresh-token"], config["client-secret"]}
}

// currentSecrets returns the current secrets, which an issuer's error may quote.
func (s *tokenStore) currentSecrets() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.secrets
}
