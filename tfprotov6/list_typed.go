package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
)

// typedList is the list resource of one of the SDK half's types.
type typedList struct {
	*server
	query.Type
}

var typedListSchema = &proto.Schema{Block: body("Finds objects to import as the resource of the same name.", listArguments())}

func (typedList) listSchema() *proto.Schema { return typedListSchema }

// identitySchema has the attributes that the SDK half declares for the type.
func (t typedList) identitySchema() *proto.ResourceIdentitySchema {
	if kinds.Named(t.APIVersion, t.Kind).ClusterScoped() {
		return &proto.ResourceIdentitySchema{IdentityAttributes: clusterWideIdentity}
	}
	return manifestIdentity
}

func (t typedList) listRequest(arguments map[string]any) (query.Request, error) {
	request, err := query.NewRequest(t.APIVersion, t.Kind, arguments)
	request.BuiltInName = t.BuiltInName
	return request, err
}

func (t typedList) listed(_ context.Context, _ *session.Cluster, found query.Found) (*proto.DynamicValue, error) {
	state, err := t.State(found.Live, t.session().Settings)
	return &proto.DynamicValue{MsgPack: state}, err
}
