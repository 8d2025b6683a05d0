// Package query finds the objects that `terraform query` offers for import: those that people and
// their tools made, and not those that a controller or the cluster would make again.
package query

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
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
	// BuiltInName, if set, asks for just the objects of that name, which the cluster makes.
	BuiltInName string
}

// Type is a typed resource that can be listed.
type Type struct {
	APIVersion, Kind string
	// BuiltInName is set if the type stands only for an object that the cluster makes.
	BuiltInName string
	// State returns the resource's state for an object, as msgpack.
	State func(live map[string]any, settings session.Settings) ([]byte, error)
}

// Arguments are those that every list block has. All are optional.
var Arguments = []struct {
	Name        string
	Type        tftypes.Type
	Description string
}{
	{"namespace", tftypes.String, "The namespace. Defaults to all of them. Ignored for a cluster-scoped kind."},
	{"label_selector", tftypes.String, "A selector such as `app=web,tier!=cache`."},
	{"field_selector", tftypes.String, "A selector such as `metadata.namespace!=kube-system`."},
	{"include_owned", tftypes.Bool, "Also list the objects that a controller owns or that the cluster makes for itself."},
}

// NewRequest checks a kind and the values of [Arguments]. What is unknown counts as unset.
func NewRequest(apiVersion, kind any, arguments map[string]any) (Request, error) {
	request := Request{
		APIVersion: payload.Text(apiVersion), Kind: payload.Text(kind), Namespace: payload.Text(arguments, "namespace"),
		Labels: payload.Text(arguments, "label_selector"), Fields: payload.Text(arguments, "field_selector"), IncludeOwned: arguments["include_owned"] == true,
	}
	named := map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": payload.Unknown{}, "namespace": arguments["namespace"]}}
	return request, errors.Join(object.CheckName(named, "The object that is named here", ""), CheckSelectors(request.Labels, request.Fields))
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
// object has a warning: Terraform reads nothing after that object, and says nothing itself.
func Run(ctx context.Context, c *session.Cluster, request Request, receive func(Found) error) error {
	ref := cluster.Ref{APIVersion: request.APIVersion, Kind: request.Kind}
	resource, err := c.Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return object.Explain(err, ref, "listed")
	}
	var last *Found
	count := 0
	for live, err := range c.Stream(ctx, resource, cluster.Selection{Namespace: request.Namespace, Labels: request.Labels, Fields: request.Fields}) {
		if err != nil {
			return object.Explain(err, ref, "listed")
		}
		if !request.includesObject(live) {
			continue
		}
		if last != nil {
			last.Warning = problem.New("The list is cut short", "There are more than %d objects of the kind %s, and only these are listed. "+
				"Set a higher limit in the list block, beside provider.", request.Limit, request.Kind)
			break
		}
		found := Found{Resource: resource, Live: live}
		count++
		if count == request.Limit {
			last = &found
		} else if err := receive(found); err != nil {
			return ignoreErrEnough(err)
		}
	}
	if last == nil {
		return nil
	}
	return ignoreErrEnough(receive(*last))
}

func ignoreErrEnough(err error) error {
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

func (r Request) includesObject(live map[string]any) bool {
	switch {
	case payload.Meta(live, "deletionTimestamp") != "":
		// Skip a terminating object, which would be deleted before its import.
		return false
	case r.BuiltInName != "":
		return payload.Meta(live, "name") == r.BuiltInName
	}
	return r.IncludeOwned || !IsOwned(live)
}
