package cluster

import (
	"context"
	"net/http"
)

// PostTo sends body to a subresource of the object, such as a ServiceAccount's token, and returns the answer.
func (h Handle) PostTo(ctx context.Context, subresource string, body map[string]any, how Write) (map[string]any, error) {
	if err := h.checkName(); err != nil {
		return nil, err
	}
	return h.sendWrite(ctx, request{method: http.MethodPost, path: h.urlPath() + "/" + subresource, query: how.queryParameters()}, body)
}

// PutTo replaces a subresource of the object, such as a certificate request's approval, and returns the answer.
func (h Handle) PutTo(ctx context.Context, subresource string, body map[string]any, how Write) (map[string]any, error) {
	return h.sendWrite(ctx, request{method: http.MethodPut, path: h.urlPath() + "/" + subresource, query: how.queryParameters()}, body)
}
