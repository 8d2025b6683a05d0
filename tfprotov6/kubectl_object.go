package tfprotov6

import (
	"cmp"
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
)

// kubectlObjectSource is the data source and the ephemeral resource kubectl_manifest.
type kubectlObjectSource struct{ *server }

var kubectlObjectSchema = &proto.Schema{Block: body("Reads one object of any kind, with nothing hidden. An object or a field that does not exist is an error.",
	append(kindArguments(),
		required("name", tftypes.String, "The object's name."),
		namespaceArgument("`default`"),
		optional("fields", stringMap, "Dotted paths to read, such as `spec.ports.0.port`, each under a name of your choice."),
		orComputed(optional("id", tftypes.String, "A made-up path, as the resource has.")),
		computed("uid", tftypes.String, "The object's uid."),
		computed("yaml", tftypes.String, "The object as YAML."),
		computed("json", tftypes.String, "The object as JSON."),
		computed("results", stringMap, "The values of `fields`, under the same names. An object or a list is JSON."),
	),
	kubectlWaitBlock(), single(timeoutsBlock("read")),
)}

func (kubectlObjectSource) schema() *proto.Schema { return kubectlObjectSchema }

func (kubectlObjectSource) validate(config attributes) error {
	return errors.Join(checkNamed(config, config.get("name"), config.get("namespace")), validateKubectlWait(config))
}

func (d kubectlObjectSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	query := kubectl.Query{Ref: cluster.Ref{
		APIVersion: config.text("api_version"), Kind: config.text("kind"), Name: config.text("name"), Namespace: cmp.Or(config.text("namespace"), sourceNamespace),
	}}
	c, connectErr := d.session().Provider()
	if err := errors.Join(connectErr, config.bind("fields", &query.Fields), config.bind("wait_for", &query.WaitFor)); err != nil {
		return nil, err
	}
	var found kubectl.Found
	err := timed(ctx, config, "read", func(ctx context.Context) (err error) {
		found, err = query.Read(ctx, c)
		return err
	})
	return map[string]any{"id": found.ID, "uid": found.UID, "yaml": found.YAML, "json": found.JSON, "results": textTree(found.Results)}, err
}
