package cluster

import (
	"bytes"
	"context"
	"net/http"
	"path"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Schema returns a kind's schema. It is nil if the server publishes none, or not to this user.
// The document of each group and version is fetched once.
func (c *Client) Schema(ctx context.Context, resource Resource) (*openapi.Schema, error) {
	return c.schemaFetchedSince(ctx, resource, time.Time{})
}

// FreshSchema is Schema for a kind whose definition may have just changed.
func (c *Client) FreshSchema(ctx context.Context, resource Resource) (*openapi.Schema, error) {
	return c.schemaFetchedSince(ctx, resource, time.Now().Add(-recently))
}

// PrefetchSchemas starts to fetch the schemas of an API version, for a later call of Schema. Do not call it for a
// version whose CRD this run may still create, because the missing schemas would be cached.
func (c *Client) PrefetchSchemas(ctx context.Context, apiVersion string) {
	c.documents.startFetch(ctx, apiVersion, func() (*openapi.Document, error) { return c.fetchDocument(ctx, apiVersion) })
}

func (c *Client) schemaFetchedSince(ctx context.Context, resource Resource, since time.Time) (*openapi.Schema, error) {
	document, err := c.documents.getOrFetch(ctx, resource.APIVersion, since, func() (*openapi.Document, error) {
		return c.fetchDocument(ctx, resource.APIVersion)
	})
	if err != nil {
		return nil, err
	}
	return document.Kind(kinds.Named(resource.APIVersion, resource.Kind).Group, path.Base(resource.APIVersion), resource.Kind)
}

func (c *Client) fetchDocument(ctx context.Context, apiVersion string) (*openapi.Document, error) {
	body, err := c.doWithRetries(ctx, request{method: http.MethodGet, path: "/openapi/v3" + versionPath(apiVersion)})
	if isWithheld(body, err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return openapi.Parse(body)
}

// isWithheld reports whether a response means that this user cannot get the OpenAPI document. A transient error does
// not count, because the shape of an object in the state depends on whether there is a schema.
func isWithheld(body []byte, err error) bool {
	if err != nil {
		return apierror.Code(err) == http.StatusForbidden || apierror.Is(err, apierror.NotFound, apierror.Intercepted)
	}
	// Treat a body that is not JSON as no document. Some gateways serve their own web page at every path that they do
	// not forward.
	return !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{"))
}
