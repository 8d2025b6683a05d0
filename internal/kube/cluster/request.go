package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// The limits of one attempt are a little over the times that the server allows itself.
const (
	attemptTimeout = 35 * time.Second
	readTimeout    = 65 * time.Second
)

type request struct {
	method string
	path   string
	query  url.Values
	// contentType is JSON's if empty.
	contentType  string
	body         []byte
	metadataOnly bool
	metadataList bool
	// readHeader, if set, sees the header of each answer.
	readHeader func(http.Header)
}

const (
	plainJSON = "application/json"
	// metadataJSON falls back to the whole object, for a server that cannot leave the rest out.
	metadataJSON     = plainJSON + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1," + plainJSON
	metadataListJSON = plainJSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + plainJSON
)

func (r request) isDryRun() bool { return r.query.Has("dryRun") }

func (r request) isWrite() bool { return r.method != http.MethodGet && !r.isDryRun() }

// doWithRetries makes a request, retries transient errors, and returns the response's body.
func (c *Client) doWithRetries(ctx context.Context, r request) (body []byte, err error) {
	limit := c.attemptTimeout
	if r.method == http.MethodGet {
		limit = c.readTimeout
	}
	err = c.retryTransientErrors(ctx, r, func() error {
		began := time.Now()
		body, err = c.doOnce(ctx, r, limit)
		if time.Since(began) >= limit {
			// Use the shorter limit from now on. The server would have responded by now, if only with a timeout, so the
			// connection has stalled.
			limit = c.attemptTimeout
		}
		return err
	})
	return body, err
}

func (c *Client) doOnce(ctx context.Context, r request, limit time.Duration) ([]byte, error) {
	stream, err := c.openStream(ctx, r, limit)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return io.ReadAll(stream)
}

// openStream sends a request and returns the body of a successful answer, which must be read within limit.
func (c *Client) openStream(ctx context.Context, r request, limit time.Duration) (io.ReadCloser, error) {
	if c.renewer == nil {
		return c.sendWithCredential(ctx, r, &credential{}, limit)
	}
	credential, err := c.renewer.getCredential(ctx, nil)
	if err != nil {
		return nil, err
	}
	stream, err := c.sendWithCredential(ctx, r, credential, limit)
	if apierror.Code(err) != http.StatusUnauthorized {
		return stream, err
	}
	credential, err = c.renewer.getCredential(ctx, credential)
	if err != nil {
		return nil, err
	}
	return c.sendWithCredential(ctx, r, credential, limit)
}

// sendWithCredential makes one HTTP request, and passes the server's warnings on to the user. A status of 300 or above
// is returned as an *apierror.Error.
func (c *Client) sendWithCredential(ctx context.Context, r request, credential *credential, limit time.Duration) (io.ReadCloser, error) {
	limited, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the request was not answered within %s", limit))
	outgoing, err := c.newRequest(limited, r, credential)
	if err != nil {
		cancel()
		return nil, err
	}
	began := time.Now()
	response, err := c.dial.sendRequest(cmp.Or(credential.http, c.http), outgoing) //nolint:bodyclose // The answer closes it.
	if err != nil {
		cancel()
		return nil, newNetworkError(limited, err)
	}
	c.noteAnswer(response.StatusCode, time.Since(began))
	stream := responseBody{response.Body, cancel}
	tflog.Debug(ctx, "Kubernetes request", map[string]any{"method": r.method, "path": r.path, "dry_run": r.isDryRun(), "status": response.StatusCode})
	passOnWarnings(ctx, response)
	if r.readHeader != nil {
		r.readHeader(response.Header)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return stream, nil
	}
	defer stream.Close()
	return nil, readRefusal(r, response, stream)
}

func readRefusal(r request, response *http.Response, stream io.Reader) error {
	// Discard the body of a 401 or a redirect in response to a write. explainConnectionError quotes such a body, and
	// cannot redact the hidden values that it may echo.
	isConnectionFault := response.StatusCode == http.StatusUnauthorized || response.StatusCode < http.StatusBadRequest
	if isConnectionFault && r.body != nil {
		return apierror.FromResponse(response, nil)
	}
	// Ignore a read error, because the status code is enough.
	body, _ := io.ReadAll(stream)
	return apierror.FromResponse(response, body)
}

// newNetworkError wraps the error of a request that got no response. For a timeout it uses the context's cause, which
// HTTP/2 leaves out of its error.
func newNetworkError(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return networkError{err}
}

func (c *Client) newRequest(ctx context.Context, r request, credential *credential) (*http.Request, error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	outgoing.URL.RawQuery = r.query.Encode()
	outgoing.Header.Set("Accept", plainJSON)
	if r.metadataOnly {
		outgoing.Header.Set("Accept", metadataJSON)
	}
	if r.metadataList {
		outgoing.Header.Set("Accept", metadataListJSON)
	}
	if r.body != nil {
		outgoing.Header.Set("Content-Type", cmp.Or(r.contentType, plainJSON))
	}
	if credential.token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+credential.token)
	}
	return outgoing, nil
}

func passOnWarnings(ctx context.Context, response *http.Response) {
	// Malformed headers are left out.
	warnings, _ := utilnet.ParseWarningHeaders(response.Header.Values("Warning"))
	for _, warning := range warnings {
		problem.Warn(ctx, problem.New("The API server warns", "%s", warning.Text))
	}
}

// responseBody is a response body whose read errors are network errors.
type responseBody struct {
	body   io.ReadCloser
	cancel context.CancelFunc
}

func (a responseBody) Read(buffer []byte) (int, error) {
	n, err := a.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = networkError{err}
	}
	return n, err
}

func (a responseBody) Close() error {
	defer a.cancel()
	return a.body.Close()
}
