package cluster

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Client talks to one API server as one user. It has no rate limit of its own,
// and is safe for concurrent use.
type Client struct {
	// Namespace is the default for objects that have no namespace.
	Namespace string

	settings Settings
	base     string
	http     *http.Client
	// renewer is nil for credentials that never change.
	renewer *credentialRenewer
	// These limits are fields so that tests can shorten them.
	patience, attemptTimeout, readTimeout time.Duration
	// down is set while the server is known not to respond, so that each request does not go through all its retries.
	down atomic.Bool

	dial   firstDial
	paceMu sync.Mutex
	pace   concurrencyLimit

	resources cache[[]Resource]
	documents cache[*openapi.Document]
	lists     cache[listAnswer]
	identity  cache[Identity]
	watches   sharedWatches
}

// Connect returns a client for the settings. It dials nothing yet.
func Connect(settings Settings, userAgent string) (*Client, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	config, namespace, err := settings.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := newClient(settings, config, namespace, userAgent)
	if err != nil {
		return nil, settings.invalidArgumentError(settings.kubeconfigArgument(), "cannot be used: %v.", err)
	}
	return client, nil
}

// connectInCluster uses the service account of the pod that the provider runs in.
func connectInCluster(userAgent string) (*Client, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, err
	}
	// Ignore the error. Without the file, the namespace is "default".
	namespace, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	return newClient(Settings{}, config, cmp.Or(strings.TrimSpace(string(namespace)), "default"), userAgent)
}

func newClient(settings Settings, config *rest.Config, namespace, userAgent string) (*Client, error) {
	c := &Client{
		Namespace: namespace, settings: settings, base: strings.TrimRight(config.Host, "/"),
		patience: Patience, attemptTimeout: attemptTimeout, readTimeout: readTimeout,
	}
	config.UserAgent = userAgent
	static := rest.CopyConfig(config)
	static.ExecProvider, static.AuthProvider = nil, nil
	options, err := static.TransportConfig()
	if err != nil {
		return nil, err
	}
	c.renewer, err = newRenewer(settings, config, *options)
	if err != nil {
		return nil, err
	}
	c.http, err = newHTTPClient(*options)
	return c, err
}

func newHTTPClient(options transport.Config) (*http.Client, error) {
	roundTripper, err := transport.New(&options)
	if err != nil {
		return nil, err
	}
	// Do not follow redirects, which would send the credentials to an address that the user did not configure.
	refuse := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: roundTripper, CheckRedirect: refuse}, nil
}

// redactedHost returns the server's address for messages.
func (c *Client) redactedHost() string {
	parsed, err := url.Parse(c.base)
	if err != nil {
		return "the configured address"
	}
	return parsed.Redacted()
}

// Host returns the API server's URL. Two clients with the same host talk to the same cluster, but one cluster may have
// several hosts.
func (c *Client) Host() string { return c.base }
