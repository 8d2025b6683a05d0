package tfprotov6

import (
	"context"
	"fmt"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
)

// listResource finds the objects of one resource type for `terraform query`.
type listResource interface {
	listSchema() *proto.Schema
	identitySchema() *proto.ResourceIdentitySchema
	// listRequest checks a list block's arguments, which may be unknown.
	listRequest(arguments map[string]any) (query.Request, error)
	// listed returns what an import of the object would store, without a Secret's values: a query prints it.
	listed(ctx context.Context, c *session.Cluster, found query.Found) (*proto.DynamicValue, error)
}

func listArguments() (arguments []*declared) {
	for _, argument := range query.Arguments {
		arguments = append(arguments, optional(argument.Name, argument.Type, argument.Description))
	}
	return arguments
}

// openList decodes and checks a list block.
func (s *server) openList(name string, encoded *proto.DynamicValue) (listResource, query.Request, error) {
	r, canList := s.lists[name]
	if !canList {
		return nil, query.Request{}, fmt.Errorf("this provider has no list resource %q", name)
	}
	config, err := decode(encoded, r.listSchema())
	if err != nil {
		return nil, query.Request{}, err
	}
	request, err := r.listRequest(config.trees())
	return r, request, err
}

func (s *server) ValidateListResourceConfig(ctx context.Context, request *proto.ValidateListResourceConfigRequest) (*proto.ValidateListResourceConfigResponse, error) {
	return &proto.ValidateListResourceConfigResponse{Diagnostics: s.run(ctx, func(context.Context) error {
		_, _, err := s.openList(request.TypeName, request.Config)
		return err
	})}, nil
}

func (s *server) ListResource(ctx context.Context, request *proto.ListResourceRequest) (*proto.ListResourceServerStream, error) {
	results := func(yield func(proto.ListResourceResult) bool) {
		wanted := true
		diagnostics := s.run(ctx, func(ctx context.Context) error {
			return s.list(ctx, request, func(result proto.ListResourceResult) bool {
				wanted = yield(result)
				return wanted
			})
		})
		if wanted && len(diagnostics) > 0 {
			yield(proto.ListResourceResult{Diagnostics: diagnostics})
		}
	}
	return &proto.ListResourceServerStream{Results: results}, nil
}

func (s *server) list(ctx context.Context, request *proto.ListResourceRequest, yield func(proto.ListResourceResult) bool) error {
	r, search, err := s.openList(request.TypeName, request.Config)
	if err != nil {
		return err
	}
	c, err := s.session().Provider()
	if err != nil {
		return err
	}
	search.Limit = int(request.Limit)
	return query.Run(ctx, c, search, func(found query.Found) (err error) {
		result := proto.ListResourceResult{DisplayName: found.Ref().String()}
		if found.Warning != nil {
			result.Diagnostics = []*proto.Diagnostic{diagnostic(proto.DiagnosticSeverityWarning, found.Warning)}
		}
		result.Identity, err = identifyObject(r.identitySchema(), found.Ref()).encode()
		if err != nil {
			return err
		}
		if request.IncludeResource {
			result.Resource, err = r.listed(ctx, c, found)
			if err != nil {
				return err
			}
		}
		if !yield(result) {
			return query.ErrEnough
		}
		return nil
	})
}
