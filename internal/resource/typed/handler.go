package typed

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// handler is the SDK's create, read, update or delete function.
type handler = func(context.Context, *schema.ResourceData, any) diag.Diagnostics

// request is one call from the SDK, decoded.
type request struct {
	d       *schema.ResourceData
	client  *session.Cluster
	session *session.Session
	// state is nil for a new resource. Plan and config are nil in a resource's read and delete.
	state, plan, config map[string]any
}

// serve does a handler's work within its timeout, and reports its warnings and errors.
func serve(ctx context.Context, d *schema.ResourceData, meta any, action string, limits timeouts,
	work func(context.Context, request) error,
) diag.Diagnostics {
	sessions, _ := meta.(*session.Holder)
	run := sessions.Current()
	r := request{
		d: d, session: run,
		state: attr.Arguments(d.GetRawState()), plan: attr.Arguments(d.GetRawPlan()), config: attr.Arguments(d.GetRawConfig()),
	}
	// Otherwise the SDK would store the plan of a failed update as if it had been applied.
	d.Partial(action == schema.TimeoutUpdate)
	stoppable, release := object.Interruptible(ctx)
	defer release()
	limit := limits.of(action, r.state)
	if r.plan != nil {
		limit = limits.of(action, r.plan)
	}
	bounded, cancel := object.WithTimeout(stoppable, action, limit)
	defer cancel()
	return diagnose(bounded, func(ctx context.Context) (err error) {
		r.client, err = run.Provider()
		// A resource keeps its state until its cluster is known. An import or a data source has none.
		isRefresh := action == schema.TimeoutRead && attr.In(r.state, "metadata") != nil && r.config == nil
		if isRefresh {
			// The plan then has an update, so that the run ends in success only once it has seen the cluster.
			privateDataOf(ctx).RefreshSkipped = session.ClusterIsComing(ctx, err)
		}
		if isRefresh && privateDataOf(ctx).RefreshSkipped {
			return nil
		}
		if err != nil {
			return err
		}
		err = work(ctx, r)
		if err == nil && action != schema.TimeoutRead {
			privateDataOf(ctx).RefreshSkipped = false
		}
		return err
	})
}

// store writes arguments into the new state.
func store(d *schema.ResourceData, arguments map[string]any) error {
	d.Partial(false)
	for name, value := range arguments {
		// The SDK's error may quote the value.
		if d.Set(name, value) != nil {
			return problem.New("Internal error in the provider", "The cluster's value for %s does not fit its declaration. Please report this.", name)
		}
	}
	return nil
}

func validator(check func(ctx context.Context, config map[string]any) error) []schema.ValidateRawResourceConfigFunc {
	return []schema.ValidateRawResourceConfigFunc{
		func(ctx context.Context, request schema.ValidateResourceConfigFuncRequest, response *schema.ValidateResourceConfigFuncResponse) {
			config := attr.Arguments(request.RawConfig)
			response.Diagnostics = diagnose(ctx, func(ctx context.Context) error {
				// A placeholder would fail an argument's own check with no word of the way out.
				if err := object.RefusePlaceholders("The configuration", config); err != nil {
					return err
				}
				return check(ctx, config)
			})
		},
	}
}

func diagnose(ctx context.Context, work func(context.Context) error) diag.Diagnostics {
	ctx, warnings := problem.Collect(ctx)
	err := problem.Guard(func() error { return work(ctx) })
	var all diag.Diagnostics
	for _, warning := range warnings.List() {
		all = append(all, diagnostic(diag.Warning, warning))
	}
	for _, fault := range problem.List(err) {
		all = append(all, diagnostic(diag.Error, fault))
	}
	return all
}

func diagnostic(severity diag.Severity, p *problem.Problem) diag.Diagnostic {
	var at cty.Path
	// A problem without an attribute has no path.
	path, _ := morph.ParsePath(p.Attribute)
	for _, step := range path {
		if index, ok := step.Index(); ok {
			at = at.IndexInt(index)
		} else if key, ok := step.Key(); ok {
			at = at.GetAttr(key)
		}
	}
	return diag.Diagnostic{Severity: severity, Summary: p.Summary, Detail: p.Detail, AttributePath: at}
}

// protocolDiagnostics is for the calls that the server answers without the SDK.
func protocolDiagnostics(all diag.Diagnostics) (converted []*tfprotov5.Diagnostic) {
	for _, d := range all {
		severity := tfprotov5.DiagnosticSeverityError
		if d.Severity == diag.Warning {
			severity = tfprotov5.DiagnosticSeverityWarning
		}
		converted = append(converted, &tfprotov5.Diagnostic{Severity: severity, Summary: d.Summary, Detail: d.Detail})
	}
	return converted
}
