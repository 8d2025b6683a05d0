package cluster

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// undialled is the host of settings that are never used for a request.
const undialled = "https://127.0.0.1:1"

func assertRefused(t *testing.T, argument string, settings Settings) {
	t.Helper()
	settings.Prefix = "kube_config."
	_, err := Connect(settings, "test")
	assertNoAccess(t, err, "kube_config."+argument+" ")
	assert.Regexp(t, `^kube_config\.`+argument+`\b`, err.Error())
	assert.Empty(t, problem.List(err)[0].Attribute, "the CLI would quote the line")
}

func TestHalfAConnectionNamesItsArgument(t *testing.T) {
	t.Parallel()
	assertRefused(t, "token", Settings{Token: secret})
	assertRefused(t, "exec", Settings{Exec: &Exec{}})
	assertRefused(t, "config_context", Settings{ConfigContext: "main"})
	assertRefused(t, "client_key", Settings{Host: undialled, ClientKey: secret})
	assertRefused(t, "client_certificate", Settings{Host: undialled, ClientCertificate: secret})
	assertRefused(t, "password", Settings{Host: undialled, Password: secret})
	assertRefused(t, "host", Settings{})
}

func TestAMalformedArgumentIsNamed(t *testing.T) {
	t.Parallel()
	assertRefused(t, "host", Settings{Host: "ftp://ann:" + secret + "@127.0.0.1"})
	assertRefused(t, "host", Settings{Host: "https://"})
	assertRefused(t, "proxy_url", Settings{Host: undialled, ProxyURL: "ann:" + secret + "@127.0.0.1"})
	assertRefused(t, "token", Settings{Host: undialled, Token: secret + "\n" + secret})
	assertRefused(t, "token", Settings{Host: undialled, Token: secret, Username: "ann"})
	assertRefused(t, "cluster_ca_certificate", Settings{Host: undialled, ClusterCACertificate: secret})
	assertRefused(t, "client_certificate", Settings{Host: undialled, ClientCertificate: secret, ClientKey: secret})
	assertRefused(t, "insecure", Settings{Host: undialled, Insecure: true, ClusterCACertificate: secret})
	assertRefused(t, "exec", Settings{Host: undialled, Exec: &Exec{APIVersion: "client.authentication.k8s.io/v1alpha1", Command: "sh"}})
	assertRefused(t, "exec", Settings{Host: undialled, Exec: &Exec{APIVersion: execVersions[0]}})
	assertRefused(t, "config_raw", Settings{ConfigRaw: secret, ConfigPath: "kubeconfig"})
}

func TestAMissingOrBrokenKubeconfigIsNamed(t *testing.T) {
	t.Parallel()
	missing, good := filepath.Join(t.TempDir(), "missing"), fileWith(t, textOf(t, kubeconfigFor(t, &api.AuthInfo{Token: secret})))
	assertRefused(t, "config_path", Settings{ConfigPath: missing})
	assertRefused(t, "config_path", Settings{ConfigPath: t.TempDir()})
	assertRefused(t, "config_path", Settings{ConfigPath: fileWith(t, "")})
	assertRefused(t, "config_paths", Settings{ConfigPaths: []string{missing, missing}})
	assertRefused(t, "config_paths", Settings{ConfigPaths: []string{good, fileWith(t, "users: "+secret)}})
	assertRefused(t, "config_raw", Settings{ConfigRaw: "token: *" + secret})
	assertRefused(t, "config_context", Settings{ConfigPath: good, ConfigContext: "other"})
	assertRefused(t, "config_context_cluster", Settings{ConfigPath: good, ConfigContextCluster: "other"})
	assertRefused(t, "config_context_auth_info", Settings{ConfigPath: good, ConfigContextAuthInfo: "other"})
}

func TestAKubeconfigWithUnusableContentsIsNamed(t *testing.T) {
	t.Parallel()
	for _, spoil := range []func(*api.Cluster, *api.AuthInfo){
		func(c *api.Cluster, _ *api.AuthInfo) { c.Server = "https://ann:" + secret + "@127.0.0.1:port" },
		func(c *api.Cluster, _ *api.AuthInfo) { c.ProxyURL = "ftp://ann:" + secret + "@127.0.0.1" },
		func(c *api.Cluster, _ *api.AuthInfo) { c.CertificateAuthorityData = []byte(secret) },
		func(_ *api.Cluster, u *api.AuthInfo) { u.ClientCertificateData = []byte(secret) },
		func(_ *api.Cluster, u *api.AuthInfo) { u.TokenFile = filepath.Join(t.TempDir(), "missing") },
		func(_ *api.Cluster, u *api.AuthInfo) { u.AuthProvider = &api.AuthProviderConfig{Name: "gcp"} },
	} {
		config := kubeconfigFor(t, &api.AuthInfo{})
		spoil(config.Clusters["main"], config.AuthInfos["main"])
		assertRefused(t, "config_raw", Settings{ConfigRaw: textOf(t, config)})
	}
}

func TestNoConnectionIsMadeUp(t *testing.T) {
	t.Setenv("KUBECONFIG", fileWith(t, textOf(t, kubeconfigFor(t, &api.AuthInfo{}))))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	connections := NewConnections("test")

	_, err := connections.Provider()
	require.ErrorIs(t, err, ErrUnknownSettings)

	connections.Configure(Settings{}, true)
	_, err = connections.Provider()
	assertNoAccess(t, err, "config_path")
}

func TestEqualSettingsShareAClient(t *testing.T) {
	t.Parallel()
	connections := NewConnections("test")
	connections.Configure(Settings{Host: undialled, Token: "a"}, false)
	provider, err := connections.Provider()
	require.NoError(t, err)

	for token, shared := range map[string]bool{"a": true, "b": false} {
		client, err := connections.For(Settings{Host: undialled, Token: token})
		require.NoError(t, err)
		assert.Equal(t, shared, client == provider)
	}
}

func TestAKubeconfigIsReadUntilItHasTheCluster(t *testing.T) {
	t.Parallel()
	path, config := filepath.Join(t.TempDir(), "kubeconfig"), kubeconfigFor(t, &api.AuthInfo{})
	connections := NewConnections("test")
	connections.Configure(Settings{ConfigPath: path, ConfigContext: "new"}, false)

	_, noFile := connections.Provider()
	require.NoError(t, os.WriteFile(path, []byte(textOf(t, config)), 0o600))
	_, noContext := connections.Provider()
	_, notInText := connections.For(Settings{ConfigRaw: textOf(t, config), ConfigContext: "new"})
	config.Contexts["new"] = config.Contexts["main"]
	require.NoError(t, os.WriteFile(path, []byte(textOf(t, config)), 0o600))
	_, err := connections.Provider()

	require.ErrorIs(t, noFile, ErrNotInKubeconfig)
	require.ErrorIs(t, noContext, ErrNotInKubeconfig)
	assertNoAccess(t, notInText, "config_context")
	require.NotErrorIs(t, notInText, ErrNotInKubeconfig)
	assert.NoError(t, err)
}

func TestAKubeconfigsTextIsNeverQuotedAsAPath(t *testing.T) {
	t.Parallel()
	text := textOf(t, kubeconfigFor(t, &api.AuthInfo{Token: secret}))
	for _, given := range []string{text, `{"users": [{"user": {"token": "` + secret + `"}}]}`, base64.StdEncoding.EncodeToString([]byte(text))} {
		for _, settings := range []Settings{{ConfigPath: given}, {ConfigPaths: []string{"kubeconfig", given}}} {
			_, err := Connect(settings, "test")
			require.ErrorContains(t, err, "Give the text to config_raw")
			assert.NotContains(t, err.Error(), given)
		}
	}
}

func TestCredentialsInTheArgumentsKeepTheKubeconfigsImpersonation(t *testing.T) {
	t.Parallel()
	text := textOf(t, kubeconfigFor(t, &api.AuthInfo{Token: "old", Impersonate: "viewer", ImpersonateGroups: []string{"viewers"}}))
	config, _, err := Settings{ConfigRaw: text, Token: "new"}.restConfig()
	require.NoError(t, err)
	assert.Equal(t, "new", config.BearerToken)
	assert.Equal(t, "viewer", config.Impersonate.UserName)
	assert.Equal(t, []string{"viewers"}, config.Impersonate.Groups)
}

func TestTheKubeconfigsServerNameGoesWithItsAddress(t *testing.T) {
	t.Parallel()
	gateway := &api.Cluster{Server: undialled, TLSServerName: "gateway.example.test"}
	assert.Equal(t, "gateway.example.test", Settings{}.overrideCluster(gateway).TLSServerName)
	assert.Empty(t, Settings{Host: "127.0.0.1:2"}.overrideCluster(gateway).TLSServerName)
	assert.Equal(t, "own", Settings{Host: "127.0.0.1:2", TLSServerName: "own"}.overrideCluster(gateway).TLSServerName)
}

func TestAContextsMissingUserIsNamedUnlessTheArgumentsSignIn(t *testing.T) {
	t.Parallel()
	file := kubeconfigFor(t, &api.AuthInfo{Token: secret})
	file.Contexts[file.CurrentContext].AuthInfo = "deployer"
	_, _, err := Settings{ConfigRaw: textOf(t, file)}.restConfig()
	require.ErrorContains(t, err, `the user "deployer", which the kubeconfig lacks. It has: main.`)
	_, _, err = Settings{ConfigRaw: textOf(t, file), Token: secret}.restConfig()
	require.NoError(t, err)
}
