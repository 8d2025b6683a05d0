// Package query finds the objects that `terraform query` offers for import: those that people and
// their tools made, and not those that a controller or the cluster would make again.
package query

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Request is one list block.
type Request struct {
	APIVersion string
	Kind       string
	// Namespace is "" for all of them.
	Namespace    string
	Labels       string
	Fields       string
	IncludeOwned bool
	// Limit is the most objects to find, or 0. What is left out does not count.
	Limit int
	// Accepts, if set, picks the objects that the resource type can stand for.
	Accepts func(live map[string]any) bool
}

// Arguments describes those that every list block has, by name.
var Arguments = map[string]string{
	"namespace":      "The namespace. Defaults to all of them. Ignored for a cluster-wide kind.",
	"label_selector": "A selector such as `app=web,tier!=cache`.",
	"field_selector": "A selector such as `metadata.namespace!=kube-system`.",
	"include_owned":  "Also list the objects that a controller owns or that the cluster makes for itself.",
}

// CheckSelectors reports a selector that is malformed.
func CheckSelectors(labelSelector, fieldSelector string) error {
	if _, err := labels.Parse(labelSelector); err != nil {
		return problem.New("Invalid selection", "label_selector is malformed: %v. Write it like app=web,tier!=cache.", err).At("label_selector")
	}
	if _, err := fields.ParseSelector(fieldSelector); err != nil {
		return problem.New("Invalid selection", "field_selector is malformed: %v. Write it like status.phase=Running.", err).At("field_selector")
	}
	return nil
}

// Found is one object.
type Found struct {
	Resource cluster.Resource
	Live     map[string]any
	// Warning, if set, is to be reported with it.
	Warning *problem.Problem
}

// Ref names the object.
func (f Found) Ref() cluster.Ref { return cluster.RefOf(f.Live) }

// ErrEnough is for a receiver to end a search with. Run does not report it.
var ErrEnough = errors.New("no more results are wanted")

// Run hands each object to receive, as its page arrives. If the limit cuts the list short, the last
// object has a warning: Terraform reads nothing after that one, and says nothing itself.
func Run(ctx context.Context, c *session.Cluster, request Request, receive func(Found) error) error {
	ref := cluster.Ref{APIVersion: request.APIVersion, Kind: request.Kind}
	resource, err := c.Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return lifecycle.Explain(err, ref, "listed")
	}
	var last *Found
	count := 0
	for live, err := range c.Stream(ctx, resource, cluster.Selection{Namespace: request.Namespace, Labels: request.Labels, Fields: request.Fields}) {
		if err != nil {
			return lifecycle.Explain(err, ref, "listed")
		}
		if !request.wants(live) {
			continue
		}
		if last != nil {
			last.Warning = problem.New("The list is cut short", "There are more than %d objects of the kind %s, and only these are listed. "+
				"Set a higher limit in the list block, beside provider.", request.Limit, request.Kind)
			break
		}
		found := Found{Resource: resource, Live: live}
		if count++; count == request.Limit {
			last = &found
		} else if err := receive(found); err != nil {
			return unlessEnough(err)
		}
	}
	if last == nil {
		return nil
	}
	return unlessEnough(receive(*last))
}

func unlessEnough(err error) error {
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

func (r Request) wants(live map[string]any) bool {
	switch {
	case payload.Meta(live, "deletionTimestamp") != "":
		// It would be gone before its import.
		return false
	case r.Accepts != nil && !r.Accepts(live):
		return false
	}
	return r.IncludeOwned || !IsOwned(live)
}
