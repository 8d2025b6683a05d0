package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/wire"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// run does a handler's work, which StopProvider can end, and returns its warnings, errors and panics as diagnostics.
func (s *server) run(ctx context.Context, work func(context.Context) error) []*proto.Diagnostic {
	stoppable, release := object.Interruptible(ctx, s.session().Stopped())
	defer release()
	stoppable, warnings := problem.Collect(stoppable)
	err := problem.Guard(func() error { return work(stoppable) })
	var diagnostics []*proto.Diagnostic
	for _, warning := range warnings.List() {
		if s.session().FirstWarning(warning.Detail) {
			diagnostics = append(diagnostics, diagnostic(proto.DiagnosticSeverityWarning, warning))
		}
	}
	for _, fault := range problem.List(err) {
		diagnostics = append(diagnostics, diagnostic(proto.DiagnosticSeverityError, fault))
	}
	return diagnostics
}

func diagnostic(severity proto.DiagnosticSeverity, p *problem.Problem) *proto.Diagnostic {
	result := &proto.Diagnostic{Severity: severity, Summary: p.Summary, Detail: p.Detail}
	if path, err := morph.ParsePath(p.Attribute); err == nil {
		result.Attribute = wire.AttributePath(path)
	}
	return result
}
