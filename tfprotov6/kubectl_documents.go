package tfprotov6

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/kustomize"
)

// This file has the kubectl provider's data sources that need no cluster.

func documentsResults(idDescription string) []*declared {
	return []*declared{
		orComputed(optional("id", tftypes.String, idDescription)),
		computed("documents", stringList, "Each document as it was written."),
		computed("manifests", stringMap, "Each document with sorted keys, under a made-up path such as `/apis/apps/v1/namespaces/shop/deployments/web`."),
	}
}

func resultsOfDocuments(documents kubectl.Documents, id string) map[string]any {
	return map[string]any{"id": id, "documents": listOf(documents.Texts), "manifests": textTree(documents.Manifests)}
}

// fileDocumentsSource is the data source kubectl_file_documents.
type fileDocumentsSource struct{}

var fileDocumentsSchema = &proto.Schema{Block: body("Splits YAML into its documents, for `for_each`.",
	append(documentsResults("The SHA-256 of `content`."), required("content", tftypes.String, "The text.")))}

func (fileDocumentsSource) schema() *proto.Schema { return fileDocumentsSchema }

func (fileDocumentsSource) validate(attributes) error { return nil }

func (fileDocumentsSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	var documents kubectl.Documents
	err := documents.Add(ctx, "content", config.text("content"))
	return resultsOfDocuments(documents, kubectl.Digest(config.text("content"))), err
}

// pathDocumentsSource is the data source kubectl_path_documents.
type pathDocumentsSource struct{ render RenderTemplate }

var pathDocumentsSchema = &proto.Schema{Block: body("Renders YAML files as templates, and splits them into their documents.",
	append(documentsResults("The SHA-256 of the documents."), patternArgument(),
		optional("vars", stringMap, "The templates' variables."),
		sensitive(optional("sensitive_vars", stringMap, "Further variables, which outrank `vars`. The results are not sensitive.")),
		optional("disable_template", tftypes.Bool, "Take the files as they are."),
	))}

func patternArgument() *declared {
	return required("pattern", tftypes.String, "A glob, such as `manifests/*.yaml`. It may match nothing.")
}

func (pathDocumentsSource) schema() *proto.Schema { return pathDocumentsSchema }

func (pathDocumentsSource) validate(attributes) error { return nil }

func (d pathDocumentsSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	variables, secrets := map[string]string{}, map[string]string{}
	files, globErr := matchFiles(config)
	if err := errors.Join(globErr, config.bind("vars", &variables), config.bind("sensitive_vars", &secrets)); err != nil {
		return nil, err
	}
	all := map[string]string{}
	maps.Copy(all, variables)
	maps.Copy(all, secrets)

	var documents kubectl.Documents
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, problem.New("A file cannot be read", "pattern matches what cannot be read as a file: %w.", err)
		}
		text := string(content)
		if config.get("disable_template") != true {
			text, err = d.render(file, text, all)
		}
		if err != nil {
			return nil, problem.New("A template cannot be rendered", "%s\n\nTo take the files as they are, set disable_template = true.",
				kubectl.Redact(err.Error(), slices.Collect(maps.Values(secrets))))
		}
		if err := documents.Add(ctx, file, text); err != nil {
			return nil, err
		}
	}
	return resultsOfDocuments(documents, kubectl.Digest(documents.Texts...)), nil
}

func matchFiles(config attributes) ([]string, error) {
	files, err := filepath.Glob(config.text("pattern"))
	if err != nil {
		return nil, problem.New("Invalid pattern", "pattern is no glob: %w. Check its brackets and backslashes.", err).At("pattern")
	}
	slices.Sort(files)
	return files, nil
}

// filenameListSource is the data source kubectl_filename_list.
type filenameListSource struct{}

var filenameListSchema = &proto.Schema{Block: body("Lists the files that a glob matches.", []*declared{
	patternArgument(),
	orComputed(optional("id", tftypes.String, "A SHA-256 of the matches.")),
	computed("matches", stringList, "The paths, sorted."),
	computed("basenames", stringList, "The same without their folders."),
})}

func (filenameListSource) schema() *proto.Schema { return filenameListSchema }

func (filenameListSource) validate(attributes) error { return nil }

func (filenameListSource) read(_ context.Context, config attributes) (map[string]any, error) {
	files, err := matchFiles(config)
	var names, numbered []string
	for i, file := range files {
		names, numbered = append(names, filepath.Base(file)), append(numbered, strconv.Itoa(i)+file)
	}
	return map[string]any{"id": kubectl.Digest(numbered...), "matches": listOf(files), "basenames": listOf(names)}, err
}

// kustomizeDocumentsSource is the data source kubectl_kustomize_documents.
type kustomizeDocumentsSource struct{}

var kustomizeDocumentsSchema = &proto.Schema{Block: body("Builds a kustomization. It needs no program and no cluster, and runs no plugin.", []*declared{
	required("target", tftypes.String, "The folder that has the `kustomization.yaml`, or its Git address."),
	optional("load_restrictor", tftypes.String, "`none` lets a kustomization read files outside its own folder. The default is `rootOnly`."),
	optional("add_managed_by_label", tftypes.Bool, "Add the label `app.kubernetes.io/managed-by` to each object."),
	orComputed(optional("id", tftypes.String, "The same as `target`.")),
	computed("documents", stringList, "Each object as Kustomize prints it, in the order of the kustomization."),
})}

func (kustomizeDocumentsSource) schema() *proto.Schema { return kustomizeDocumentsSchema }

func (kustomizeDocumentsSource) validate(config attributes) error {
	return checkChoice(config, "load_restrictor", "rootOnly", "none")
}

func (kustomizeDocumentsSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	documents, err := kustomize.BuildEach(ctx, kustomize.Source{
		Path: config.text("target"), AllowRemote: true, AllowOutside: config.text("load_restrictor") == "none",
		AddsManagedBy: config.get("add_managed_by_label") == true,
	})
	return map[string]any{"id": config.text("target"), "documents": listOf(documents)}, err
}
