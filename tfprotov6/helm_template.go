package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
)

// templateSource is helm_template.
type templateSource struct {
	*helmServer
	declared *proto.Schema
}

func (t templateSource) schema() *proto.Schema { return t.declared }

func (t templateSource) validate(config attributes) error { return t.major.validateHelm(config) }

func (t templateSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	var (
		a        helmrelease.TemplateArguments
		c        *session.Cluster
		rendered helmrelease.Template
	)
	err := t.major.bindHelm(withDefaults(config, map[string]any{"render_subchart_notes": t.major == helm2}), &a, &a.Arguments)
	if err == nil && a.AsksCluster {
		c, err = t.session().Provider()
	}
	if err != nil {
		return nil, err
	}
	err = timedIfAsked(ctx, config, "read", func(ctx context.Context) (err error) {
		rendered, err = t.settings().Template(ctx, c, a)
		return err
	})
	return map[string]any{
		"id": a.Name, "namespace": a.Namespace, "version": orNull(a.Version),
		"manifest": rendered.Manifest, "manifests": textTree(rendered.Manifests), "crds": listOf(rendered.CRDs), "notes": rendered.Notes,
	}, err
}
