package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// ErrNotInKubeconfig is an ErrNoAccess that the apply may still fix: the kubeconfig file, or its entry for the cluster,
// does not exist.
var ErrNotInKubeconfig = fmt.Errorf("%w: no kubeconfig has it", ErrNoAccess)

// missingFromKubeconfigError reports an entry that the kubeconfig lacks. For a file the error is ErrNotInKubeconfig,
// because the apply may still add the entry. That cannot happen to config_raw.
func (s Settings) missingFromKubeconfigError(argument, format string, args ...any) error {
	fault := s.invalidArgumentError(argument, format, args...)
	if s.ConfigRaw != "" || !s.hasKubeconfig() {
		return fault
	}
	return fault.Because(ErrNotInKubeconfig)
}

// restConfig resolves the settings to a client-go configuration and the default namespace.
// It builds the one context itself, because client-go's loaders fall back to localhost
// and to in-cluster credentials.
func (s Settings) restConfig() (*rest.Config, string, error) {
	file, access, err := s.loadKubeconfig()
	if err != nil {
		return nil, "", err
	}
	context, err := s.chooseContext(file)
	if err != nil {
		return nil, "", err
	}
	server := s.overrideCluster(file.Clusters[context.Cluster])
	if err := s.checkServer(server); err != nil {
		return nil, "", err
	}
	resolved := api.Config{
		CurrentContext: "resolved",
		Contexts:       map[string]*api.Context{"resolved": {Cluster: "resolved", AuthInfo: context.AuthInfo}},
		Clusters:       map[string]*api.Cluster{"resolved": server},
		AuthInfos:      map[string]*api.AuthInfo{context.AuthInfo: s.overrideUser(file.AuthInfos[context.AuthInfo])},
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(resolved, "resolved", &clientcmd.ConfigOverrides{}, access).ClientConfig()
	if err != nil {
		return nil, "", s.invalidArgumentError(s.kubeconfigArgument(), "cannot be used: %v.", err)
	}
	return config, cmp.Or(context.Namespace, "default"), nil
}

// checkServer validates the server and proxy URLs. It must run before client-go's validation, whose errors would quote
// a URL with its password.
func (s Settings) checkServer(server *api.Cluster) error {
	switch {
	case server.Server == "":
		return s.missingFromKubeconfigError(s.kubeconfigArgument(), "gives no server for the context in use. Set config_context, or host.")
	case checkURL(server.Server, serverSchemes...) != nil:
		return s.invalidArgumentError(s.kubeconfigArgument(), "gives a server that is not an address. Write it as https://HOST or https://HOST:PORT.")
	case server.ProxyURL != "" && checkURL(server.ProxyURL, proxySchemes...) != nil:
		return s.invalidArgumentError(s.kubeconfigArgument(), "gives a proxy-url that is not a proxy's address.")
	}
	return nil
}

// hostArgument names the argument that the server's address comes from.
func (s Settings) hostArgument() string {
	if s.Host != "" {
		return "host"
	}
	return s.kubeconfigArgument()
}

func (s Settings) kubeconfigArgument() string {
	name, _ := firstSet(argument{"config_raw", s.ConfigRaw != ""}, argument{"config_path", s.ConfigPath != ""},
		argument{"config_paths", len(s.ConfigPaths) > 0}, argument{"host", true})
	return name
}

func (s Settings) loadKubeconfig() (*api.Config, clientcmd.ConfigAccess, error) {
	// Do not pass on the parser's error, which may quote a credential from the kubeconfig.
	const broken = "is not a valid kubeconfig. `kubectl config view --kubeconfig FILE` shows what is wrong with it."
	if s.ConfigRaw != "" {
		file, err := clientcmd.Load([]byte(s.ConfigRaw))
		if err != nil {
			return nil, nil, s.invalidArgumentError("config_raw", broken)
		}
		return file, nil, nil
	}
	paths, err := s.kubeconfigPaths()
	if err != nil || len(paths) == 0 {
		return api.NewConfig(), nil, err
	}
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: paths}
	file, err := rules.Load()
	if err != nil {
		bad := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			_, err := clientcmd.LoadFromFile(path)
			return err == nil
		})
		return nil, nil, s.invalidArgumentError(s.kubeconfigArgument(), "names %s, which "+broken, strings.Join(bad, ", "))
	}
	return file, rules, nil
}

// kubeconfigPaths returns the files to merge. As in KUBECONFIG, a list may name files that don't exist, but not only those.
func (s Settings) kubeconfigPaths() ([]string, error) {
	named := s.ConfigPaths
	if s.ConfigPath != "" {
		named = []string{s.ConfigPath}
	}
	var paths []string
	for _, path := range named {
		path = ExpandHome(path)
		if _, err := os.ReadFile(path); err == nil {
			paths = append(paths, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, s.invalidArgumentError(s.kubeconfigArgument(), "names a file that cannot be read: %v.", err)
		}
	}
	if len(named) > 0 && len(paths) == 0 {
		return nil, s.missingFromKubeconfigError(s.kubeconfigArgument(), "names %s, which does not exist. Correct the path. If this configuration writes the file, "+
			"add depends_on for the resource that does.", strings.Join(named, ", "))
	}
	return paths, nil
}

// ExpandHome puts the home folder in place of a leading ~.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

func (s Settings) chooseContext(file *api.Config) (api.Context, error) {
	var context api.Context
	if !s.hasKubeconfig() {
		return context, nil
	}
	name := cmp.Or(s.ConfigContext, file.CurrentContext)
	if found := file.Contexts[name]; found != nil {
		context = *found
	} else if s.ConfigContext != "" {
		return context, s.missingFromKubeconfigError("config_context", "names %q, which the kubeconfig lacks. It has: %s.", name, joinSortedNames(file.Contexts))
	}
	if name := s.ConfigContextCluster; name != "" && file.Clusters[name] == nil {
		return context, s.missingFromKubeconfigError("config_context_cluster", "names %q, which the kubeconfig lacks. It has: %s.", name, joinSortedNames(file.Clusters))
	}
	if name := s.ConfigContextAuthInfo; name != "" && file.AuthInfos[name] == nil {
		return context, s.missingFromKubeconfigError("config_context_auth_info", "names %q, which the kubeconfig lacks. It has: %s.", name, joinSortedNames(file.AuthInfos))
	}
	context.Cluster = cmp.Or(s.ConfigContextCluster, context.Cluster)
	context.AuthInfo = cmp.Or(s.ConfigContextAuthInfo, context.AuthInfo)
	if context.AuthInfo != "" && file.AuthInfos[context.AuthInfo] == nil && !s.hasCredentials() {
		return context, s.missingFromKubeconfigError(s.kubeconfigArgument(), "has the context %q with the user %q, which the kubeconfig lacks. It has: %s. "+
			"Add that user, or set config_context_auth_info.", name, context.AuthInfo, joinSortedNames(file.AuthInfos))
	}
	return context, nil
}

func joinSortedNames[T any](entries map[string]T) string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(entries)), ", "), "none")
}

func (s Settings) overrideCluster(base *api.Cluster) *api.Cluster {
	server := cmp.Or(base.DeepCopy(), api.NewCluster())
	if s.Host != "" {
		// Drop the kubeconfig's TLS server name, which was for another address. kubectl --server does the same.
		server.TLSServerName = ""
	}
	server.Server = withScheme(cmp.Or(s.Host, server.Server))
	server.TLSServerName = cmp.Or(s.TLSServerName, server.TLSServerName)
	server.ProxyURL = cmp.Or(s.ProxyURL, server.ProxyURL)
	if s.Insecure || s.ClusterCACertificate != "" {
		server.InsecureSkipTLSVerify = s.Insecure
		server.CertificateAuthority = ""
		server.CertificateAuthorityData = []byte(s.ClusterCACertificate)
	}
	return server
}

// overrideUser returns the kubeconfig's user with all its credentials replaced, if the arguments have any. If the two
// were mixed, the kubeconfig's certificate or token would silently win. The kubeconfig's impersonation is kept, because
// it may be there to limit permissions.
func (s Settings) overrideUser(base *api.AuthInfo) *api.AuthInfo {
	base = cmp.Or(base, api.NewAuthInfo())
	if !s.hasCredentials() {
		return base
	}
	user := &api.AuthInfo{
		Token: strings.TrimSpace(s.Token), Username: s.Username, Password: s.Password,
		ClientCertificateData: []byte(s.ClientCertificate), ClientKeyData: []byte(s.ClientKey),
		Impersonate: base.Impersonate, ImpersonateUID: base.ImpersonateUID,
		ImpersonateGroups: base.ImpersonateGroups, ImpersonateUserExtra: base.ImpersonateUserExtra,
	}
	if s.Exec != nil {
		user.Exec = &api.ExecConfig{
			APIVersion: s.Exec.APIVersion, Command: s.Exec.Command, Args: s.Exec.Args,
			InteractiveMode: api.NeverExecInteractiveMode,
		}
		for name, value := range s.Exec.Env {
			user.Exec.Env = append(user.Exec.Env, api.ExecEnvVar{Name: name, Value: value})
		}
	}
	return user
}
