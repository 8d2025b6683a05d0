package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// catalogPatience bounds the discovery of one API version. A group whose server is down answers 503, which is retried.
const catalogPatience = 3 * time.Second

// Catalog is the kinds that a server stores.
type Catalog struct {
	// Resources has each kind once, in the most preferred version that has it.
	Resources []Resource
	// Unavailable are the API versions whose discovery failed, as that of metrics.k8s.io does while its server is down.
	Unavailable []string
}

// Catalog discovers the chosen API groups. A group that is down does not keep the others from being found.
func (c *Client) Catalog(ctx context.Context, chosen func(group string) bool) (Catalog, error) {
	versions, err := c.apiVersions(ctx)
	if err != nil {
		return Catalog{}, err
	}
	versions = slices.DeleteFunc(versions, func(apiVersion string) bool { return !chosen(kinds.Named(apiVersion, "").Group) })

	served, failures := c.discoverAll(ctx, versions, time.Time{}, nil)

	var catalog Catalog
	seen := map[kinds.Kind]bool{}
	for i, apiVersion := range versions {
		switch {
		case failures[i] != nil && (apiVersion == "v1" || ctx.Err() != nil):
			return Catalog{}, failures[i]
		case failures[i] != nil:
			catalog.Unavailable = append(catalog.Unavailable, apiVersion)
		}
		for _, resource := range served[i] {
			if !resource.Virtual && !seen[resource.GroupKind()] {
				catalog.Resources = append(catalog.Resources, resource)
				seen[resource.GroupKind()] = true
			}
		}
	}
	return catalog, nil
}

// ServedKinds returns the kinds of every API version, as discovered no earlier than since. It leaves out a version whose discovery fails.
// The limiter paces the requests.
func (c *Client) ServedKinds(ctx context.Context, since time.Time, limiter *rate.Limiter) (map[string][]string, error) {
	versions, err := c.apiVersions(ctx)
	if err != nil {
		return nil, err
	}
	served, failures := c.discoverAll(ctx, versions, since, limiter)
	all := make(map[string][]string, len(versions))
	for i, apiVersion := range versions {
		if failures[i] != nil && (apiVersion == "v1" || ctx.Err() != nil) {
			return nil, failures[i]
		}
		for _, resource := range served[i] {
			all[apiVersion] = append(all[apiVersion], resource.Kind)
		}
		slices.Sort(all[apiVersion])
	}
	return all, nil
}

// discoverAll discovers API versions side by side. The limiter may be nil.
func (c *Client) discoverAll(ctx context.Context, versions []string, since time.Time, limiter *rate.Limiter) (served [][]Resource, failures []error) {
	served = make([][]Resource, len(versions))
	failures = make([]error, len(versions))
	var discoveries sync.WaitGroup
	for i, apiVersion := range versions {
		discoveries.Go(func() {
			failures[i] = problem.Guard(func() (err error) {
				if limiter != nil {
					err = limiter.Wait(ctx)
				}
				if err == nil {
					served[i], err = c.servedResourcesWithTimeout(ctx, apiVersion, since)
				}
				return err
			})
		})
	}
	discoveries.Wait()
	return served, failures
}

func (c *Client) apiVersions(ctx context.Context) ([]string, error) {
	groups, err := c.listGroups(ctx)
	versions := []string{"v1"}
	for _, group := range groups {
		for _, served := range group.Versions {
			versions = append(versions, served.GroupVersion)
		}
	}
	return versions, err
}

// servedResourcesWithTimeout discovers an API version within catalogPatience. The core group has no such timeout,
// because nothing works without it.
func (c *Client) servedResourcesWithTimeout(ctx context.Context, apiVersion string, since time.Time) ([]Resource, error) {
	if c.renewer != nil {
		// Authenticate before the timeout starts, because slow authentication does not mean that the API group is down.
		if _, err := c.renewer.getCredential(ctx, nil); err != nil {
			return nil, err
		}
	}
	if apiVersion != "v1" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, catalogPatience)
		defer cancel()
	}
	return c.servedResources(ctx, apiVersion, since)
}
