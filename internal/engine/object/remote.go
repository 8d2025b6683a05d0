package object

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// remote makes the requests about one object. The redactor sees all that goes either
// way, so that no warning or refusal can quote a hidden value that it does not know.
type remote struct {
	handle   cluster.Handle
	redactor *apierror.Redactor
}

type request func(context.Context) (map[string]any, error)

func (r remote) do(ctx context.Context, sent map[string]any, send request) (map[string]any, error) {
	// Every write passes here, so this is what keeps a placeholder from reaching the cluster.
	if err := placeholderError(r.handle.Ref.String(), morph.Placeholders(sent)); err != nil {
		return nil, err
	}
	inner, warnings := problem.Collect(ctx)
	answer, err := send(inner)
	r.redactor.Note(sent, answer)
	for _, warning := range warnings.List() {
		problem.Warn(ctx, problem.New(warning.Summary, "%s: %s", r.handle.Ref, r.redactor.Text(warning.Detail)))
	}
	return answer, err
}

func (r remote) get(ctx context.Context) (map[string]any, error) { return r.do(ctx, nil, r.handle.Get) }

func (r remote) apply(ctx context.Context, body map[string]any, how cluster.Write) (map[string]any, error) {
	return r.do(ctx, body, func(ctx context.Context) (map[string]any, error) { return r.handle.Apply(ctx, body, how) })
}

// rewrite turns live into wanted by a merge patch, which the server refuses if the object has changed since it was read.
func (r remote) rewrite(ctx context.Context, live, wanted map[string]any, how cluster.Write) (map[string]any, error) {
	patch := mergePatch(live, wanted)
	if len(patch) == 0 {
		return live, nil
	}
	r.redactor.Note(wanted)
	return r.do(ctx, patch, func(ctx context.Context) (map[string]any, error) {
		return r.handle.MergePatch(ctx, forVersionOf(live, patch), how)
	})
}

func (r remote) create(ctx context.Context, body map[string]any, how cluster.Write) (map[string]any, error) {
	return r.do(ctx, body, func(ctx context.Context) (map[string]any, error) { return r.handle.PostNew(ctx, body, how) })
}

// update is rewrite for a user who may have either the right to patch or the right to update.
func (r remote) update(ctx context.Context, live, wanted map[string]any, how cluster.Write) (map[string]any, error) {
	answer, refused := r.rewrite(ctx, live, wanted, how)
	if !apierror.Is(refused, apierror.Forbidden) {
		return answer, refused
	}
	return r.do(ctx, wanted, func(ctx context.Context) (map[string]any, error) { return r.handle.Put(ctx, wanted, how) })
}

func (r remote) dryRunPost(ctx context.Context, body map[string]any, manager string) error {
	_, err := r.do(ctx, body, func(ctx context.Context) (map[string]any, error) {
		return r.handle.Metadata().TryCreate(ctx, body, manager)
	})
	return err
}

func (r remote) delete(ctx context.Context, only cluster.Precondition, propagation metav1.DeletionPropagation) (map[string]any, error) {
	return r.do(ctx, nil, func(ctx context.Context) (map[string]any, error) { return r.handle.Delete(ctx, only, propagation) })
}

// forVersionOf makes the server refuse a body or a patch if the object is no longer as in live.
func forVersionOf(live, body map[string]any) map[string]any {
	return payload.With(body, payload.Meta(live, "resourceVersion"), "metadata", "resourceVersion")
}

// mergePatch returns the JSON merge patch that turns one object into another.
func mergePatch(from, to map[string]any) map[string]any {
	patch := map[string]any{}
	for key := range from {
		if _, kept := to[key]; !kept {
			patch[key] = nil
		}
	}
	for key, value := range to {
		old, wasObject := from[key].(map[string]any)
		fields, isObject := value.(map[string]any)
		switch {
		case payload.Equal(from[key], value):
		case wasObject && isObject:
			patch[key] = mergePatch(old, fields)
		default:
			patch[key] = value
		}
	}
	return patch
}
