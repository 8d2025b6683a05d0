package tfprotov6

import (
	"context"
	"errors"
	"sync"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func (manifestResource) identitySchema() *proto.ResourceIdentitySchema { return manifestIdentity }

func (r manifestResource) imported(ctx context.Context, request *proto.ImportResourceStateRequest) (instance, error) {
	ref, err := r.importedRef(ctx, request)
	if err != nil {
		return instance{}, err
	}
	r.imports().refs.Store(ref, true)
	return closeManifest(attributes{}, manifest.Arriving(migrate.Source{Ref: ref}, r.session().Shape))
}

// imports are the objects that a run has imported. A plan for such an object in the same run belongs to an import block.
type imports struct{ refs sync.Map }

func (r manifestResource) imports() *imports { return session.Shared[imports](&r.session().Slots) }

func (i *imports) has(ref cluster.Ref) bool {
	_, found := i.refs.Load(ref)
	return found
}

func (r manifestResource) importedRef(ctx context.Context, request *proto.ImportResourceStateRequest) (ref cluster.Ref, err error) {
	if request.ID == "" && request.Identity != nil {
		ref, err = decodeIdentity(request.Identity, manifestIdentity)
	} else {
		ref, err = migrate.ParseID(request.ID)
	}
	if err == nil {
		err = object.CheckName(object.WithName(nil, ref), "The object to import", "")
	}
	if err != nil {
		return ref, err
	}
	client, err := r.session().Provider()
	if errors.Is(err, cluster.ErrNotConfigured) {
		return ref, problem.New("Import needs the provider's connection", "%s cannot be imported, since an import does not see kube_config. "+
			"Configure the provider block, or set adopt = true on the resource instead.", ref)
	}
	if err != nil {
		return ref, err
	}
	ref, _, err = findImported(ctx, client, ref)
	return ref, err
}

var manifestListSchema = &proto.Schema{Block: body("Finds objects of any kind to import as `kubernetes_manifest`. "+
	"Each typed resource for a whole object has a list too, which takes neither `api_version` nor `kind`.", append(kindArguments(), listArguments()...))}

func (manifestResource) listSchema() *proto.Schema { return manifestListSchema }

func (manifestResource) listRequest(arguments map[string]any) (query.Request, error) {
	return query.NewRequest(arguments["api_version"], arguments["kind"], arguments)
}

func (r manifestResource) listed(ctx context.Context, c *session.Cluster, found query.Found) (*proto.DynamicValue, error) {
	schema, err := c.Schema(ctx, found.Resource)
	if err != nil {
		return nil, object.Explain(err, found.Ref(), "read")
	}
	written := migrate.Extract(found.Live, schema)
	view := morph.Show(migrate.WithoutValues(found.Live), schema, morph.Options{Shape: r.session().Shape}, nil)
	return attributes{}.with(map[string]any{"manifest": written, "object": view.Object}).encode(manifestSchema)
}

// generated keeps the manifest, which an import has already cut down to what a person would write.
func (manifestResource) generated(state attributes) attributes {
	return attributes{}.keep(state, "manifest")
}

// moved goes by the type's name alone, since OpenTofu shortens the provider's address.
func (r manifestResource) moved(request *proto.MoveResourceStateRequest) (instance, error) {
	shape := r.session().Shape
	if request.SourceTypeName != manifestType {
		source, err := migrate.FromState(request.SourceTypeName, request.SourceState.JSON)
		if err != nil {
			return instance{}, err
		}
		values := attributes{}
		if source.IsKept {
			values = values.with(map[string]any{"deletion_policy": string(change.Keep)})
		}
		return closeManifest(values, manifest.Arriving(source, shape))
	}
	values, err := decodeStored(request.SourceState, manifestSchema)
	if err != nil {
		return instance{}, err
	}
	values = r.conceal(values, originOf(request.SourceState))
	state, err := openManifest(instance{values: values, private: request.SourcePrivate}, shape)
	if err != nil {
		return instance{}, err
	}
	return sealManifest(values, state.Private)
}
