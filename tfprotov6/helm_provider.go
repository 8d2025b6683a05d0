package tfprotov6

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/time/rate"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// helmServer is the server of the Helm provider, which has the schemas of one major version of hashicorp/helm.
type helmServer struct {
	*server
	library chart.Library
	major   helmMajor
}

// helmSettings are what a session keeps of the provider block.
type helmSettings struct {
	*helmrelease.Provider
	// showsManifest says that `manifest` and `resources` are filled in.
	showsManifest bool
}

// NewHelm returns the server of the provider that stands in for that major version of hashicorp/helm, 2 or 3.
func NewHelm(sessions *session.Holder, library chart.Library, major int) proto.ProviderServer {
	h := &helmServer{server: &server{sessions: sessions}, library: library, major: helmMajor(major)}
	h.block = helmBlock{h, h.major.providerSchema()}
	h.resources = map[string]resource{"helm_release": releaseResource{h, h.major.releaseSchema()}}
	h.dataSources = map[string]dataSource{"helm_template": templateSource{h, h.major.templateSchema()}}
	return h.server
}

func (h *helmServer) settings() *helmSettings {
	return session.Shared[helmSettings](&h.session().Slots)
}

func (m helmMajor) providerSchema() *proto.Schema {
	var connection []*declared
	for _, s := range settings {
		connection = append(connection, s.asArgument())
	}
	parts := helmParts{attributes: []*declared{
		optional("helm_driver", tftypes.String, "Where a release's records are kept: `secret` or `configmap`. Defaults to `HELM_DRIVER`, else `secret`."),
		optional("repository_config_path", tftypes.String, "Helm's file of named repositories. Defaults to `"+m.variable("HELM_REPOSITORY_CONFIG")+"`, else Helm's own."),
		optional("registry_config_path", tftypes.String, "Helm's file of registry logins, which is only read. Defaults to `"+m.variable("HELM_REGISTRY_CONFIG")+"`, else Helm's own."),
		optional("repository_cache", tftypes.String, "Helm's folder for the indexes of named repositories. Defaults to `HELM_REPOSITORY_CACHE`, else Helm's own."),
		optional("plugins_path", tftypes.String, "Helm's folder of plugins, such as a downloader for `s3://`. Defaults to `"+m.variable("HELM_PLUGINS")+"`, else Helm's own."),
		optional("burst_limit", tftypes.Number, "How many discovery requests may be made at once. Defaults to `HELM_BURST_LIMIT`, else 300."),
		optional("debug", tftypes.Bool, "Log each revision's steps at the level INFO, and not DEBUG. Defaults to `HELM_DEBUG`."),
		protectedKindsArgument(), movedToClustersArgument(),
	}}
	var kubernetes helmParts
	kubernetes.attributes = connection
	kubernetes.addObject(m, "exec", execDescription, helmParts{attributes: execArguments()})
	parts.addObject(m, "kubernetes", "The connection to the cluster. No kubeconfig is read unless it is named.", kubernetes)
	parts.addObject(m, "experiments", "Further results.", helmParts{attributes: []*declared{
		optional("manifest", tftypes.Bool, "Fill in a release's `manifest` and `resources` from its `objects`."),
	}})
	parts.addList(m, m.registriesName(), "A login for an OCI registry. It is sent to that host alone, and is not stored.",
		required("url", tftypes.String, "The registry, such as `oci://registry.example.com`."),
		required("username", tftypes.String, "The user name."), required("password", tftypes.String, "The password or token."))
	if m == helm3 {
		parts.attributes = append(parts.attributes, optional("qps", tftypes.Number, "How many discovery requests may follow each second, after the burst. Defaults to `HELM_QPS`, else 50."))
	}
	return &proto.Schema{Block: body("Manages Helm releases.", parts.attributes, parts.blocks...)}
}

// variable returns the name of a variable that version 3 has renamed.
func (m helmMajor) variable(name string) string {
	if m == helm3 {
		return name + "_PATH"
	}
	return name
}

func (m helmMajor) registriesName() string {
	if m == helm3 {
		return "registries"
	}
	return "registry"
}

// helmBlock is the provider block of the Helm provider.
type helmBlock struct {
	*helmServer
	declared *proto.Schema
}

func (b helmBlock) schema() *proto.Schema { return b.declared }

func (b helmBlock) validate(config attributes) error {
	_, sessionErr := sessionSettings(config)
	_, driverErr := helmrelease.ParseDriver(config.text("helm_driver"))
	return errors.Join(sessionErr, driverErr)
}

func (b helmBlock) configure(config attributes) error {
	shared, sessionErr := sessionSettings(config)
	own, ownErr := b.settingsOf(config)
	if err := errors.Join(sessionErr, ownErr); err != nil {
		return err
	}
	run := b.sessions.Begin(shared)
	*b.settings() = own
	connection := oneObject(config.get("kubernetes"))
	if !payload.Known(connection) || !config.known("helm_driver") {
		return nil
	}
	values := attributes{}.with(payload.Object(connection))
	if paths := os.Getenv("KUBE_CONFIG_PATHS"); paths != "" && b.major == helm3 && (values.get("config_path") != nil || values.get("config_paths") != nil) {
		// In hashicorp/helm 3 the variable outranks both arguments, and a switch must lead to the same cluster.
		values = values.with(map[string]any{"config_path": nil, "config_paths": listOf(filepath.SplitList(paths))})
	}
	return configureConnection(run, values)
}

// The defaults are kubectl's for discovery.
const (
	defaultDiscoveryBurst = 300
	defaultDiscoveryQPS   = 50
)

func (b helmBlock) settingsOf(config attributes) (helmSettings, error) {
	text := func(name, variable string) string { return cmp.Or(payload.Text(config.get(name)), os.Getenv(variable)) }
	// As in hashicorp/helm, a variable that is no number or no boolean counts as unset.
	burst, _ := strconv.Atoi(text("burst_limit", "HELM_BURST_LIMIT"))
	qps, _ := strconv.ParseFloat(text("qps", "HELM_QPS"), 64)
	flag := func(value any, variable string) bool {
		isSet, _ := strconv.ParseBool(os.Getenv(variable))
		return value == true || value == nil && isSet
	}

	provider := &helmrelease.Provider{
		Library: b.library, Major: int(b.major), Verbose: flag(config.get("debug"), "HELM_DEBUG"),
		Discovery: rate.NewLimiter(rate.Limit(cmp.Or(max(qps, 0), defaultDiscoveryQPS)), cmp.Or(max(burst, 0), defaultDiscoveryBurst)),
		Charts: chart.Settings{
			RepositoryConfig: text("repository_config_path", b.major.variable("HELM_REPOSITORY_CONFIG")),
			RegistryConfig:   text("registry_config_path", b.major.variable("HELM_REGISTRY_CONFIG")),
			RepositoryCache:  text("repository_cache", "HELM_REPOSITORY_CACHE"),
			Plugins:          text("plugins_path", b.major.variable("HELM_PLUGINS")),
		},
		ChartsAreUnknown: !config.known(b.major.registriesName(), "repository_config_path", "registry_config_path", "repository_cache", "plugins_path"),
	}
	var driverErr error
	provider.Driver, driverErr = helmrelease.ParseDriver(text("helm_driver", "HELM_DRIVER"))
	own := helmSettings{Provider: provider, showsManifest: flag(payload.At(oneObject(config.get("experiments")), "manifest"), "TF_X_HELM_MANIFEST")}
	return own, errors.Join(driverErr, config.bind(b.major.registriesName(), &provider.Charts.Registries))
}

// oneObject returns an object that version 2 has as a list of at most one block. It may be nil or unknown.
func oneObject(tree any) any {
	blocks, isList := tree.([]any)
	switch {
	case !isList:
		return tree
	case len(blocks) == 0:
		return nil
	}
	return blocks[0]
}

func listOf(texts []string) []any {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}
