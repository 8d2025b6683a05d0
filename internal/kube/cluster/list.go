package cluster

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const pageSize = 500

// Selection narrows a list.
type Selection struct {
	// Namespace is "" for all namespaces.
	Namespace      string
	Labels, Fields string
	// Limit is 0 for no limit.
	Limit int
	// MetadataOnly lets the server leave out all but each object's metadata.
	MetadataOnly bool
}

// List returns the selected objects, all as of one moment.
func (c *Client) List(ctx context.Context, resource Resource, selection Selection) ([]map[string]any, error) {
	objects, err := collectObjects(c.listPages(ctx, resource, selection, pageSize))
	if apierror.Is(err, apierror.Expired) {
		// The continue token has expired, so list again without paging. client-go's pager does the same, because a
		// single request cannot expire.
		return collectObjects(c.listPages(ctx, resource, selection, math.MaxInt))
	}
	return objects, err
}

func collectObjects(stream iter.Seq2[map[string]any, error]) ([]map[string]any, error) {
	var objects []map[string]any
	for object, err := range stream {
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// ListRecent is List for an answer that many callers need at once. It reuses an answer that is younger than maxAge.
// The callers share the objects, and must not change them.
func (c *Client) ListRecent(ctx context.Context, resource Resource, selection Selection, maxAge time.Duration) ([]map[string]any, error) {
	answer, err := c.lists.getOrFetch(ctx, fmt.Sprint(resource.urlPath("", ""), selection), time.Now().Add(-maxAge), func() (listAnswer, error) {
		objects, err := c.List(ctx, resource, selection)
		if apierror.Code(err) == http.StatusForbidden {
			return listAnswer{forbidden: err}, nil
		}
		return listAnswer{objects: objects}, err
	})
	return answer.objects, cmp.Or(err, answer.forbidden)
}

// MetadataRecent reads an object's metadata, or reuses an answer that is younger than maxAge. It is nil if the object does not exist.
func (c *Client) MetadataRecent(ctx context.Context, resource Resource, ref Ref, maxAge time.Duration) (map[string]any, error) {
	answer, err := c.lists.getOrFetch(ctx, resource.urlPath(ref.Namespace, ref.Name), time.Now().Add(-maxAge), func() (listAnswer, error) {
		live, err := c.Handle(resource, ref).Metadata().Get(ctx)
		if apierror.Code(err) == http.StatusForbidden {
			return listAnswer{forbidden: err}, nil
		}
		if live == nil {
			return listAnswer{}, err
		}
		live["apiVersion"], live["kind"] = resource.APIVersion, resource.Kind
		return listAnswer{objects: []map[string]any{live}}, nil
	})
	if len(answer.objects) == 0 {
		return nil, cmp.Or(err, answer.forbidden)
	}
	return answer.objects[0], nil
}

// listAnswer is a list, or the error that RBAC forbids the list. The cache keeps that error, because asking again would
// not change it.
type listAnswer struct {
	objects   []map[string]any
	forbidden error
}

// Stream yields each selected object once, and asks for a page only when the one before is used up. An error comes last.
func (c *Client) Stream(ctx context.Context, resource Resource, selection Selection) iter.Seq2[map[string]any, error] {
	return func(yield func(map[string]any, error) bool) {
		sent := map[Ref]bool{}
		for _, size := range []int{pageSize, math.MaxInt} {
			expired := false
			for object, err := range c.listPages(ctx, resource, selection, size) {
				expired = apierror.Is(err, apierror.Expired) && size == pageSize
				if expired || sent[RefOf(object)] {
					continue
				}
				sent[RefOf(object)] = true
				if !yield(object, err) {
					return
				}
			}
			if !expired {
				return
			}
		}
	}
}

func (c *Client) listPages(ctx context.Context, resource Resource, selection Selection, size int) iter.Seq2[map[string]any, error] {
	return func(yield func(map[string]any, error) bool) {
		query := url.Values{"labelSelector": {selection.Labels}, "fieldSelector": {selection.Fields}}
		for count := 0; ; {
			if selection.Limit > 0 {
				size = min(size, selection.Limit-count)
			}
			if size < math.MaxInt {
				query.Set("limit", strconv.Itoa(size))
			}
			page, err := c.requestObject(ctx, request{
				method: http.MethodGet, path: resource.urlPath(selection.Namespace, ""), query: query, metadataList: selection.MetadataOnly,
			})
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range payload.List(page, "items") {
				object, isObject := item.(map[string]any)
				if !isObject {
					continue
				}
				// Fill in apiVersion and kind, which the server omits from the list items of built-in kinds.
				object["apiVersion"], object["kind"] = resource.APIVersion, resource.Kind
				count++
				if !yield(object, nil) || count == selection.Limit {
					return
				}
			}
			query.Set("continue", payload.Meta(page, "continue"))
			if query.Get("continue") == "" {
				return
			}
		}
	}
}
