package tfprotov6

import (
	"context"
	"slices"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/kustomize"
)

// kustomizationSource is the data source kubernetes_kustomization.
type kustomizationSource struct{}

var kustomizationSchema = &proto.Schema{Block: body(
	"Builds a kustomization as `kubectl kustomize` does, for `kubernetes_bundle`. It needs no program and no cluster, and runs no plugin.",
	[]*declared{
		optional("path", tftypes.String, "The folder that has the `kustomization.yaml` or, with `allow_remote`, its Git address."),
		sensitive(optional("files", stringMap, "Texts by their names relative to `path`, in place of the files on disk. "+
			"Without `path` they are all there is, and one must be `kustomization.yaml`.")),
		optional("allow_remote", tftypes.Bool, "Fetch the URLs and Git repositories that the kustomization names, in every plan. Repositories need `git`."),
		optional("load_restrictor", tftypes.String, "`\"none\"` lets a kustomization read files outside its own folder, as kubectl's `--load-restrictor` does. The default is `\"root_only\"`."),
		sensitive(computed("yaml", tftypes.String, "The objects, as multi-document YAML.")),
	},
)}

func (kustomizationSource) schema() *proto.Schema { return kustomizationSchema }

func (kustomizationSource) validate(config attributes) error {
	hasPath := config.get("path") == unknown || config.text("path") != ""
	if !hasPath && config.get("files") == nil {
		return problem.New("Nothing to build", "Set path to a kustomization's folder, files to its texts, or both.")
	}
	if restrictor := config.text("load_restrictor"); !slices.Contains([]string{"", "none", "root_only"}, restrictor) {
		return problem.New("Invalid load_restrictor", `load_restrictor is %q. Write "root_only" or "none".`, restrictor)
	}
	return nil
}

func (kustomizationSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	source := kustomize.Source{
		Path:         config.text("path"),
		AllowRemote:  config.get("allow_remote") == true,
		AllowOutside: config.text("load_restrictor") == "none",
	}
	if err := config.bind("files", &source.Files); err != nil {
		return nil, err
	}
	text, err := kustomize.Build(ctx, source)
	return map[string]any{"yaml": text}, err
}
