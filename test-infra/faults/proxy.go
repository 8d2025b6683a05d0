// Package faults is a reverse proxy, on loopback, that lets a test break chosen
// requests on their way to the test cluster and count the ones that were made.
package faults

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// A Proxy forwards each request that no rule takes. It is safe for concurrent use.
type Proxy struct {
	// URL is plain HTTP and needs no credentials, so a provider block needs only `host`.
	URL string

	forward http.Handler

	mu       sync.Mutex
	rules    []*activeRule
	requests []Request
}

// A Request is one that the proxy saw, whether it was forwarded or not.
type Request struct {
	Method string
	// URI is the path with its query.
	URI string
}

// A Rule says which requests meet a fault. The earliest rule that takes a request wins.
type Rule struct {
	// Method is "" for any.
	Method string
	// Path is an unanchored regular expression for the path with its query, such as `/configmaps/web\?`.
	Path string
	// Except leaves out the requests that it matches, such as `dryRun`.
	Except string
	// After is how many matching requests pass first.
	After int
	// Times is how many requests meet the fault, or 0 for all.
	Times int
	Fault Fault
}

type activeRule struct {
	Rule
	path, except *regexp.Regexp
	matched      int
}

// Start starts a proxy that signs in with config, and stops it after the test.
func Start(t testing.TB, config *rest.Config) *Proxy {
	t.Helper()
	target, err := url.Parse(config.Host)
	require.NoError(t, err)
	transport, err := rest.TransportFor(config)
	require.NoError(t, err)
	p := &Proxy{forward: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Authorization")
			// Cut counts the bytes of the plain answer.
			r.Out.Header.Del("Accept-Encoding")
		},
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
	}}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(func() {
		// Close alone would wait for watches and hanging requests.
		server.Config.Close()
		server.Close()
	})
	p.URL = server.URL
	return p
}

// Add puts a rule in force.
func (p *Proxy) Add(rule Rule) {
	active := &activeRule{Rule: rule, path: regexp.MustCompile(rule.Path), except: regexp.MustCompile(rule.Except)}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, active)
}

// Clear removes the rules and forgets the requests.
func (p *Proxy) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules, p.requests = nil, nil
}

// Requests returns the requests since Start or Clear, in their order.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Count returns how many Requests match, with method and path as in a Rule.
func (p *Proxy) Count(method, path string) int {
	pattern := regexp.MustCompile(path)
	return len(slices.DeleteFunc(p.Requests(), func(r Request) bool { return !r.matches(method, pattern) }))
}

func (r Request) matches(method string, path *regexp.Regexp) bool {
	return (method == "" || method == r.Method) && path.MatchString(r.URI)
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if fault := p.record(Request{r.Method, r.URL.RequestURI()}); fault != nil {
		fault(w, r, p.forward)
		return
	}
	p.forward.ServeHTTP(w, r)
}

// record notes the request and returns the fault that it meets, if any.
func (p *Proxy) record(request Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for _, rule := range p.rules {
		if rule.takes(request) {
			return rule.Fault
		}
	}
	return nil
}

func (r *activeRule) takes(request Request) bool {
	if !request.matches(r.Method, r.path) || r.Except != "" && r.except.MatchString(request.URI) {
		return false
	}
	r.matched++
	return r.matched > r.After && (r.Times == 0 || r.matched <= r.After+r.Times)
}
