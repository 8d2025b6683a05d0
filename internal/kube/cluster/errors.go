package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ErrNoAccess means that the connection has failed: its settings, its credentials, or the network path to the server.
var ErrNoAccess = errors.New("no access to the cluster")

// ErrUncertain marks a failed write that the server may have applied anyway.
var ErrUncertain = errors.New("the outcome of the request is unknown")

// networkError is a request that got no answer.
type networkError struct{ cause error }

func (e networkError) Error() string {
	if wrapped, ok := errors.AsType[*url.Error](e.cause); ok {
		return wrapped.Err.Error()
	}
	return e.cause.Error()
}

func (e networkError) Unwrap() error { return e.cause }

// isPermanent reports whether a retry cannot help, as with an untrusted certificate or an unknown host.
func (e networkError) isPermanent() bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](e.cause)
	lookup, isLookup := errors.AsType[*net.DNSError](e.cause)
	isUnknownHost := isLookup && lookup.IsNotFound
	return untrusted || e.certificateRejected() || isUnknownHost || errors.Is(e.cause, http.ErrSchemeMismatch) ||
		e.proxyRefused() || strings.Contains(e.Error(), "invalid header field value")
}

// proxyRefused reports whether a proxy rejected the CONNECT request. It compares the error's text, because net/http
// keeps nothing else of the proxy's response.
func (e networkError) proxyRefused() bool {
	return e.Error() == http.StatusText(http.StatusProxyAuthRequired) || e.Error() == http.StatusText(http.StatusForbidden)
}

func (e networkError) certificateRejected() bool {
	return strings.Contains(e.Error(), "remote error: tls:") && strings.Contains(e.Error(), "certificate")
}

// mayHaveReachedServer reports whether the request may have reached the server.
func (e networkError) mayHaveReachedServer() bool {
	operation, ok := errors.AsType[*net.OpError](e.cause)
	if ok && slices.Contains([]string{"dial", "proxyconnect"}, operation.Op) {
		return false
	}
	return !e.isPermanent()
}

// explainConnectionError turns a connection error into a problem that names the argument to check. It returns other
// errors unchanged.
func (c *Client) explainConnectionError(err error) error {
	switch refused := apierror.Of(err); {
	case refused.Code == http.StatusUnauthorized:
		return c.unauthorizedError(refused)
	case refused.Code != 0 && refused.Code < http.StatusBadRequest:
		return c.interceptedError(refused)
	}
	if failure, ok := errors.AsType[networkError](err); ok {
		return problem.New("Cannot reach the cluster", "No answer from %s: %v. %s", c.redactedHost(), failure, c.adviceFor(failure)).Because(ErrNoAccess)
	}
	return err
}

func (c *Client) adviceFor(failure networkError) string {
	prefix := c.settings.Prefix
	_, misnamed := errors.AsType[x509.HostnameError](failure)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](failure)
	switch {
	case misnamed:
		return fmt.Sprintf("Set %stls_server_name to a name in the server's certificate.", prefix)
	case untrusted:
		return fmt.Sprintf("Set %scluster_ca_certificate, or the kubeconfig's certificate authority, to this cluster's CA.", prefix)
	case failure.certificateRejected():
		return fmt.Sprintf("Check %s%s.", prefix, c.credentialArgument())
	}
	advice := fmt.Sprintf("Check %s%s, and that the cluster is running and can be reached from here.", prefix, c.settings.hostArgument())
	if c.settings.ProxyURL != "" {
		advice += fmt.Sprintf(" The request went by %sproxy_url.", prefix)
	}
	return advice
}

func (c *Client) unauthorizedError(refused *apierror.Error) error {
	said := "401 Unauthorized"
	// Quote the message if there is more than "Unauthorized". The API server never gives a reason, but a gateway may.
	if refused.Message != http.StatusText(http.StatusUnauthorized) {
		said = refused.Message
	}
	return problem.New("The cluster rejected the credentials",
		"%s does not accept the credentials from %s%s (%s). They are wrong or have expired: renew them.",
		c.redactedHost(), c.settings.Prefix, c.credentialArgument(), said).Because(fmt.Errorf("%w: %w", ErrNoAccess, refused))
}

// interceptedError reports a rejection by something other than the API server, so that we cannot tell whether there is
// a cluster at the address.
func (c *Client) interceptedError(refused error) error {
	return problem.New("The request did not reach Kubernetes",
		"%s does not answer as a Kubernetes API server (%v). Check %s%s, and the rules of any gateway in front of the cluster.",
		c.redactedHost(), refused, c.settings.Prefix, c.settings.hostArgument()).Because(fmt.Errorf("%w: %w", ErrNoAccess, refused))
}

// notKubernetesError reports a response that no API server would give. The response is quoted but not wrapped, because
// callers must not take another server's 404 for a missing object.
func (c *Client) notKubernetesError(answer error) error {
	quote := ""
	if answer != nil {
		quote = fmt.Sprintf(" (%v)", answer)
	}
	return problem.New("The answer is not from Kubernetes", "%s does not answer as a Kubernetes API server%s. Check %s%s.",
		c.redactedHost(), quote, c.settings.Prefix, c.settings.hostArgument()).Because(ErrNoAccess)
}

// unexpectedBodyError reports a successful response whose body is not what was asked for, such as a gateway's login
// page.
func (c *Client) unexpectedBodyError(r request, body []byte) error {
	// Quote the page only for a request without a body, because the response to a write may echo hidden values.
	if page := apierror.QuotePage(body); page != "" && r.body == nil {
		return c.notKubernetesError(fmt.Errorf("it sent a web page: %s", page))
	}
	return c.notKubernetesError(nil)
}

func (c *Client) credentialArgument() string {
	s := c.settings
	name, _ := firstSet(argument{"token", s.Token != ""}, argument{"client_certificate", s.ClientCertificate != ""},
		argument{"username", s.Username != ""}, argument{"exec", s.Exec != nil}, argument{s.kubeconfigArgument(), true})
	return name
}
