package typed

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// isStarting reports whether the object is new, or its last wait failed.
func (o *operation) isStarting() bool { return o.state == nil || o.private.isUnfinished() }

// awaitsStatus reports whether the plan has promised dependents a new status.
func (o *operation) awaitsStatus() bool { return !payload.Known(o.plan["status"]) }

func (*operation) alwaysWaits() bool { return true }

// waitForResult waits for the object that was just written.
func (o *operation) waitForResult(ctx context.Context, block wait.Block) error {
	spec, err := wait.Compile(block)
	if err != nil {
		return err
	}
	return o.result.Await(ctx, spec)
}

// waitForObject waits for an object that a controller makes.
func (o *operation) waitForObject(ctx context.Context, ref cluster.Ref) error {
	handle, err := object.OpenWhenServed(ctx, o.client, ref)
	if err == nil {
		_, err = new(wait.Spec).For(ctx, handle, wait.Options{})
	}
	return err
}

// waitIf returns a kind's await function, which waits for the block if the boolean argument is true and when reports
// true for the write.
func waitIf(argument string, when func(*operation) bool, block wait.Block) func(context.Context, *operation) error {
	return func(ctx context.Context, o *operation) error {
		if o.plan[argument] != true || !when(o) {
			return nil
		}
		return withSkipWaitAdvice(o.waitForResult(ctx, block), argument)
	}
}

var (
	readiness = wait.Block{Ready: true}
	rollout   = wait.Block{Rollout: true}
)

// withSkipWaitAdvice adds advice to the error of a failed wait: which argument turns the wait off.
func withSkipWaitAdvice(err error, argument string) error {
	failed, ok := errors.AsType[*problem.Problem](err)
	if !ok {
		return err
	}
	return problem.New(failed.Summary, "%s\n\nTo go on without waiting, set %s = false.", failed.Detail, argument).At(argument).Because(err)
}
