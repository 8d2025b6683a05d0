package cluster

import (
	"net/url"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// RefOf returns the name that an object or manifest gives itself, as far as that is known.
func RefOf(object map[string]any) Ref {
	return Ref{payload.Text(object, "apiVersion"), payload.Text(object, "kind"), payload.Meta(object, "namespace"), payload.Meta(object, "name")}
}

// GroupKind returns the kind, without its version.
func (r Ref) GroupKind() kinds.Kind { return kinds.Named(r.APIVersion, r.Kind) }

// AnyVersion returns a value that is equal for all versions of the object. It is for comparing, not for requests.
func (r Ref) AnyVersion() Ref {
	r.APIVersion = r.GroupKind().Group + "/"
	return r
}

// String names the object as messages do: "Deployment shop/web".
func (r Ref) String() string {
	if r.Namespace == "" || r.Name == "" {
		return strings.TrimSpace(r.Kind + " " + r.Name)
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Key names the object as a bundle's `objects` and allow_data_loss do: "Deployment.apps/shop/web".
// It leaves out the version, so that a new one shows as a change to the same object.
func (r Ref) Key() string {
	kind := strings.TrimSuffix(r.Kind+"."+r.GroupKind().Group, ".")
	// Normalize the name to Unicode NFC. Terraform does that to map keys, and the private data must have the same keys.
	name := norm.NFC.String(r.Name)
	if r.Namespace == "" {
		return kind + "/" + name
	}
	return kind + "/" + r.Namespace + "/" + name
}

// SchemaIn returns the schema that a CRD's manifest gives the object's version, or nil.
func (r Ref) SchemaIn(crd map[string]any) *openapi.Schema {
	for _, version := range payload.List(crd, "spec", "versions") {
		tree := payload.At(version, "schema", "openAPIV3Schema")
		if r.GroupKind().Group+"/"+payload.Text(version, "name") == r.APIVersion && payload.Known(tree) {
			// The CRD's own check reports a schema that is malformed.
			schema, _ := openapi.FromTree(tree)
			return schema
		}
	}
	return nil
}

// Resource is how the server serves a kind in one version.
type Resource struct {
	APIVersion string
	Kind       string
	Plural     string
	Namespaced bool
	// Virtual says that discovery offers no way to list and delete the objects, as for metrics and reviews.
	Virtual bool
}

// GroupKind returns the kind, without its version.
func (r Resource) GroupKind() kinds.Kind { return kinds.Named(r.APIVersion, r.Kind) }

// CRDName returns the name of the CRD that defines the resource, if one does.
func (r Resource) CRDName() string { return r.Plural + "." + r.GroupKind().Group }

// urlPath returns the URL path of an object, or with no name that of its collection.
func (r Resource) urlPath(namespace, name string) string {
	path := versionPath(r.APIVersion)
	if r.Namespaced && namespace != "" {
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	path += "/" + r.Plural
	if name != "" {
		path += "/" + url.PathEscape(name)
	}
	return path
}

func versionPath(apiVersion string) string {
	group, version, named := strings.Cut(apiVersion, "/")
	if !named {
		return "/api/" + url.PathEscape(apiVersion)
	}
	return "/apis/" + url.PathEscape(group) + "/" + url.PathEscape(version)
}
