package tfprotov6

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// This file serves the types that look at objects which are not theirs.

func kindArguments() []*declared {
	return []*declared{
		required("api_version", tftypes.String, "The API group and version, such as `apps/v1`."),
		required("kind", tftypes.String, "The kind, such as `Deployment`."),
	}
}

// sourceNamespace is where the data sources look if they name none, whatever the context says, as in hashicorp/kubernetes.
const sourceNamespace = "default"

func namespaceArgument(fallback string) *declared {
	return optional("namespace", tftypes.String, "The namespace. Defaults to "+fallback+". Ignored for a cluster-scoped kind.")
}

// checkNamed checks api_version and kind together with a name and namespace, any of which may be unknown.
func checkNamed(config attributes, name, namespace any) error {
	return object.CheckName(map[string]any{
		"apiVersion": config.get("api_version"), "kind": config.get("kind"),
		"metadata": map[string]any{"name": name, "namespace": namespace},
	}, "The object that is named here", "")
}

// observation says how to look at an object.
type observation struct {
	ref     cluster.Ref
	awaited bool
	options morph.Options
	// isPrinted says that plans print the view, so it also hides what the object's writers do.
	isPrinted bool
}

// observe returns the view of an object, with its status. If it is not to be awaited and does not exist, the view is null.
func (s *server) observe(ctx context.Context, values attributes, how observation) (morph.View, error) {
	own, err := visibilityIn(values)
	if err != nil {
		return morph.View{}, err
	}
	client, err := s.connect(values)
	if err != nil {
		return morph.View{}, err
	}
	var (
		handle cluster.Handle
		live   map[string]any
	)
	withWriters := func(live map[string]any) morph.Visibility { return s.writers().Possible(own, live) }
	if how.awaited {
		handle, live, err = awaitAny(ctx, client, how.ref, values, object.Hiding(withWriters))
	} else {
		handle, live, err = object.Get(ctx, client, how.ref)
	}
	if err != nil || live == nil {
		return morph.View{}, err
	}
	schema, err := client.Schema(ctx, handle.Resource)
	hiding.WarnOfUnmatched(ctx, handle.Ref.String(), hiding.Unmatched(own.Sensitive, live), schema)
	visibility := own
	if how.isPrinted {
		visibility = withWriters(live)
	}
	return morph.Show(live, schema, snapshot(how.options.With(visibility)), nil), object.Explain(err, handle.Ref, "read")
}

func snapshot(options morph.Options) morph.Options {
	options.Status, options.Snapshot = true, true
	return options
}

func awaitAny(ctx context.Context, client *session.Cluster, ref cluster.Ref, values attributes, options wait.Options) (cluster.Handle, map[string]any, error) {
	spec, err := waitOf(values)
	if spec == nil && err == nil {
		spec, err = wait.Compile(wait.Block{})
	}
	handle, openErr := object.OpenWhenServed(ctx, client, ref)
	if err := errors.Join(err, openErr); err != nil {
		return handle, nil, err
	}
	live, err := spec.For(ctx, handle, options)
	return handle, live, err
}
