package cluster

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/refusal"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// watchSpan is how long one watch lasts. The server checks rights only when a
// watch begins, so this also bounds how long a lost right goes unnoticed.
const watchSpan = 1800 * time.Millisecond

// Follow calls see with the object, or nil while it does not exist: now, at each change, and at least
// every two seconds. It ends when see is done or fails, a read fails for good, or ctx ends.
// It watches where it may, and polls otherwise. Last, if not nil, is the object as a write has just left it, and saves the first read.
func (h Handle) Follow(ctx context.Context, last map[string]any, see func(object map[string]any) (done bool, err error)) (err error) {
	var (
		backoff Backoff
		done    bool
	)
	note := func(object map[string]any) bool {
		last = object
		done, err = see(object)
		return done || err != nil
	}
	for mayWatch, current := true, true; ; {
		if !current || last == nil {
			if last, err = h.Get(ctx); err != nil {
				return err
			}
		}
		if note(last) {
			return err
		}
		if current = false; mayWatch {
			var refused error
			if current, refused = h.watch(ctx, last, note); done || err != nil {
				return err
			}
			mayWatch = refusal.Code(refused) != http.StatusForbidden && refusal.Code(refused) != http.StatusMethodNotAllowed
		}
		if !current && !backoff.Wait(ctx, math.MaxInt64) {
			return context.Cause(ctx)
		}
	}
}

// watch passes the changes after last to note until that returns true. It reports
// whether the watch lasted its whole span, and else why it could not begin.
func (h Handle) watch(ctx context.Context, last map[string]any, note func(map[string]any) bool) (lasted bool, refused error) {
	query := url.Values{
		"watch":           {"true"},
		"fieldSelector":   {fields.OneTermEqualSelector("metadata.name", h.Ref.Name).String()},
		"resourceVersion": {payload.Meta(last, "resourceVersion")},
	}
	began := time.Now()
	r := request{method: http.MethodGet, path: h.Resource.path(h.Ref.Namespace, ""), query: query, metadataOnly: h.metadataOnly}
	stream, err := h.Client.open(ctx, r, watchSpan)
	if err != nil {
		return false, err
	}
	defer stream.Close()
	for events := jsontext.NewDecoder(stream, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); ; {
		text, err := events.ReadValue()
		if err != nil {
			return ctx.Err() == nil && time.Since(began) >= watchSpan, nil
		}
		// What does not parse is no object, and a plain read takes over.
		tree, _ := payload.Parse(text)
		event, _ := tree.(map[string]any)
		object, ok := event["object"].(map[string]any)
		if event["type"] == "DELETED" {
			object = nil
		}
		if !ok || event["type"] == "ERROR" || note(object) {
			return false, nil
		}
	}
}
