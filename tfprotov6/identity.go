package tfprotov6

import (
	"context"
	"encoding/json"
	"slices"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// clusterWideIdentity is the attributes that name an object without a namespace.
var clusterWideIdentity = []*proto.ResourceIdentitySchemaAttribute{
	{Name: "api_version", Type: tftypes.String, RequiredForImport: true, Description: "The object's apiVersion."},
	{Name: "kind", Type: tftypes.String, RequiredForImport: true, Description: "The object's kind."},
	{Name: "name", Type: tftypes.String, RequiredForImport: true, Description: "The object's name."},
}

// manifestIdentity has the version and attributes that hashicorp/kubernetes stores.
var manifestIdentity = &proto.ResourceIdentitySchema{Version: 1, IdentityAttributes: append(slices.Clip(clusterWideIdentity),
	&proto.ResourceIdentitySchemaAttribute{Name: "namespace", Type: tftypes.String, OptionalForImport: true, Description: "The object's namespace, if its kind has them."},
)}

// identified is the parts of a resource's name, and the schema that says which of them to send.
type identified struct {
	schema *proto.ResourceIdentitySchema
	parts  map[string]string
}

func identifyObject(schema *proto.ResourceIdentitySchema, ref cluster.Ref) *identified {
	return &identified{schema, map[string]string{"api_version": ref.APIVersion, "kind": ref.Kind, "name": ref.Name, "namespace": ref.Namespace}}
}

// identity is a cluster.Ref under the identity's attribute names.
type identity struct {
	APIVersion string `json:"api_version"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

func (s *server) GetResourceIdentitySchemas(context.Context, *proto.GetResourceIdentitySchemasRequest) (*proto.GetResourceIdentitySchemasResponse, error) {
	schemas := map[string]*proto.ResourceIdentitySchema{}
	for name, r := range s.resources {
		if r, isImported := r.(objectResource); isImported && r.identitySchema() != nil {
			schemas[name] = r.identitySchema()
		}
	}
	return &proto.GetResourceIdentitySchemasResponse{IdentitySchemas: schemas}, nil
}

func (s *server) UpgradeResourceIdentity(ctx context.Context, request *proto.UpgradeResourceIdentityRequest) (*proto.UpgradeResourceIdentityResponse, error) {
	response := &proto.UpgradeResourceIdentityResponse{}
	response.Diagnostics = s.run(ctx, func(context.Context) error {
		// Terraform also asks for a state that was written before there were identities.
		if request.RawIdentity == nil || len(request.RawIdentity.JSON) == 0 {
			return nil
		}
		r, err := s.objectResource(request.TypeName)
		if err != nil {
			return err
		}
		var stored map[string]string
		if err = json.Unmarshal(request.RawIdentity.JSON, &stored); err == nil {
			response.UpgradedIdentity, err = (&identified{r.identitySchema(), stored}).encode()
		}
		return err
	})
	return response, nil
}

func (i *identified) encode() (*proto.ResourceIdentityData, error) {
	if i == nil || i.schema == nil {
		return nil, nil
	}
	tree := map[string]any{}
	for _, attribute := range i.schema.IdentityAttributes {
		tree[attribute.Name] = orNull(i.parts[attribute.Name])
	}
	value, err := payload.EncodeLike(tree, i.schema.ValueType())
	if err != nil {
		return nil, err
	}
	encoded, err := proto.NewDynamicValue(i.schema.ValueType(), value)
	return &proto.ResourceIdentityData{IdentityData: &encoded}, err
}

func decodeIdentity(encoded *proto.ResourceIdentityData, schema *proto.ResourceIdentitySchema) (cluster.Ref, error) {
	var given identity
	err := bindIdentity(encoded, schema, &given)
	return cluster.Ref(given), err
}

func bindIdentity(encoded *proto.ResourceIdentityData, schema *proto.ResourceIdentitySchema, into any) error {
	value, err := encoded.IdentityData.Unmarshal(schema.ValueType())
	if err != nil {
		return err
	}
	tree, err := payload.Decode(value)
	if err != nil {
		return err
	}
	return bindTree(tree, into)
}
