package cluster

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

// issuer starts an OIDC issuer with that token endpoint, and returns its address.
func issuer(t *testing.T, tokenEndpoint http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/token", tokenEndpoint)
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"token_endpoint": "http://%s/token"}`, r.Host)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.Config.Close()
		server.Close()
	})
	return server.URL
}

// expiredUser returns a kubeconfig's text whose id-token ran out long ago.
func expiredUser(t *testing.T, issuer, refreshToken string) string {
	expired := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 1}`)) + ".c2ln"
	return textOf(t, kubeconfigFor(t, &api.AuthInfo{AuthProvider: &api.AuthProviderConfig{Name: "oidc", Config: map[string]string{
		"idp-issuer-url": issuer, "client-id": "kubectl", "id-token": expired, "refresh-token": refreshToken,
	}}}))
}

func TestAnExpiredOIDCTokenIsRefreshedOnceForEachUser(t *testing.T) {
	t.Parallel()
	var refreshes atomic.Int32
	// The refresh token is the id-token to issue. A service account's is a JWT that the cluster accepts.
	address := issuer(t, func(w http.ResponseWriter, r *http.Request) {
		refreshes.Add(1)
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]string{"access_token": "a", "refresh_token": "next", "id_token": r.FormValue("refresh_token")}))
	})
	users := map[string]func(text string) Settings{
		"text": func(text string) Settings { return Settings{ConfigRaw: text} },
		"file": func(text string) Settings { return Settings{ConfigPath: fileWith(t, text)} },
		"locked file": func(text string) Settings {
			path := fileWith(t, text)
			require.NoError(t, os.WriteFile(path+".lock", nil, 0o600))
			return Settings{ConfigPath: path}
		},
	}
	for name, settingsFor := range users {
		robot, token := account(t)
		settings := settingsFor(expiredUser(t, address, token))
		client := connect(t, settings)

		assertSignedIn(t, client, robot)
		assertSignedIn(t, client, robot)

		if name == "file" {
			saved, err := clientcmd.LoadFromFile(settings.ConfigPath)
			require.NoError(t, err)
			assert.Subset(t, saved.AuthInfos["main"].AuthProvider.Config, map[string]string{"id-token": token, "refresh-token": "next"})
		}
	}
	assert.EqualValues(t, len(users), refreshes.Load())
}

func TestARefusedRefreshIsQuotedWithoutTheToken(t *testing.T) {
	t.Parallel()
	address := issuer(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Revoked: "+r.FormValue("refresh_token"), http.StatusBadRequest)
	})

	_, err := whoAmI(t, connect(t, Settings{ConfigRaw: expiredUser(t, address, secret)}))

	assertNoAccess(t, err, "auth-provider in config_raw", "Revoked", "Sign in again")
}

func TestAHangingIssuerIsGivenUpOn(t *testing.T) {
	t.Parallel()
	address := issuer(t, func(w http.ResponseWriter, r *http.Request) { faults.Hang(w, r, nil) })
	client := connect(t, Settings{ConfigRaw: expiredUser(t, address, secret)})
	client.renewer.timeout = briefly

	_, err := whoAmI(t, client)

	assertNoAccess(t, err, "the issuer did not answer")
}
