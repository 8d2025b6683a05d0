package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ErrNoKind means that the server does not serve a kind in the version asked for.
var ErrNoKind = errors.New("the cluster has no such kind")

// recently is the maximum age of a cached response when the caller suspects that the response has changed.
const recently = 200 * time.Millisecond

// Resource finds how the server serves a kind, or returns ErrNoKind.
// It asks about that group and version alone, so a broken API group harms no other.
func (c *Client) Resource(ctx context.Context, apiVersion, kind string) (Resource, error) {
	resource, err := c.findResource(ctx, apiVersion, kind, time.Time{})
	if errors.Is(err, ErrNoKind) {
		return c.findResource(ctx, apiVersion, kind, time.Now().Add(-recently))
	}
	return resource, err
}

// PrefetchResources begins the discovery of an API version, for a call of Resource that will follow.
func (c *Client) PrefetchResources(ctx context.Context, apiVersion string) {
	c.resources.startFetch(ctx, apiVersion, func() ([]Resource, error) { return c.discoverResources(ctx, apiVersion) })
}

// findResource looks for a kind in discovery data that was fetched no earlier than since.
func (c *Client) findResource(ctx context.Context, apiVersion, kind string, since time.Time) (Resource, error) {
	served, err := c.servedResources(ctx, apiVersion, since)
	if err != nil {
		return Resource{}, err
	}
	var names []string
	for _, resource := range served {
		if resource.Kind == kind {
			return resource, nil
		}
		names = append(names, resource.Kind)
	}
	return Resource{}, problem.New("The cluster has no such kind", "The cluster does not serve the kind %s in %s.%s",
		kind, apiVersion, problem.Suggest(kind, names)).Because(ErrNoKind)
}

func (c *Client) servedResources(ctx context.Context, apiVersion string, since time.Time) ([]Resource, error) {
	return c.resources.getOrFetch(ctx, apiVersion, since, func() ([]Resource, error) { return c.discoverResources(ctx, apiVersion) })
}

func (c *Client) discoverResources(ctx context.Context, apiVersion string) ([]Resource, error) {
	var list metav1.APIResourceList
	err := c.getInto(ctx, versionPath(apiVersion), &list)
	switch {
	case apierror.Code(err) == http.StatusNotFound && apiVersion == "v1":
		return nil, c.notKubernetesError(err)
	case apierror.Code(err) == http.StatusNotFound:
		return nil, c.confirmKubernetes(ctx)
	case err != nil:
		return nil, err
	case list.GroupVersion == "":
		return nil, c.notKubernetesError(nil)
	}
	return resourcesIn(apiVersion, list.APIResources), nil
}

// resourcesIn returns one resource for each kind. A group may serve a kind under a second name
// that stores nothing, as OpenShift's processedtemplates does, so the name with more verbs wins.
func resourcesIn(apiVersion string, listed []metav1.APIResource) []Resource {
	slices.SortStableFunc(listed, func(a, b metav1.APIResource) int { return cmp.Compare(storageVerbs(b), storageVerbs(a)) })
	var served []Resource
	for _, resource := range listed {
		isSubresource := strings.Contains(resource.Name, "/")
		if !isSubresource && !slices.ContainsFunc(served, func(r Resource) bool { return r.Kind == resource.Kind }) {
			served = append(served, Resource{
				APIVersion: apiVersion, Kind: resource.Kind, Plural: resource.Name, Namespaced: resource.Namespaced,
				Virtual: !sets.New(resource.Verbs...).HasAll("list", "delete"),
			})
		}
	}
	return served
}

// storageVerbs counts the verbs that only a resource with stored objects has.
func storageVerbs(resource metav1.APIResource) int {
	return sets.New(resource.Verbs...).Intersection(sets.New("get", "list", "watch", "patch", "delete")).Len()
}

// confirmKubernetes returns an error if the server is not a Kubernetes API server. That tells a missing API group from
// a server that responds 404 to everything.
func (c *Client) confirmKubernetes(ctx context.Context) error {
	if _, err := c.findResource(ctx, "v1", "Namespace", time.Time{}); errors.Is(err, ErrNoAccess) {
		return err
	}
	return nil
}

// AnyVersion finds a kind in any version that the server serves now. It returns ErrNoKind only if discovery shows that
// the whole kind is absent, and never for a bare 404.
func (c *Client) AnyVersion(ctx context.Context, kind kinds.Kind) (Resource, error) {
	asked := time.Now()
	versions, err := c.listGroupVersions(ctx, kind.Group)
	if err != nil {
		return Resource{}, err
	}
	for _, apiVersion := range versions {
		if resource, err := c.findResource(ctx, apiVersion, kind.Name, asked); !errors.Is(err, ErrNoKind) {
			return resource, err
		}
	}
	return Resource{}, problem.New("The cluster has no such kind",
		"The cluster serves no version of the kind %s in the group %q.", kind.Name, kind.Group).Because(ErrNoKind)
}

func (c *Client) listGroupVersions(ctx context.Context, group string) ([]string, error) {
	if group == "" {
		return []string{"v1"}, nil
	}
	groups, err := c.listGroups(ctx)
	var versions []string
	if i := slices.IndexFunc(groups, func(g metav1.APIGroup) bool { return g.Name == group }); i >= 0 {
		for _, served := range groups[i].Versions {
			versions = append(versions, served.GroupVersion)
		}
	}
	return versions, err
}

func (c *Client) listGroups(ctx context.Context) ([]metav1.APIGroup, error) {
	var list metav1.APIGroupList
	err := c.getInto(ctx, "/apis", &list)
	if empty := err == nil && len(list.Groups) == 0; empty || apierror.Code(err) == http.StatusNotFound {
		return nil, c.notKubernetesError(err)
	}
	return list.Groups, err
}

// Version returns the server's release.
func (c *Client) Version(ctx context.Context) (version.Info, error) {
	var info version.Info
	err := c.getInto(ctx, "/version", &info)
	if empty := err == nil && info.GitVersion == ""; empty || apierror.Code(err) == http.StatusNotFound {
		return info, c.notKubernetesError(err)
	}
	return info, err
}

func (c *Client) getInto(ctx context.Context, path string, into any) error {
	r := request{method: http.MethodGet, path: path}
	body, err := c.doWithRetries(ctx, r)
	switch {
	case errors.Is(err, ErrNoAccess):
		return err
	case apierror.Is(err, apierror.Intercepted):
		// Treat this as a connection error. Every user may read the discovery paths, so no other request will get
		// through either.
		return c.interceptedError(err)
	case err == nil && json.Unmarshal(body, into) != nil:
		return c.unexpectedBodyError(r, body)
	}
	return err
}

// Pods is how every cluster serves pods.
var Pods = Resource{APIVersion: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
