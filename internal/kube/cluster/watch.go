package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Each watch has a short timeout. The server checks RBAC again only for a new watch, and a gateway that buffers
// responses passes the events on only when the watch ends.
const (
	// firstWatchTimeout is short because most waits are.
	firstWatchTimeout = 3 * time.Second
	watchTimeout      = 25 * time.Second
	// watchLeeway is how long past its timeout a watch may stay open before it counts as hung.
	watchLeeway = 3 * time.Second
)

var errWatchBroke = errors.New("the watch ended early")

// watcher lists and watches the objects of one kind in one namespace, and keeps its place from one watch to the next.
type watcher struct {
	client    *Client
	resource  Resource
	namespace string
	// name, if set, narrows it to one object.
	name         string
	metadataOnly bool

	// resourceVersion is where the next watch begins. It is "" if unknown or expired.
	resourceVersion string
	// timeout is that of the next watch.
	timeout time.Duration
	// watchIsForbidden says that RBAC forbids the watch verb.
	watchIsForbidden bool
	// pollingSince is zero while watches work.
	pollingSince time.Time
}

func (w *watcher) newListRequest(query url.Values) request {
	if w.name != "" {
		query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", w.name).String())
	}
	return request{method: http.MethodGet, path: w.resource.urlPath(w.namespace, ""), query: query}
}

// matchesName reports whether the object is the watched one. An aggregated API may ignore the field selector.
func (w *watcher) matchesName(object map[string]any) bool {
	return w.name == "" || payload.Meta(object, "name") == w.name
}

// listObjects returns the objects, and makes the next watch begin after them.
func (w *watcher) listObjects(ctx context.Context) ([]map[string]any, error) {
	list, err := w.client.requestObject(ctx, w.newListRequest(url.Values{}))
	if err != nil {
		return nil, err
	}
	w.resourceVersion = payload.Meta(list, "resourceVersion")
	var objects []map[string]any
	for _, item := range payload.List(list, "items") {
		if object := payload.Object(item); object != nil && w.matchesName(object) {
			object["apiVersion"], object["kind"] = w.resource.APIVersion, w.resource.Kind
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// watchOnce makes one request, and passes each change to receive until that returns true.
// Without an error no change was missed, and the next watch can go on from here.
func (w *watcher) watchOnce(ctx context.Context, receive func(object map[string]any, deleted bool) (stop bool)) error {
	timeout := max(w.timeout, firstWatchTimeout)
	r := w.newListRequest(url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"},
		"resourceVersion": {w.resourceVersion}, "timeoutSeconds": {strconv.Itoa(int(timeout.Seconds()))},
	})
	r.metadataOnly, w.timeout = w.metadataOnly, watchTimeout
	began := time.Now()
	stream, err := w.client.openStream(ctx, r, timeout+watchLeeway)
	if err == nil {
		defer stream.Close()
		err = w.decodeEvents(stream, receive)
	}
	// Count the end of a watch as normal only if the watch lasted a while. A watch that ends at once returns an error,
	// so that the caller pauses before it opens the next watch.
	if time.Since(began) > timeout/2 {
		w.pollingSince = time.Time{}
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
	switch apierror.Code(err) {
	case http.StatusGone:
		w.resourceVersion = ""
	case http.StatusForbidden, http.StatusMethodNotAllowed:
		w.watchIsForbidden = true
	}
	return err
}

// decodeEvents passes the events of a watch to receive, until receive returns true or the stream ends. It keeps
// resourceVersion up to date.
func (w *watcher) decodeEvents(stream io.Reader, receive func(object map[string]any, deleted bool) bool) error {
	events := jsontext.NewDecoder(stream, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		text, err := events.ReadValue()
		if err != nil {
			return err
		}
		// Ignore the error. An event that does not parse has no object, which is handled below.
		event, _ := payload.Parse(text)
		object := payload.Object(event, "object")
		happened := watch.EventType(payload.Text(event, "type"))
		switch {
		case object == nil:
			return errWatchBroke
		case happened == watch.Error:
			code, _ := strconv.Atoi(fmt.Sprint(object["code"]))
			return &apierror.Error{Code: code, Message: payload.Text(object, "message")}
		}
		w.resourceVersion = payload.Meta(object, "resourceVersion")
		if happened != watch.Bookmark && w.matchesName(object) && receive(object, happened == watch.Deleted) {
			return nil
		}
	}
}

// sleepBeforePoll sleeps between the reads that replace a failed watch. The longer the polling has lasted, the longer
// it sleeps. It reports false if ctx has ended.
func (w *watcher) sleepBeforePoll(ctx context.Context, shortest time.Duration) bool {
	const longest = 3 * time.Second
	if w.pollingSince.IsZero() {
		w.pollingSince = time.Now()
	}
	select {
	case <-time.After(max(shortest, min(time.Since(w.pollingSince)/4, longest))):
		return true
	case <-ctx.Done():
		return false
	}
}

// Denied reports whether a read was refused in a way that asking again soon will not change.
func Denied(err error) bool {
	code := apierror.Code(err)
	return code >= http.StatusBadRequest && code < http.StatusInternalServerError &&
		code != http.StatusTooManyRequests && code != http.StatusRequestTimeout
}
