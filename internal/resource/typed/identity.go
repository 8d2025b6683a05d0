package typed

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func (k *kind) identitySchema() *schema.ResourceIdentity {
	return &schema.ResourceIdentity{Version: 1, SchemaFunc: func() map[string]*schema.Schema {
		fields := map[string]*schema.Schema{
			"api_version": {Type: schema.TypeString, RequiredForImport: true, Description: "The object's apiVersion."},
			"kind":        {Type: schema.TypeString, RequiredForImport: true, Description: "The object's kind."},
			"name":        {Type: schema.TypeString, RequiredForImport: true, Description: "The object's name."},
		}
		if k.isNamespaced() {
			fields["namespace"] = &schema.Schema{Type: schema.TypeString, OptionalForImport: true, Description: "The object's namespace."}
		}
		return fields
	}}
}

// newRef names an object of the kind. The namespace of the kubeconfig's context plays no part.
func (k *kind) newRef(namespace, name string) cluster.Ref {
	ref := cluster.Ref{APIVersion: k.apiVersion, Kind: k.kind, Name: name}
	if k.isNamespaced() {
		ref.Namespace = cmp.Or(namespace, defaultNamespace)
	}
	return ref
}

func (k *kind) refIn(arguments map[string]any) cluster.Ref {
	metadata := attr.In(arguments, "metadata")
	return k.newRef(payload.Text(metadata, "namespace"), payload.Text(metadata, "name"))
}

func idOf(ref cluster.Ref) string { return strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/") }

func (k *kind) parseID(id string) (cluster.Ref, error) {
	parts, form := strings.Split(id, "/"), "NAME"
	if k.isNamespaced() {
		form = "NAMESPACE/NAME"
	}
	if len(parts) != strings.Count(form, "/")+1 || parts[len(parts)-1] == "" {
		return cluster.Ref{}, problem.New("Invalid id", "%q is not the id of a %s. Write it as %s.", id, k.kind, form)
	}
	return k.newRef(parts[0], parts[len(parts)-1]), nil
}

// setIdentity records which object the resource stands for.
func setIdentity(d *schema.ResourceData, ref cluster.Ref) error {
	d.SetId(idOf(ref))
	identity, err := d.Identity()
	if err != nil {
		return err
	}
	if ref.Namespace != "" {
		err = identity.Set("namespace", ref.Namespace)
	}
	return errors.Join(err, identity.Set("api_version", ref.APIVersion), identity.Set("kind", ref.Kind), identity.Set("name", ref.Name))
}

// importObject sets only the id and the identity. The read that follows the import fills in the arguments.
func (k *kind) importObject(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
	ref, err := k.importedRef(d)
	if err != nil {
		return nil, err
	}
	return []*schema.ResourceData{d}, setIdentity(d, ref)
}

func (k *kind) importedRef(d *schema.ResourceData) (cluster.Ref, error) {
	if d.Id() != "" {
		return k.parseID(d.Id())
	}
	identity, err := d.Identity()
	if err != nil {
		return cluster.Ref{}, err
	}
	text := func(name string) string {
		value, _ := identity.Get(name).(string)
		return value
	}
	if text("kind") != k.kind {
		return cluster.Ref{}, problem.New("Invalid identity", "The identity names a %s, but this resource manages a %s. "+
			"Set kind = %[2]q and api_version = %q.", text("kind"), k.kind, k.apiVersion)
	}
	return k.newRef(text("namespace"), text("name")), nil
}
