package tfprotov6

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// setting is an argument of both the provider block and kube_config.
type setting struct {
	name string
	t    tftypes.Type
	// variables stand in for the provider block's argument, never for kube_config's.
	variables   string
	description string
}

var settings = []setting{
	{"host", tftypes.String, "KUBE_HOST", "The API server's address. Without a scheme it is https."},
	{"username", tftypes.String, "KUBE_USER KUBE_USERNAME", "The user name for basic authentication."},
	{"password", tftypes.String, "KUBE_PASSWORD", "The password for basic authentication."},
	{"insecure", tftypes.Bool, "KUBE_INSECURE", "Skip verifying the server's certificate."},
	{"tls_server_name", tftypes.String, "KUBE_TLS_SERVER_NAME", "The name to expect in the server's certificate, if it is not the host's."},
	{"client_certificate", tftypes.String, "KUBE_CLIENT_CERT_DATA", "A client certificate, as PEM."},
	{"client_key", tftypes.String, "KUBE_CLIENT_KEY_DATA", "The client certificate's key, as PEM."},
	{"cluster_ca_certificate", tftypes.String, "KUBE_CLUSTER_CA_CERT_DATA", "The certificates that the server's is verified against, as PEM."},
	{"config_path", tftypes.String, "KUBE_CONFIG_PATH", "A kubeconfig file. A leading `~` is the home folder."},
	{"config_paths", stringList, "KUBE_CONFIG_PATHS", "Kubeconfig files to merge, as kubectl does. Ignored beside `config_path`."},
	{"config_context", tftypes.String, "KUBE_CTX", "The kubeconfig's context to use instead of its current one."},
	{"config_context_auth_info", tftypes.String, "KUBE_CTX_AUTH_INFO", "The kubeconfig's user to use instead of the context's."},
	{"config_context_cluster", tftypes.String, "KUBE_CTX_CLUSTER", "The kubeconfig's cluster to use instead of the context's."},
	{"token", tftypes.String, "KUBE_TOKEN", "A bearer token."},
	{"proxy_url", tftypes.String, "KUBE_PROXY_URL", "An http, https or socks5 proxy for all requests."},
}

// asArgument declares the setting for a provider block.
func (s setting) asArgument() *declared {
	return optional(s.name, s.t, s.description+" Defaults to `"+strings.Join(strings.Fields(s.variables), "` or `")+"`.")
}

// mayComeFromEnvironment reports whether the setting's variable stands in for an argument that the provider block leaves out.
func (s setting) mayComeFromEnvironment(config attributes) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return !morph.IsZero(config.get(name)) })
	}
	hasCredentials := has("token", "exec") || (has("client_certificate") && has("client_key")) || (has("username") && has("password"))
	isComplete := has("host") && has("cluster_ca_certificate", "insecure") && hasCredentials
	namesKubeconfig := has("config_path", "config_paths", "config_context", "config_context_auth_info", "config_context_cluster")
	if isComplete && !namesKubeconfig {
		// A kubeconfig or a credential that is exported for another cluster would bring its namespace or its user.
		return s.name == "proxy_url" || s.name == "tls_server_name"
	}
	// config_path would win over config_paths, so its variable must not.
	return s.name != "config_path" || !has("config_paths")
}

const execDescription = "A credential plugin, such as `aws eks get-token`. It must answer within 30 seconds and gets no terminal."

func execArguments() []*declared {
	return []*declared{
		required("api_version", tftypes.String, "`client.authentication.k8s.io/v1` or `client.authentication.k8s.io/v1beta1`."),
		required("command", tftypes.String, "The program to run."),
		optional("args", stringList, "Its arguments."),
		optional("env", stringMap, "Variables to add to its environment."),
	}
}

// secretSettings may hold credentials. They are sensitive where they are stored, which is in kube_config.
var secretSettings = []string{"password", "token", "client_certificate", "client_key", "proxy_url", "config_raw", "env"}

// targetSettings say which cluster is meant, and not who signs in.
var targetSettings = []string{
	"host", "cluster_ca_certificate", "config_path", "config_paths", "config_raw", "config_context", "config_context_cluster", "proxy_url",
}

func kubeConfigArgument() *declared {
	exec := execArguments()
	members := []*declared{optional("config_raw", tftypes.String, "The text of a kubeconfig."), optionalObject("exec", execDescription, exec...)}
	for _, s := range settings {
		members = append(members, optional(s.name, s.t, s.description))
	}
	for _, member := range slices.Concat(members, exec) {
		member.Sensitive = slices.Contains(secretSettings, member.Name)
	}
	return optionalObject("kube_config", "A connection for this resource alone, in place of the provider's. "+
		"It reads no environment variables, and is stored in the state.", members...)
}

// connect returns the cluster of a resource: that of its kube_config, else the provider's.
func (s *server) connect(values attributes) (*session.Cluster, error) {
	if values.get("kube_config") == nil {
		return s.session().Provider()
	}
	own, err := ownSettings(values)
	if err != nil {
		return nil, err
	}
	return s.session().For(own)
}

// reachable is connect for what can do without. It returns nil if the connection is unknown or unusable.
func (s *server) reachable(values attributes) *session.Cluster {
	c, _ := s.connect(values)
	return c
}

func ownSettings(values attributes) (cluster.Settings, error) {
	own := cluster.Settings{Prefix: "kube_config."}
	if !values.known("kube_config") {
		return own, cluster.ErrUnknownSettings
	}
	if err := values.bind("kube_config", &own); err != nil {
		return own, err
	}
	if err := own.Check(); err != nil || own.NamesCluster() {
		return own, err
	}
	return own, problem.New("Invalid connection settings", "kube_config does not say where the cluster is. "+
		"Set host, config_path or config_raw in it, or remove it to use the provider's connection.").Because(cluster.ErrNoAccess)
}

func validateKubeConfig(config attributes) error {
	if config.get("kube_config") == nil || !config.known("kube_config") {
		return nil
	}
	_, err := ownSettings(config)
	return err
}

// sameTarget reports whether two sets of values are sure to name the same cluster.
func sameTarget(a, b attributes) bool {
	if a.get("kube_config") == unknown || b.get("kube_config") == unknown {
		return false
	}
	return !slices.ContainsFunc(targetSettings, func(name string) bool {
		return !payload.Equal(a.object("kube_config")[name], b.object("kube_config")[name])
	})
}
