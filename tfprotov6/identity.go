package tfprotov6

import (
	"context"
	"encoding/json"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// identitySchema is kubernetes_manifest's. Its version and attributes are those that hashicorp/kubernetes stores.
var identitySchema = &proto.ResourceIdentitySchema{
	Version: 1,
	IdentityAttributes: []*proto.ResourceIdentitySchemaAttribute{
		{Name: "api_version", Type: tftypes.String, RequiredForImport: true, Description: "The object's apiVersion."},
		{Name: "kind", Type: tftypes.String, RequiredForImport: true, Description: "The object's kind."},
		{Name: "name", Type: tftypes.String, RequiredForImport: true, Description: "The object's name."},
		{Name: "namespace", Type: tftypes.String, OptionalForImport: true, Description: "The object's namespace, if its kind has them."},
	},
}

// identity is a cluster.Ref under the identity's attribute names.
type identity struct {
	APIVersion string `json:"api_version"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

func (s *server) GetResourceIdentitySchemas(context.Context, *proto.GetResourceIdentitySchemasRequest) (*proto.GetResourceIdentitySchemasResponse, error) {
	return &proto.GetResourceIdentitySchemasResponse{
		IdentitySchemas: map[string]*proto.ResourceIdentitySchema{manifestType: identitySchema},
	}, nil
}

func (s *server) UpgradeResourceIdentity(ctx context.Context, request *proto.UpgradeResourceIdentityRequest) (*proto.UpgradeResourceIdentityResponse, error) {
	response := &proto.UpgradeResourceIdentityResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		// Terraform also asks for a state that was written before there were identities.
		if request.RawIdentity == nil || len(request.RawIdentity.JSON) == 0 {
			return nil
		}
		var stored identity
		err := json.Unmarshal(request.RawIdentity.JSON, &stored)
		if err == nil {
			response.UpgradedIdentity, err = encodeIdentity((*cluster.Ref)(&stored))
		}
		return err
	})
	return response, nil
}

func encodeIdentity(ref *cluster.Ref) (*proto.ResourceIdentityData, error) {
	if ref == nil {
		return nil, nil
	}
	tree := map[string]any{"api_version": ref.APIVersion, "kind": ref.Kind, "name": ref.Name, "namespace": orNull(ref.Namespace)}
	value, err := payload.EncodeLike(tree, identitySchema.ValueType())
	if err != nil {
		return nil, err
	}
	encoded, err := proto.NewDynamicValue(identitySchema.ValueType(), value)
	return &proto.ResourceIdentityData{IdentityData: &encoded}, err
}

func decodeIdentity(encoded *proto.ResourceIdentityData) (cluster.Ref, error) {
	value, err := encoded.IdentityData.Unmarshal(identitySchema.ValueType())
	if err != nil {
		return cluster.Ref{}, err
	}
	tree, err := payload.Decode(value)
	if err != nil {
		return cluster.Ref{}, err
	}
	var given identity
	err = bindTree(tree, &given)
	return cluster.Ref(given), err
}
