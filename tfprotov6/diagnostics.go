package tfprotov6

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// run does a handler's work, which StopProvider can end, and returns its warnings, errors and panics as diagnostics.
func (s *server) run(ctx context.Context, work func(context.Context) error) []*proto.Diagnostic {
	stoppable, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	for _, signal := range []context.Context{ctx, s.stopped} {
		defer context.AfterFunc(signal, func() { interrupt(lifecycle.ErrInterrupted) })()
	}
	stoppable, warnings := problem.Collect(stoppable)
	err := guarded(stoppable, work)
	var diagnostics []*proto.Diagnostic
	for _, warning := range warnings.List() {
		if _, repeated := s.warned.LoadOrStore(warning.Detail, true); !repeated {
			diagnostics = append(diagnostics, diagnostic(proto.DiagnosticSeverityWarning, warning))
		}
	}
	for _, fault := range problem.List(err) {
		diagnostics = append(diagnostics, diagnostic(proto.DiagnosticSeverityError, fault))
	}
	return diagnostics
}

func guarded(ctx context.Context, work func(context.Context) error) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		// Only the runtime's own panics are sure not to quote a value.
		what := fmt.Sprintf("a %T", cause)
		if fault, ok := cause.(runtime.Error); ok {
			what = fault.Error()
		}
		err = problem.New("Internal error in the provider",
			"The provider hit a bug (%s). The state is unchanged. Please report it with this text:\n\n%s", what, debug.Stack())
	}()
	return work(ctx)
}

func diagnostic(severity proto.DiagnosticSeverity, p *problem.Problem) *proto.Diagnostic {
	result := &proto.Diagnostic{Severity: severity, Summary: p.Summary, Detail: p.Detail}
	if path, err := morph.ParsePath(p.Attribute); err == nil {
		result.Attribute = attributePath(path)
	}
	return result
}

func attributePath(path morph.Path) *tftypes.AttributePath {
	converted := tftypes.NewAttributePath()
	for _, step := range path {
		if index, ok := step.Index(); ok {
			converted = converted.WithElementKeyInt(index)
		} else if key, ok := step.Key(); ok {
			converted = converted.WithAttributeName(key)
		}
	}
	return converted
}
