package cluster

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ErrNoAccess means that the connection itself is at fault: its settings, its credentials, or the way to the server.
var ErrNoAccess = errors.New("no access to the cluster")

// ErrUncertain marks a failed write that the server may have carried out all the same.
var ErrUncertain = errors.New("the outcome of the request is unknown")

// Refusal is an error that the server answered with. Its text may quote the values that were sent.
type Refusal struct {
	Code    int
	Reason  metav1.StatusReason
	Message string
	// Kind and Name say what the refusal is about, where the server tells. Kind is often a plural.
	Kind, Name string
	Causes     []metav1.StatusCause
	retryAfter time.Duration
	// foreign says that the answer was no Kubernetes Status.
	foreign bool
}

func (r *Refusal) Error() string { return r.Message }

// Refused returns the Refusal in err, or an empty one.
func Refused(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return &Refusal{}
}

// Code returns the HTTP status of a Refusal, and 0 for anything else.
func Code(err error) int { return Refused(err).Code }

// Mistyped reports whether server-side apply found a field that the schema lacks or types otherwise.
// The server calls that an internal error.
func (r *Refusal) Mistyped() bool {
	return r.Code == http.StatusInternalServerError &&
		(strings.Contains(r.Message, "failed to create typed") || strings.Contains(r.Message, "failed to convert new object") ||
			strings.Contains(r.Message, "failed to convert live object"))
}

// RetiredVersion returns the version that stands in the way of a server-side apply because
// the object's managedFields still name it and its CRD no longer does, or "".
func (r *Refusal) RetiredVersion() string {
	_, version, _ := strings.Cut(r.Message, "request to convert CR to an invalid group/version: ")
	return version
}

// WebhookDown reports whether an admission or conversion webhook did not answer.
func (r *Refusal) WebhookDown() bool {
	return strings.Contains(r.Message, "failed calling webhook") || strings.Contains(r.Message, "conversion webhook for")
}

// misdirected reports whether something other than the API server turned the request down, or pointed elsewhere.
// The API server itself answers an unknown path, and overload, in plain text.
func (r *Refusal) misdirected() bool {
	return r.foreign && (r.Code <= http.StatusBadRequest || r.Code == http.StatusForbidden || r.Code == http.StatusMethodNotAllowed)
}

func refusalOf(response *http.Response, body []byte) *Refusal {
	refusal := &Refusal{Message: "the server answered " + response.Status, foreign: true}
	var status metav1.Status
	if json.Unmarshal(body, &status) == nil && status.Kind == "Status" {
		refusal = refusalFrom(status)
		refusal.Message = cmp.Or(refusal.Message, "the server answered "+response.Status)
	}
	refusal.Code = response.StatusCode
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		refusal.retryAfter = time.Duration(seconds) * time.Second
	}
	return refusal
}

func refusalFrom(status metav1.Status) *Refusal {
	refusal := &Refusal{Code: int(status.Code), Reason: status.Reason, Message: status.Message}
	if details := status.Details; details != nil {
		refusal.Kind, refusal.Name, refusal.Causes = details.Kind, details.Name, details.Causes
	}
	return refusal
}

// networkError is a request that got no answer.
type networkError struct{ cause error }

func (e networkError) Error() string {
	if wrapped, ok := errors.AsType[*url.Error](e.cause); ok {
		return wrapped.Err.Error()
	}
	return e.cause.Error()
}

func (e networkError) Unwrap() error { return e.cause }

// lasting reports whether trying again cannot help.
func (e networkError) lasting() bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](e.cause)
	lookup, isLookup := errors.AsType[*net.DNSError](e.cause)
	return untrusted || e.certificateRejected() || isLookup && lookup.IsNotFound || errors.Is(e.cause, http.ErrSchemeMismatch) ||
		e.proxyRefused() || strings.Contains(e.Error(), "invalid header field value")
}

// proxyRefused goes by the text, which is all that net/http keeps of the answer to a CONNECT.
func (e networkError) proxyRefused() bool {
	return e.Error() == http.StatusText(http.StatusProxyAuthRequired) || e.Error() == http.StatusText(http.StatusForbidden)
}

func (e networkError) certificateRejected() bool {
	return strings.Contains(e.Error(), "remote error: tls:") && strings.Contains(e.Error(), "certificate")
}

// sent reports whether the request may have reached the server.
func (e networkError) sent() bool {
	operation, ok := errors.AsType[*net.OpError](e.cause)
	return !e.lasting() && (!ok || operation.Op != "dial" && operation.Op != "proxyconnect")
}

// explain words a fault of the connection, and names the argument to look at. Other errors pass.
func (c *Client) explain(err error) error {
	prefix := c.settings.Prefix
	if Code(err) == http.StatusUnauthorized {
		return problem.New("The cluster rejected the credentials",
			"%s does not accept the credentials from %s%s (401 Unauthorized). They are wrong or have expired: renew them.",
			c.host(), prefix, c.credentialArgument()).Because(fmt.Errorf("%w: %w", ErrNoAccess, err))
	}
	if Refused(err).misdirected() {
		return c.notKubernetes(err)
	}
	if failure, ok := errors.AsType[networkError](err); ok {
		return problem.New("Cannot reach the cluster", "No answer from %s: %v. %s", c.host(), failure, c.advise(failure)).Because(ErrNoAccess)
	}
	return err
}

func (c *Client) advise(failure networkError) string {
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

// notKubernetes reports an answer that no API server gives: a refusal, or with nil a body of another shape.
func (c *Client) notKubernetes(refusal error) error {
	answered, cause := "", ErrNoAccess
	if refusal != nil {
		answered = fmt.Sprintf(" (%v)", refusal)
	}
	// A stranger's 404 must not pass for the absence of an object.
	if Refused(refusal).misdirected() {
		cause = fmt.Errorf("%w: %w", ErrNoAccess, refusal)
	}
	return problem.New("The server is not Kubernetes", "%s does not answer as a Kubernetes API server%s. Check %s%s.",
		c.host(), answered, c.settings.Prefix, c.settings.hostArgument()).Because(cause)
}

func (c *Client) credentialArgument() string {
	s := c.settings
	name, _ := firstSet(argument{"token", s.Token != ""}, argument{"client_certificate", s.ClientCertificate != ""},
		argument{"username", s.Username != ""}, argument{"exec", s.Exec != nil}, argument{s.kubeconfigArgument(), true})
	return name
}
