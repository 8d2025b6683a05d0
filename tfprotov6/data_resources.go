package tfprotov6

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/query"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// listSource is the data source kubernetes_resources.
type listSource struct{ *server }

var listSourceSchema = &proto.Schema{Version: 1, Block: body("Lists objects of any kind.",
	append(kindArguments(),
		namespaceArgument("`default`"),
		optional("all_namespaces", tftypes.Bool, "List the objects of every namespace."),
		optional("label_selector", tftypes.String, "A selector such as `app=web,tier!=cache`."),
		optional("field_selector", tftypes.String, "A selector such as `status.phase=Running`."),
		optional("limit", tftypes.Number, "The most objects to return. Unset or 0, there is no limit."),
		computed("objects", dynamic, "The objects, with their status. A hidden value reads as a placeholder. The provider's `object_shape` decides their shape."),
		sensitive(computed("sensitive_objects", dynamic, "For each of `objects`, its hidden values at their own paths, or null.")),
		sensitiveFieldsArgument(), kubeConfigArgument(),
	),
)}

func (listSource) schema() *proto.Schema { return listSourceSchema }

func (listSource) validate(config attributes) error {
	_, err := selectionOf(config)
	return errors.Join(err, checkNamed(config, unknown, config.get("namespace")), validateShared(config))
}

func selectionOf(config attributes) (cluster.Selection, error) {
	selection := cluster.Selection{Namespace: config.text("namespace"), Labels: config.text("label_selector"), Fields: config.text("field_selector")}
	invalid := func(name, format string, args ...any) (cluster.Selection, error) {
		return selection, problem.New("Invalid selection", name+" "+format, args...).At(name)
	}
	if err := query.CheckSelectors(selection.Labels, selection.Fields); err != nil {
		return selection, err
	}
	if selection.Namespace != "" && config.get("all_namespaces") == true {
		return invalid("all_namespaces", "cannot be combined with namespace. Keep one of them.")
	}
	if number, ok := config.get("limit").(json.Number); ok {
		limit, err := strconv.Atoi(string(number))
		selection.Limit = limit
		if err != nil || limit < 0 {
			return invalid("limit", "is %s. Use a whole number, or 0 for no limit.", number)
		}
	}
	return selection, nil
}

func (d listSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	selection, selectionErr := selectionOf(config)
	sensitive, pathsErr := sensitivePaths(config)
	client, connectErr := d.connect(config)
	shape, shapeErr := d.sourceShape()
	if err := errors.Join(selectionErr, pathsErr, connectErr, shapeErr); err != nil {
		return nil, err
	}
	if selection.Namespace == "" && config.get("all_namespaces") != true {
		selection.Namespace = sourceNamespace
	}
	ref := cluster.Ref{APIVersion: config.text("api_version"), Kind: config.text("kind")}
	views, err := listViews(ctx, client, ref, selection, snapshot(morph.Options{Shape: shape, Sensitive: sensitive}))
	objects, hidden := make([]any, len(views)), make([]any, len(views))
	for i, view := range views {
		objects[i], hidden[i] = view.Object, view.Hidden
	}
	return map[string]any{"objects": objects, "sensitive_objects": hidden}, object.Explain(err, ref, "listed")
}

func listViews(ctx context.Context, client *session.Cluster, ref cluster.Ref, selection cluster.Selection, options morph.Options) ([]morph.View, error) {
	resource, err := client.Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return nil, err
	}
	schema, err := client.Schema(ctx, resource)
	if err != nil {
		return nil, err
	}
	objects, err := client.List(ctx, resource, selection)
	if len(objects) > 0 {
		hiding.WarnOfUnmatched(ctx, "any listed "+ref.Kind, hiding.Unmatched(options.Sensitive, objects...), schema)
	}
	views := make([]morph.View, len(objects))
	for i, object := range objects {
		views[i] = morph.Show(object, schema, options, nil)
	}
	return views, err
}
