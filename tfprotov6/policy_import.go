package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/policy"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// policyIdentity has the version and attributes that hashicorp/kubernetes stores.
var policyIdentity = &proto.ResourceIdentitySchema{IdentityAttributes: clusterWideIdentity}

func (policyResource) identitySchema() *proto.ResourceIdentitySchema { return policyIdentity }

func (r policyResource) imported(ctx context.Context, request *proto.ImportResourceStateRequest) (instance, error) {
	id := request.ID
	if id == "" && request.Identity != nil {
		given, err := decodeIdentity(request.Identity, policyIdentity)
		if err != nil {
			return instance{}, err
		}
		if wanted := policy.Ref(given.Name); given.Kind != wanted.Kind {
			return instance{}, problem.New("Invalid identity", "The identity names a %s, but this resource manages a %s. "+
				"Set kind = %[2]q and api_version = %q.", given.Kind, wanted.Kind, wanted.APIVersion)
		}
		id = given.Name
	}
	ref, err := policy.ParseID(id)
	if err != nil {
		return instance{}, err
	}
	client, err := r.session().Provider()
	if err != nil {
		return instance{}, err
	}
	_, live, err := findImported(ctx, client, ref)
	if err != nil {
		return instance{}, err
	}
	return closePolicy(attributes{}, policy.Imported(live, r.session().Settings))
}

var policyListSchema = &proto.Schema{Block: body("Finds ValidatingAdmissionPolicies to import.", listArguments())}

func (policyResource) listSchema() *proto.Schema { return policyListSchema }

func (policyResource) listRequest(arguments map[string]any) (query.Request, error) {
	ref := policy.Ref("")
	return query.NewRequest(ref.APIVersion, ref.Kind, arguments)
}

func (r policyResource) listed(_ context.Context, _ *session.Cluster, found query.Found) (*proto.DynamicValue, error) {
	state, err := closePolicy(attributes{}, policy.Imported(found.Live, r.session().Settings))
	if err != nil {
		return nil, err
	}
	return state.values.encode(policySchema)
}

// generated leaves out what the server sets.
func (policyResource) generated(state attributes) attributes {
	metadata := state.object("metadata")
	for _, name := range []string{"generation", "resource_version", "uid"} {
		metadata = payload.With(metadata, nil, name)
	}
	return state.with(map[string]any{"id": nil, "metadata": metadata})
}

// moved takes the same type from hashicorp/kubernetes.
func (policyResource) moved(request *proto.MoveResourceStateRequest) (instance, error) {
	if request.SourceTypeName != policyType {
		return instance{}, problem.New("This move is not supported", "A %s cannot become a %s. Use a removed block and an import block.",
			request.SourceTypeName, policyType)
	}
	values, err := decodeStored(request.SourceState, policySchema)
	if err != nil {
		return instance{}, err
	}
	state, err := openPolicy(instance{values: values, private: request.SourcePrivate})
	if err != nil {
		return instance{}, err
	}
	return closePolicy(values, state)
}
