package cluster

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

type status map[string]any

// scriptedPlugin prints the statuses, one for each run, and logs what each run was told.
type scriptedPlugin struct {
	Exec
	log string
}

func script(t *testing.T, apiVersion string, statuses ...status) scriptedPlugin {
	var answers strings.Builder
	for _, s := range statuses {
		require.NoError(t, json.NewEncoder(&answers).Encode(map[string]any{"apiVersion": apiVersion, "kind": "ExecCredential", "status": s}))
	}
	log := fileWith(t, "")
	const commands = `printf '%s\n' "$KUBERNETES_EXEC_INFO" >>"$LOG"; sed -n "$(grep -c '' "$LOG")p" "$0"`
	return scriptedPlugin{Exec{apiVersion, "sh", []string{"-c", commands, fileWith(t, answers.String())}, map[string]string{"LOG": log}}, log}
}

func (p scriptedPlugin) runs(t *testing.T) []string {
	text, err := os.ReadFile(p.log)
	require.NoError(t, err)
	return strings.Fields(string(text))
}

func (p scriptedPlugin) inKubeconfig(t *testing.T) Settings {
	return Settings{ConfigRaw: textOf(t, kubeconfigFor(t, &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: p.APIVersion, Command: p.Command, Args: p.Args, Env: []api.ExecEnvVar{{Name: "LOG", Value: p.log}},
		InteractiveMode: api.IfAvailableExecInteractiveMode, ProvideClusterInfo: true,
	}}))}
}

func connectBy(t *testing.T, exec Exec) *Client {
	settings := anonymous(t)
	settings.Exec = &exec
	return connect(t, settings)
}

func certificateOf(t *testing.T, user string) status {
	certificate, key := testcluster.Shared(t).ClientCertificate(t, user)
	return status{"clientCertificateData": certificate, "clientKeyData": key}
}

func TestPluginsSignIn(t *testing.T) {
	t.Parallel()
	robot, token := account(t)
	for user, printed := range map[string]status{robot: {"token": token}, "alice": certificateOf(t, "alice")} {
		for _, apiVersion := range execVersions {
			argument, filed := script(t, apiVersion, printed), script(t, apiVersion, printed)

			assertSignedIn(t, connectBy(t, argument.Exec), user)
			assertSignedIn(t, connect(t, filed.inKubeconfig(t)), user)

			assert.Contains(t, argument.runs(t)[0], `"apiVersion":"`+apiVersion+`"`)
			assert.Contains(t, filed.runs(t)[0], `"server":"`+anonymous(t).Host+`"`)
		}
	}
}

func TestAPluginMayPrintYAML(t *testing.T) {
	t.Parallel()
	robot, token := account(t)
	printed := fileWith(t, "kind: ExecCredential\nstatus:\n  expirationTimestamp: 2999-01-01T00:00:00Z\n  token: "+token)

	assertSignedIn(t, connectBy(t, Exec{execVersions[0], "cat", []string{printed}, nil}), robot)
}

func TestARejectedTokenIsRenewedOnceForAllRequests(t *testing.T) {
	t.Parallel()
	_, token := account(t)
	plugin := script(t, execVersions[0], status{"token": "revoked"}, status{"token": token})
	client := connectBy(t, plugin.Exec)

	var requests sync.WaitGroup
	for range 10 {
		requests.Go(func() {
			_, err := whoAmI(t, client)
			assert.NoError(t, err)
		})
	}
	requests.Wait()

	assert.Len(t, plugin.runs(t), 2)
}

func TestAnExpiredCredentialIsReplacedEvenWhileAConnectionIsBusy(t *testing.T) {
	t.Parallel()
	robot, token := account(t)
	alice, past := certificateOf(t, "alice"), time.Now().Add(-time.Minute)
	alice["expirationTimestamp"] = past
	plugin := script(t, execVersions[0], status{"token": token, "expirationTimestamp": past}, alice, alice, certificateOf(t, "bob"))
	client := connectBy(t, plugin.Exec)

	assertSignedIn(t, client, robot)
	assertSignedIn(t, client, "alice")
	unread, err := client.openStream(t.Context(), request{method: http.MethodGet, path: "/openapi/v2"}, time.Minute)
	require.NoError(t, err)
	defer unread.Close()

	assertSignedIn(t, client, "bob")
	assertSignedIn(t, client, "bob")
	assert.Len(t, plugin.runs(t), 4)
}

func TestATokenThatStaysRejectedNamesThePlugin(t *testing.T) {
	t.Parallel()
	plugin := script(t, execVersions[0], status{"token": secret}, status{"token": secret})

	_, err := whoAmI(t, connectBy(t, plugin.Exec))

	assertNoAccess(t, err, "credentials from exec", "401")
	assert.Equal(t, http.StatusUnauthorized, apierror.Code(err))
}

func TestAFailingPluginIsReportedWithItsStderr(t *testing.T) {
	t.Parallel()
	for commands, says := range map[string]string{
		"echo " + secret + "; exit 3": "exit status 3",
		"echo " + secret:              "did not print an ExecCredential",
		`echo '{"status": {}}'`:       "neither a token nor a certificate",
		`echo '{"status": {"clientCertificateData": "` + secret + `", "clientKeyData": "x"}}'`: "neither a token nor a certificate",
	} {
		_, err := whoAmI(t, connectBy(t, Exec{execVersions[0], "sh", []string{"-c", "echo log in first >&2; " + commands}, nil}))

		assertNoAccess(t, err, `"sh" in exec`, says, "log in first")
	}
}

func TestAMissingPluginIsReported(t *testing.T) {
	t.Parallel()
	_, err := whoAmI(t, connectBy(t, Exec{APIVersion: execVersions[0], Command: "no-such-plugin"}))

	assertNoAccess(t, err, `"no-such-plugin" in exec`, "could not be started")
}

func TestAHangingPluginIsEndedAndNotWaitedForAgain(t *testing.T) {
	t.Parallel()
	plugin := script(t, execVersions[0])
	plugin.Args[1] = "echo open your browser >&2; " + plugin.Args[1] + "; exec sleep 600"
	client := connectBy(t, plugin.Exec)
	client.renewer.timeout = 3 * time.Second

	for range 2 {
		_, err := whoAmI(t, client)
		assertNoAccess(t, err, "in exec", "did not end", "open your browser")
	}

	assert.Len(t, plugin.runs(t), 1)
}
