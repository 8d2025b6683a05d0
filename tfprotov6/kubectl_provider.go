package tfprotov6

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// kubectlServer is the server of the kubectl provider.
type kubectlServer struct {
	*server
	major kubectl.Major
}

// RenderTemplate renders a file's text as an HCL template. Only the kubectl provider links the functions that a template may call.
type RenderTemplate func(file, text string, variables map[string]string) (string, error)

// NewKubectl returns the server of the provider that stands in for that major version of the kubectl providers.
func NewKubectl(sessions *session.Holder, major kubectl.Major, render RenderTemplate) proto.ProviderServer {
	k := &kubectlServer{server: &server{sessions: sessions, standsInForSDK: true}, major: major}
	k.block = kubectlBlock{k, kubectlProviderSchema()}
	k.resources = map[string]resource{
		kubectl.ResourceType:     kubectlResource{k, kubectlManifestSchema(major)},
		"kubectl_server_version": kubectlVersionResource{k.server},
	}
	k.dataSources = map[string]dataSource{
		"kubectl_file_documents":      fileDocumentsSource{},
		"kubectl_filename_list":       filenameListSource{},
		"kubectl_kustomize_documents": kustomizeDocumentsSource{},
		"kubectl_path_documents":      pathDocumentsSource{render},
		"kubectl_server_version":      kubectlVersionSource{k.server},
		kubectl.ResourceType:          kubectlObjectSource{k.server},
	}
	k.ephemerals = map[string]dataSource{kubectl.ResourceType: kubectlObjectSource{k.server}}
	return k.server
}

func (k *kubectlServer) settings() kubectl.Provider {
	return kubectl.Provider{Major: k.major, Retries: session.Shared[kubectl.Provider](&k.session().Slots).Retries}
}

// kubeconfigVariables stand in for config_path, in this order.
var kubeconfigVariables = []string{"KUBE_CONFIG", "KUBECONFIG", "KUBE_CONFIG_PATH"}

const defaultKubeconfig = "~/.kube/config"

func kubectlProviderSchema() *proto.Schema {
	arguments := []*declared{
		optional("config_path", tftypes.String, "A kubeconfig file. Defaults to `"+strings.Join(kubeconfigVariables, "`, else `")+"`, else `"+defaultKubeconfig+"`."),
		optional("config_paths", stringList, "Kubeconfig files to merge. They count only if `config_path` is `\"\"`, or its default does not exist. Defaults to `KUBE_CONFIG_PATHS`."),
		optional("load_config_file", tftypes.Bool, "Whether to read a kubeconfig. Defaults to `KUBE_LOAD_CONFIG_FILE`, else true. With an `exec` block none is read."),
		optional("apply_retry_count", tftypes.Number, "For how many pauses, of 3 to 30 seconds, a write that the server refuses is tried again. "+
			"Defaults to 1. `KUBECTL_PROVIDER_APPLY_RETRY_COUNT` outranks it. A wait that has failed is not repeated."),
		optional("lazy_load", tftypes.Bool, "Has no effect, since a connection is always made at its first use."),
		protectedKindsArgument(), movedToClustersArgument(),
	}
	for _, s := range settings {
		if s.name != "config_path" && s.name != "config_paths" {
			arguments = append(arguments, s.asArgument())
		}
	}
	return &proto.Schema{Block: body("Manages Kubernetes objects from their YAML.", arguments, block("exec", execDescription, execArguments()))}
}

// kubectlBlock is the provider block of the kubectl provider.
type kubectlBlock struct {
	*kubectlServer
	declared *proto.Schema
}

func (b kubectlBlock) schema() *proto.Schema { return b.declared }

func (kubectlBlock) validate(config attributes) error {
	_, err := sessionSettings(config)
	return err
}

func (b kubectlBlock) configure(config attributes) error {
	shared, sessionErr := sessionSettings(config)
	stated, statedErr := kubectlConnection(config)
	retries, retriesErr := applyRetries(config)
	if err := errors.Join(sessionErr, statedErr, retriesErr); err != nil {
		return err
	}
	run := b.sessions.Begin(shared)
	session.Shared[kubectl.Provider](&run.Slots).Retries = retries
	if !config.known("load_config_file") {
		return nil
	}
	return connectAsStated(run, stated, config)
}

func applyRetries(config attributes) (int, error) {
	const variable = "KUBECTL_PROVIDER_APPLY_RETRY_COUNT"
	count, err := strconv.Atoi(cmp.Or(os.Getenv(variable), payload.Text(config.get("apply_retry_count")), "1"))
	if err != nil {
		return 0, problem.New("Invalid apply_retry_count", "apply_retry_count, or %s in its place, is not a whole number.", variable)
	}
	return count, nil
}

// kubectlConnection returns the connection's settings, with the kubeconfig that the kubectl providers would read.
func kubectlConnection(config attributes) (map[string]any, error) {
	stated, statedErr := statedSettings(config.with(map[string]any{"config_path": ""}))
	loads, loadsErr := setting{t: tftypes.Bool, variables: "KUBE_LOAD_CONFIG_FILE"}.fromEnvironment()
	if err := errors.Join(statedErr, loadsErr); err != nil {
		return nil, err
	}
	listed := stated["config_paths"]
	delete(stated, "config_path")
	delete(stated, "config_paths")
	if cmp.Or(config.get("load_config_file"), loads) == false || !morph.IsZero(config.get("exec")) {
		return stated, nil
	}

	switch named := config.get("config_path"); {
	case named == nil:
		listed = ambientKubeconfigs(listed, stated["host"] != nil)
	case named != "":
		stated["config_path"], listed = named, nil
	}
	if listed != nil {
		stated["config_paths"] = listed
	}
	return stated, nil
}

// ambientKubeconfigs returns the files to read if config_path is not set. Listed is config_paths.
// A default file that does not exist gives way to whatever else the block has, and to the credentials of a pod.
func ambientKubeconfigs(listed any, hasHost bool) any {
	named := defaultKubeconfig
	if at := slices.IndexFunc(kubeconfigVariables, func(name string) bool { return os.Getenv(name) != "" }); at >= 0 {
		named = os.Getenv(kubeconfigVariables[at])
	}
	paths := filepath.SplitList(named)
	exists := slices.ContainsFunc(paths, func(path string) bool {
		_, err := os.Stat(cluster.ExpandHome(path))
		return !errors.Is(err, fs.ErrNotExist)
	})
	if !exists && (listed != nil || hasHost || os.Getenv("KUBERNETES_SERVICE_HOST") != "") {
		return listed
	}
	return listOf(paths)
}
