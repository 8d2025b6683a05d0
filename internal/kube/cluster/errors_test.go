package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

func TestAFailedSignInNamesTheArgumentToChange(t *testing.T) {
	t.Parallel()
	host, ca := anonymous(t).Host, anonymous(t).ClusterCACertificate
	stranger, key, err := cert.GenerateSelfSignedCertKey("stranger", nil, nil)
	require.NoError(t, err)
	for says, settings := range map[string]Settings{
		"Set cluster_ca_certificate":  {Host: host, ClusterCACertificate: string(stranger), Token: secret},
		"Set tls_server_name":         {Host: host, ClusterCACertificate: ca, TLSServerName: "other", Token: secret},
		"credentials from token":      {Host: host, ClusterCACertificate: ca, Token: secret},
		"from client_certificate":     {Host: host, ClusterCACertificate: ca, ClientCertificate: string(stranger), ClientKey: string(key)},
		"credentials from config_raw": {ConfigRaw: textOf(t, kubeconfigFor(t, &api.AuthInfo{Token: secret}))},
		"Check config_raw":            {ConfigRaw: textOf(t, kubeconfigFor(t, &api.AuthInfo{Token: secret + "\n"}))},
	} {
		t.Run(says, func(t *testing.T) {
			_, err := whoAmI(t, connect(t, settings))
			assertNoAccess(t, err, says)
		})
	}
}

func TestTheWrongSchemeNamesTheHost(t *testing.T) {
	t.Parallel()
	client := connect(t, Settings{Host: strings.Replace(anonymous(t).Host, "https", "http", 1), Token: secret})

	_, err := client.Resource(t.Context(), "v1", "ConfigMap")

	assertNoAccess(t, err, "400 Bad Request: Client sent an HTTP request to an HTTPS server", "Check host")
}

func TestAClosedPortNamesTheHostAndLeavesNoDoubt(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(nil)
	closed.Close()
	client := connect(t, Settings{
		Host:      "https://ann:" + secret + "@" + closed.Listener.Addr().String(),
		ConfigRaw: textOf(t, kubeconfigFor(t, &api.AuthInfo{Token: secret})),
	})
	client.patience = briefly
	handle, body := newConfigMap(t, client)

	_, err := handle.Apply(t.Context(), body, Write{Manager: "test"})

	assertNoAccess(t, err, closed.Listener.Addr().String(), "connection refused", "Check host")
	assert.NotErrorIs(t, err, ErrUncertain)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	_, elsewhere := proxied(t)
	server := httptest.NewTLSServer(http.RedirectHandler(elsewhere.URL+"/version", http.StatusFound))
	defer server.Close()

	_, err := connect(t, Settings{Host: server.URL, Insecure: true, Token: secret}).Version(t.Context())

	assertNoAccess(t, err, "302 Found", "Check host")
	assert.Empty(t, elsewhere.Requests())
}

func TestAnotherServerIsNeverTakenForAClusterWithoutTheKind(t *testing.T) {
	t.Parallel()
	for body, code := range map[string]int{"<html>": 200, "{}": 200, "not found": 404, "go away": 403} {
		t.Run(body, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(code)
				fmt.Fprint(w, body)
			}))
			defer server.Close()
			client := connect(t, Settings{Host: server.URL})

			_, core := client.Resource(t.Context(), "v1", "ConfigMap")
			_, apps := client.Resource(t.Context(), "apps/v1", "Deployment")
			_, anyVersion := client.AnyVersion(t.Context(), kinds.Named("apps/v1", "Deployment"))
			_, version := client.Version(t.Context())

			for _, err := range []error{core, apps, anyVersion, version} {
				assertNoAccess(t, err, "does not answer as a Kubernetes API server", "Check host")
				assert.NotEqual(t, http.StatusNotFound, apierror.Code(err))
			}
		})
	}
}
