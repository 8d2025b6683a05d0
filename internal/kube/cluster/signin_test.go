package cluster

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestArgumentsSignIn(t *testing.T) {
	t.Parallel()
	robot, token := account(t)
	host, ca := anonymous(t).Host, anonymous(t).ClusterCACertificate
	for name, settings := range map[string]Settings{
		"token":                {Host: host, ClusterCACertificate: ca, Token: token},
		"token from a file":    {Host: host, ClusterCACertificate: ca, Token: token + "\n"},
		"bare host":            {Host: strings.TrimPrefix(host, "https://"), ClusterCACertificate: ca, Token: token},
		"host ending in slash": {Host: host + "/", ClusterCACertificate: ca, Token: token},
		"insecure":             {Host: host, Insecure: true, Token: token},
		"tls_server_name":      {Host: host, ClusterCACertificate: ca, TLSServerName: "localhost", Token: token},
	} {
		t.Run(name, func(t *testing.T) { assertSignedIn(t, connect(t, settings), robot) })
	}
}

func TestKubeconfigsAndTheirOverridesSignIn(t *testing.T) {
	t.Parallel()
	robot, token := account(t)
	certificate, key := testcluster.Shared(t).ClientCertificate(t, "alice")
	config := kubeconfigFor(t, &api.AuthInfo{Token: token})
	config.AuthInfos["alice"] = &api.AuthInfo{ClientCertificate: fileWith(t, certificate), ClientKeyData: []byte(key)}
	config.Clusters["untrusted"] = &api.Cluster{Server: anonymous(t).Host}
	config.Contexts["alice"] = &api.Context{Cluster: "main", AuthInfo: "alice"}
	config.Contexts["untrusted"] = &api.Context{Cluster: "untrusted", AuthInfo: "main"}
	path := fileWith(t, textOf(t, config))
	chooser := fileWith(t, textOf(t, api.Config{CurrentContext: "alice"}))
	for name, c := range map[string]struct {
		Settings
		user string
	}{
		"path":                   {Settings{ConfigPath: path}, robot},
		"raw":                    {Settings{ConfigRaw: textOf(t, config)}, robot},
		"paths, the first wins":  {Settings{ConfigPaths: []string{path + ".missing", chooser, path}}, "alice"},
		"context":                {Settings{ConfigPath: path, ConfigContext: "alice"}, "alice"},
		"user":                   {Settings{ConfigPath: path, ConfigContextAuthInfo: "alice"}, "alice"},
		"cluster":                {Settings{ConfigPath: path, ConfigContext: "untrusted", ConfigContextCluster: "main"}, robot},
		"insecure over a CA":     {Settings{ConfigPath: path, Insecure: true}, robot},
		"token over certificate": {Settings{ConfigPath: path, ConfigContext: "alice", Token: token}, robot},
		"certificate over token": {Settings{ConfigPath: path, ClientCertificate: certificate, ClientKey: key}, "alice"},
	} {
		t.Run(name, func(t *testing.T) { assertSignedIn(t, connect(t, c.Settings), c.user) })
	}
}

func TestAKubeconfigUnderTheHomeFolderGivesItsNamespace(t *testing.T) {
	robot, token := account(t)
	config := kubeconfigFor(t, &api.AuthInfo{TokenFile: fileWith(t, token)})
	config.Contexts["main"].Namespace = "shop"
	home, name := filepath.Split(fileWith(t, textOf(t, config)))
	t.Setenv("HOME", home)

	client := connect(t, Settings{ConfigPath: "~/" + name})

	assertSignedIn(t, client, robot)
	assert.Equal(t, "shop", client.Handle(configMaps, Ref{Name: "web"}).Ref.Namespace)
}

// Kubernetes dropped passwords, so only a gateway before it can check one.
func TestUsernameAndPasswordAreSent(t *testing.T) {
	t.Parallel()
	gateway := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprintf(w, `{"kind": "SelfSubjectReview", "status": {"userInfo": {"username": "%s:%s"}}}`, user, password)
	}))
	defer gateway.Close()
	ca, err := cert.EncodeCertificates(gateway.Certificate())
	require.NoError(t, err)

	client := connect(t, Settings{Host: gateway.URL, ClusterCACertificate: string(ca), Username: "ann", Password: "word"})

	assertSignedIn(t, client, "ann:word")
}

// startTunnel runs a CONNECT proxy that wants the user ann, and leads to the shared cluster alone.
func startTunnel(t *testing.T) (address string, requests *atomic.Int32) {
	target := strings.TrimPrefix(anonymous(t).Host, "https://")
	requests = new(atomic.Int32)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic YW5uOndvcmQ=" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		assert.NoError(t, tunnel(w, target))
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String(), requests
}

func tunnel(w http.ResponseWriter, target string) error {
	server, err := net.Dial("tcp", target)
	if err != nil {
		return err
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	_, err = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	for from, to := range map[net.Conn]net.Conn{client: server, server: client} {
		go func() {
			defer to.Close()
			_, _ = io.Copy(to, from)
		}()
	}
	return err
}

func TestRequestsGoByTheProxy(t *testing.T) {
	t.Parallel()
	address, requests := startTunnel(t)
	settings := anonymous(t)
	robot, token := account(t)
	settings.Token, settings.ProxyURL = token, "http://ann:word@"+address

	assertSignedIn(t, connect(t, settings), robot)

	assert.EqualValues(t, 1, requests.Load())
}

func TestAProxyThatRefusesIsNamedAndNotAskedAgain(t *testing.T) {
	t.Parallel()
	address, requests := startTunnel(t)
	settings := anonymous(t)
	settings.ProxyURL = "http://ann:" + secret + "@" + address

	_, err := whoAmI(t, connect(t, settings))

	assertNoAccess(t, err, "Proxy Authentication Required", "proxy_url")
	assert.EqualValues(t, 1, requests.Load())
}
