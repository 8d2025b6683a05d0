package object

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Client is what the work on one object needs of a connection. [cluster.Client] implements it.
type Client interface {
	Open(ctx context.Context, ref cluster.Ref) (cluster.Handle, error)
	Handle(resource cluster.Resource, ref cluster.Ref) cluster.Handle
	AnyVersion(ctx context.Context, kind kinds.Kind) (cluster.Resource, error)
	List(ctx context.Context, resource cluster.Resource, selection cluster.Selection) ([]map[string]any, error)
	Schema(ctx context.Context, resource cluster.Resource) (*openapi.Schema, error)
	FreshSchema(ctx context.Context, resource cluster.Resource) (*openapi.Schema, error)
	PrefetchResources(ctx context.Context, apiVersion string)
	PrefetchSchemas(ctx context.Context, apiVersion string)
	Width() int
	Identity(ctx context.Context) (cluster.Identity, error)
	PrefetchIdentity(ctx context.Context)
}

// Outlook is what the run is known to apply.
type Outlook interface {
	// Expects reports whether the run applies an object of that kind and name.
	Expects(kind kinds.Kind, name string) bool
	// Redefines reports whether the run applies the kind's CRD.
	Redefines(kind kinds.Kind) bool
}

// Cluster is a connection, with what the other resources of the run do on it.
type Cluster interface {
	Client
	Outlook
	// ComingSchema returns the schema that the run is about to give an object's kind and version, or nil.
	ComingSchema(ref cluster.Ref) *openapi.Schema
	// IsRecorded reports whether a resource of the state has the object.
	IsRecorded(ref cluster.Ref) bool
	// Accepts reports whether the user has said that the state's objects have moved to the cluster with that identity.
	Accepts(identity cluster.Identity) bool
	// Lock makes the resources that name one object take turns.
	Lock(ref cluster.Ref) (unlock func())
}
