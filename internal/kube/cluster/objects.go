package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Handle addresses one object, which need not exist, through one client.
type Handle struct {
	Client   *Client
	Resource Resource
	// Ref has a namespace exactly if the kind is namespaced.
	Ref Ref

	metadataOnly bool
}

// Metadata returns a handle whose answers may hold an object's metadata alone, which spares both ends the work on the rest.
func (h Handle) Metadata() Handle {
	h.metadataOnly = true
	return h
}

// Open discovers the object's resource and returns a handle. An empty namespace defaults to the client's. The namespace
// of a cluster-scoped kind is ignored.
func (c *Client) Open(ctx context.Context, ref Ref) (Handle, error) {
	resource, err := c.Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return Handle{}, err
	}
	return c.Handle(resource, ref), nil
}

// Handle is Open for a resource that is already known.
func (c *Client) Handle(resource Resource, ref Ref) Handle {
	ref.APIVersion, ref.Kind = resource.APIVersion, resource.Kind
	switch {
	case !resource.Namespaced:
		ref.Namespace = ""
	case ref.Namespace == "":
		ref.Namespace = c.Namespace
	}
	return Handle{Client: c, Resource: resource, Ref: ref}
}

func (h Handle) urlPath() string { return h.Resource.urlPath(h.Ref.Namespace, h.Ref.Name) }

// checkName refuses a name whose path would lead to the whole collection or to a subresource.
func (h Handle) checkName() error {
	if h.Ref.Name == "" {
		return problem.New("Invalid name", "The %s has no name.", h.Ref.Kind)
	}
	for _, name := range []string{h.Ref.Namespace, h.Ref.Name} {
		if faults := rest.IsValidPathSegmentName(name); len(faults) > 0 {
			return problem.New("Invalid name", "%s: the name %q %s.", h.Ref, name, faults[0])
		}
	}
	return nil
}

// Get returns the object, or nil if the server says that it does not exist.
// If the server no longer serves the kind at this address, the error is ErrNoKind.
func (h Handle) Get(ctx context.Context) (map[string]any, error) {
	if err := h.checkName(); err != nil {
		return nil, err
	}
	object, err := h.Client.requestObject(ctx, request{method: http.MethodGet, path: h.urlPath(), metadataOnly: h.metadataOnly})
	refused := apierror.Of(err)
	switch {
	case refused.Code != http.StatusNotFound:
		return object, err
	case refused.Status == metav1.StatusReasonNotFound && refused.Name != "":
		return nil, nil
	default:
		return nil, problem.New("The cluster has no such kind", "The cluster answers 404 for all of the kind %s in %s (%v).",
			h.Ref.Kind, h.Ref.APIVersion, err).Because(ErrNoKind)
	}
}

// Write says how a change is made.
type Write struct {
	Manager string
	// Force takes fields from other managers.
	Force  bool
	DryRun bool
}

func (w Write) queryParameters() url.Values {
	query := url.Values{"fieldManager": {w.Manager}}
	if w.Force {
		query.Set("force", "true")
	}
	if w.DryRun {
		query.Set("dryRun", metav1.DryRunAll)
	}
	return query
}

// Apply sends body by server-side apply and returns the resulting object.
func (h Handle) Apply(ctx context.Context, body map[string]any, how Write) (map[string]any, error) {
	query := how.queryParameters()
	// Turn off field validation, which saves the server a second parse in search of duplicate keys. Server-side apply
	// rejects unknown fields anyway.
	query.Set("fieldValidation", metav1.FieldValidationIgnore)
	return h.sendWrite(ctx, request{method: http.MethodPatch, path: h.urlPath(), query: query, contentType: "application/apply-patch+yaml"}, body)
}

// MergePatch sends a JSON merge patch and returns the resulting object.
func (h Handle) MergePatch(ctx context.Context, patch map[string]any, how Write) (map[string]any, error) {
	return h.sendWrite(ctx, request{method: http.MethodPatch, path: h.urlPath(), query: how.queryParameters(), contentType: "application/merge-patch+json"}, patch)
}

// PostNew creates an object and returns it. Unlike an apply it needs only the create verb, and it fails if the object
// exists.
func (h Handle) PostNew(ctx context.Context, body map[string]any, how Write) (map[string]any, error) {
	return h.sendWrite(ctx, request{method: http.MethodPost, path: h.Resource.urlPath(h.Ref.Namespace, ""), query: how.queryParameters()}, body)
}

// Put replaces the object, provided that it still has body's resourceVersion, and returns it.
func (h Handle) Put(ctx context.Context, body map[string]any, how Write) (map[string]any, error) {
	return h.sendWrite(ctx, request{method: http.MethodPut, path: h.urlPath(), query: how.queryParameters()}, body)
}

// TryCreate asks whether the server would create body. An object that is valid but exists is refused as AlreadyExists.
func (h Handle) TryCreate(ctx context.Context, body map[string]any, manager string) (map[string]any, error) {
	query := Write{Manager: manager, DryRun: true}.queryParameters()
	// Turn off field validation. We report unknown fields from the schema, with a better message.
	query.Set("fieldValidation", metav1.FieldValidationIgnore)
	return h.sendWrite(ctx, request{method: http.MethodPost, path: h.Resource.urlPath(h.Ref.Namespace, ""), query: query}, body)
}

// Precondition is what an object must have for a delete to go ahead. An empty field demands nothing.
type Precondition struct {
	UID             string `json:"uid,omitempty"`
	ResourceVersion string `json:"resourceVersion,omitempty"`
}

// Delete begins to delete the object, and returns it unless it is surely gone.
func (h Handle) Delete(ctx context.Context, only Precondition, propagation metav1.DeletionPropagation) (map[string]any, error) {
	options := map[string]any{"kind": "DeleteOptions", "apiVersion": "v1", "propagationPolicy": string(propagation), "preconditions": only}
	answer, err := h.sendWrite(ctx, request{method: http.MethodDelete, path: h.urlPath()}, options)
	// Some built-in kinds respond with the object even though it is already deleted. An object that still exists has a
	// deletionTimestamp.
	wasRemoved := h.Ref.GroupKind().BuiltIn() && payload.Meta(answer, "deletionTimestamp") == ""
	if wasRemoved || answer["kind"] == "Status" {
		return nil, err
	}
	return answer, err
}

func (h Handle) sendWrite(ctx context.Context, r request, body map[string]any) (_ map[string]any, err error) {
	// Skip the name check for a POST. Its URL is the collection's, and the server validates the name.
	if err := h.checkName(); err != nil && r.method != http.MethodPost {
		return nil, err
	}
	r.body, err = marshalYAMLSafeJSON(body)
	if err != nil {
		return nil, err
	}
	r.metadataOnly = h.metadataOnly
	return h.Client.requestObject(ctx, r)
}

// marshalYAMLSafeJSON writes JSON that also reads as the same YAML, which is how the server parses an apply.
// YAML refuses or folds some characters that JSON leaves bare.
func marshalYAMLSafeJSON(body map[string]any) ([]byte, error) {
	text, err := json.Marshal(body)
	unsafe := func(r rune) bool { return r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff }
	if err != nil || !bytes.ContainsFunc(text, unsafe) {
		return text, err
	}
	var escaped bytes.Buffer
	for _, r := range string(text) {
		if unsafe(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.Bytes(), nil
}

// requestObject makes a request with retries, and parses the response as a Kubernetes object.
func (c *Client) requestObject(ctx context.Context, r request) (map[string]any, error) {
	body, err := c.doWithRetries(ctx, r)
	if err != nil {
		return nil, err
	}
	tree, err := payload.Parse(body)
	if err != nil || payload.Text(tree, "kind") == "" {
		return nil, c.unexpectedBodyError(r, body)
	}
	return payload.Object(tree), nil
}
