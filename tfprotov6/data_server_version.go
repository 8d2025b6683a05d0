package tfprotov6

import (
	"context"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// versionSource is the data source kubernetes_server_version.
type versionSource struct{ *server }

var versionSourceSchema = &proto.Schema{Block: body("Reads the API server's release.", []*declared{
	orComputed(optional("id", tftypes.String, "The same as `version`.")),
	computed("version", tftypes.String, "The release without its leading `v`, such as `1.34.3`."),
	computed("git_version", tftypes.String, "The release's tag, such as `v1.34.3`."),
	computed("major", tftypes.String, "The major version."),
	computed("minor", tftypes.String, "The minor version. Some vendors add a `+`."),
	computed("git_commit", tftypes.String, "The commit that the server was built from."),
	computed("git_tree_state", tftypes.String, "Whether that source tree was `clean` or `dirty`."),
	computed("build_date", tftypes.String, "When the server was built."),
	computed("go_version", tftypes.String, "The Go release that built it."),
	computed("compiler", tftypes.String, "The Go compiler that built it."),
	computed("platform", tftypes.String, "Its operating system and architecture."),
	kubeConfigArgument(),
})}

func (versionSource) schema() *proto.Schema { return versionSourceSchema }

func (versionSource) validate(config attributes) error { return validateKubeConfig(config) }

func (d versionSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	client, err := d.connect(config)
	if err != nil {
		return nil, err
	}
	info, err := client.Version(ctx)
	version := strings.TrimPrefix(info.GitVersion, "v")
	return map[string]any{
		"id": version, "version": version, "git_version": info.GitVersion,
		"major": info.Major, "minor": info.Minor, "git_commit": info.GitCommit, "git_tree_state": info.GitTreeState,
		"build_date": info.BuildDate, "go_version": info.GoVersion, "compiler": info.Compiler, "platform": info.Platform,
	}, object.Explain(err, cluster.Ref{Kind: "The server's version"}, "read")
}
