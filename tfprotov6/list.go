package tfprotov6

import (
	"context"
	"errors"
	"fmt"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
)

// listedResource is a resource whose objects `terraform query` can find.
type listedResource interface {
	objectResource
	listSchema() *proto.Schema
	// listedKind returns the kind that a list block asks for.
	listedKind(config attributes) cluster.Ref
	// listed returns what an import of the object would store, without any hidden value: a query prints it.
	listed(ctx context.Context, c *session.Cluster, found query.Found) (attributes, error)
}

func listArguments() []*declared {
	argument := func(name string, t tftypes.Type) *declared { return optional(name, t, query.Arguments[name]) }
	return []*declared{
		argument("namespace", tftypes.String), argument("label_selector", tftypes.String),
		argument("field_selector", tftypes.String), argument("include_owned", tftypes.Bool),
	}
}

func (s *server) listedResources() map[string]listedResource {
	listed := map[string]listedResource{}
	for name, r := range s.resources {
		if r, canList := r.(listedResource); canList {
			listed[name] = r
		}
	}
	return listed
}

// openList decodes and checks a list block.
func (s *server) openList(name string, encoded *proto.DynamicValue) (listedResource, query.Request, error) {
	r, canList := s.resources[name].(listedResource)
	if !canList {
		return nil, query.Request{}, fmt.Errorf("this provider has no list resource %q", name)
	}
	config, err := decode(encoded, r.listSchema())
	if err != nil {
		return nil, query.Request{}, err
	}
	kind := r.listedKind(config)
	request := query.Request{
		APIVersion: kind.APIVersion, Kind: kind.Kind, Namespace: config.text("namespace"),
		Labels: config.text("label_selector"), Fields: config.text("field_selector"), IncludeOwned: config.get("include_owned") == true,
	}
	if config.known("api_version", "kind") {
		kind.Name, kind.Namespace = "any", request.Namespace
		err = lifecycle.CheckName(lifecycle.WithName(nil, kind), "The object that is named here", "")
	}
	return r, request, errors.Join(err, query.CheckSelectors(request.Labels, request.Fields))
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
		if result.Identity, err = (&identified{r.identitySchema(), found.Ref()}).encode(); err != nil {
			return err
		}
		if request.IncludeResource {
			state, err := r.listed(ctx, c, found)
			if err != nil {
				return err
			}
			if result.Resource, err = state.encode(r.schema()); err != nil {
				return err
			}
		}
		if !yield(result) {
			return query.ErrEnough
		}
		return nil
	})
}
