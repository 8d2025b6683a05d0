package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Settings are the connection arguments of the provider block, or of a resource's kube_config.
type Settings struct {
	Host                  string   `json:"host"`
	Username              string   `json:"username"`
	Password              string   `json:"password"`
	Insecure              bool     `json:"insecure"`
	TLSServerName         string   `json:"tls_server_name"`
	ClientCertificate     string   `json:"client_certificate"`
	ClientKey             string   `json:"client_key"`
	ClusterCACertificate  string   `json:"cluster_ca_certificate"`
	ConfigPath            string   `json:"config_path"`
	ConfigPaths           []string `json:"config_paths"`
	ConfigRaw             string   `json:"config_raw"`
	ConfigContext         string   `json:"config_context"`
	ConfigContextAuthInfo string   `json:"config_context_auth_info"`
	ConfigContextCluster  string   `json:"config_context_cluster"`
	Token                 string   `json:"token"`
	ProxyURL              string   `json:"proxy_url"`
	Exec                  *Exec    `json:"exec"`

	// Prefix comes before an argument's name in messages: "" or "kube_config.".
	Prefix string `json:"prefix"`
}

// Exec is a credential plugin.
type Exec struct {
	APIVersion string            `json:"api_version"`
	Command    string            `json:"command"`
	Args       []string          `json:"args"`
	Env        map[string]string `json:"env"`
}

// NamesCluster reports whether the settings say where the cluster is.
func (s Settings) NamesCluster() bool { return s.Host != "" || s.hasKubeconfig() }

func (s Settings) hasKubeconfig() bool {
	return s.ConfigPath != "" || len(s.ConfigPaths) > 0 || s.ConfigRaw != ""
}

func (s Settings) hasCredentials() bool {
	return s.Token != "" || s.ClientCertificate != "" || s.Username != "" || s.Exec != nil
}

// invalidArgumentError reports a bad connection argument, as an ErrNoAccess. The problem has no attribute, because
// Terraform would then print that line of the configuration, which may contain a credential.
func (s Settings) invalidArgumentError(argument, format string, args ...any) *problem.Problem {
	return problem.New("Invalid connection settings", "%s%s "+format, append([]any{s.Prefix, argument}, args...)...).
		Because(ErrNoAccess)
}

// Check returns the first error that can be found without reading a file or connecting.
func (s Settings) Check() error {
	for _, check := range []func() error{s.checkTarget, s.checkPairs, s.checkCertificates, s.checkAddresses, s.checkExec} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

type argument struct {
	name string
	set  bool
}

func firstSet(arguments ...argument) (string, bool) {
	i := slices.IndexFunc(arguments, func(a argument) bool { return a.set })
	if i < 0 {
		return "", false
	}
	return arguments[i].name, true
}

// isKubeconfigText matches YAML, JSON and base64. A message that quoted them as a path would print their credentials.
var isKubeconfigText = regexp.MustCompile(`\n.|(?m:^\s*\{.*:)|^[A-Za-z0-9+/]{256,}={0,2}\s*$`)

func (s Settings) checkTarget() error {
	if s.ConfigRaw != "" && (s.ConfigPath != "" || len(s.ConfigPaths) > 0) {
		return s.invalidArgumentError("config_raw", "cannot be combined with config_path or config_paths. Keep one of them.")
	}
	if slices.ContainsFunc(append([]string{s.ConfigPath}, s.ConfigPaths...), isKubeconfigText.MatchString) {
		return s.invalidArgumentError(s.kubeconfigArgument(), "holds a kubeconfig's text, and takes a file's name. Give the text to config_raw, in base64decode() if it is base64.")
	}
	if s.NamesCluster() {
		return nil
	}
	name, found := firstSet(
		argument{"token", s.Token != ""}, argument{"client_certificate", s.ClientCertificate != ""},
		argument{"client_key", s.ClientKey != ""}, argument{"username", s.Username != ""},
		argument{"password", s.Password != ""}, argument{"exec", s.Exec != nil},
		argument{"cluster_ca_certificate", s.ClusterCACertificate != ""}, argument{"config_context", s.ConfigContext != ""},
		argument{"config_context_cluster", s.ConfigContextCluster != ""},
		argument{"config_context_auth_info", s.ConfigContextAuthInfo != ""},
	)
	if found {
		return s.invalidArgumentError(name, "is set, but nothing says where the cluster is. Set host or config_path as well.")
	}
	return nil
}

func (s Settings) checkPairs() error {
	switch {
	case s.ClientKey != "" && s.ClientCertificate == "":
		return s.invalidArgumentError("client_key", "is set without client_certificate. Set both or neither.")
	case s.ClientCertificate != "" && s.ClientKey == "":
		return s.invalidArgumentError("client_certificate", "is set without client_key. Set both or neither.")
	case s.Password != "" && s.Username == "":
		return s.invalidArgumentError("password", "is set without username. Set both or neither.")
	case s.Token != "" && s.Username != "":
		return s.invalidArgumentError("token", "cannot be combined with username and password. Keep one way of signing in.")
	case s.Insecure && s.ClusterCACertificate != "":
		return s.invalidArgumentError("insecure", "cannot be combined with cluster_ca_certificate. Remove insecure to have the server verified.")
	case strings.ContainsAny(strings.TrimSpace(s.Token), "\r\n"):
		return s.invalidArgumentError("token", "has more than one line. Give the token alone.")
	}
	return nil
}

func (s Settings) checkCertificates() error {
	const hint = "If the value is base64, as in a kubeconfig or a cloud provider's output, wrap it in base64decode()."
	if ca := s.ClusterCACertificate; ca != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(ca)) {
		return s.invalidArgumentError("cluster_ca_certificate", "holds no PEM certificate. %s", hint)
	}
	if s.ClientCertificate == "" {
		return nil
	}
	if _, err := tls.X509KeyPair([]byte(s.ClientCertificate), []byte(s.ClientKey)); err != nil {
		return s.invalidArgumentError("client_certificate", "and client_key are not a matching PEM pair (%v). %s", err, hint)
	}
	return nil
}

func (s Settings) checkExec() error {
	switch {
	case s.Exec == nil:
		return nil
	case !slices.Contains(execVersions, s.Exec.APIVersion):
		return s.invalidArgumentError("exec", "has the api_version %q. Use %s.", s.Exec.APIVersion, strings.Join(execVersions, " or "))
	case s.Exec.Command == "":
		return s.invalidArgumentError("exec", "has an empty command.")
	}
	return nil
}

var (
	serverSchemes = []string{"http", "https"}
	proxySchemes  = []string{"http", "https", "socks5"}
)

func (s Settings) checkAddresses() error {
	if s.Host != "" && checkURL(withScheme(s.Host), serverSchemes...) != nil {
		return s.invalidArgumentError("host", "is not an address. Write it as https://HOST or https://HOST:PORT.")
	}
	if s.ProxyURL != "" && checkURL(s.ProxyURL, proxySchemes...) != nil {
		return s.invalidArgumentError("proxy_url", "is not a proxy's address. Write it as http://, https:// or socks5://HOST:PORT.")
	}
	return nil
}

func checkURL(address string, schemes ...string) error {
	parsed, err := url.Parse(address)
	if err == nil && (parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme)) {
		return errors.New("no host, or another scheme")
	}
	return err
}

// withScheme makes a bare host an https one. Without a scheme client-go would drop the credentials.
func withScheme(host string) string {
	if host == "" || strings.Contains(host, "://") {
		return host
	}
	return "https://" + host
}
