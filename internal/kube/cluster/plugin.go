package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	authentication "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// execVersions share one wire format.
var execVersions = []string{"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"}

const stderrLimit = 2000

// plugin runs an exec credential plugin. client-go's runner has no timeout and loses the plugin's stderr.
type plugin struct {
	config  api.ExecConfig
	cluster *authentication.Cluster
	// origin says in messages where the plugin is configured.
	origin string
	// transport is the transport configuration for the server, without a client certificate.
	transport transport.Config
}

func newPlugin(config *rest.Config, options transport.Config, origin string) (*plugin, error) {
	p := &plugin{config: *config.ExecProvider, origin: origin, transport: options}
	if !p.config.ProvideClusterInfo {
		return p, nil
	}
	internal, err := rest.ConfigToExecCluster(config)
	if err != nil {
		return nil, err
	}
	p.cluster = &authentication.Cluster{}
	return p, authentication.Convert_clientauthentication_Cluster_To_v1_Cluster(internal, p.cluster, nil)
}

func (p *plugin) authenticate(ctx context.Context, timeout time.Duration) (*credential, error) {
	fresh, err := p.runCommand(ctx, timeout)
	if err != nil {
		return nil, problem.New("The credential plugin failed", "The command %q in %s %v", p.config.Command, p.origin, err).Because(ErrNoAccess)
	}
	return fresh, nil
}

func (p *plugin) runCommand(ctx context.Context, timeout time.Duration) (*credential, error) {
	info, err := json.Marshal(authentication.ExecCredential{
		TypeMeta: metav1.TypeMeta{APIVersion: p.config.APIVersion, Kind: "ExecCredential"},
		Spec:     authentication.ExecCredentialSpec{Cluster: p.cluster},
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, p.config.Command, p.config.Args...)
	command.Env = append(os.Environ(), "KUBERNETES_EXEC_INFO="+string(info))
	for _, variable := range p.config.Env {
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
	}
	command.Stdout, command.Stderr = &stdout, &stderr
	// A child of the plugin may hold the pipes open after the plugin has ended.
	command.WaitDelay = time.Second
	err = command.Run()
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("did not end within %s. If it asks you to authenticate, run it by hand first.%s", timeout, quoteStderr(&stderr))
	case command.ProcessState == nil:
		return nil, fmt.Errorf("could not be started (%w). Install it, or correct the command. %s", err, p.config.InstallHint)
	case !command.ProcessState.Success():
		return nil, fmt.Errorf("ended with %s.%s", command.ProcessState, quoteStderr(&stderr))
	}
	fresh, err := p.parseCredential(stdout.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%w.%s", err, quoteStderr(&stderr))
	}
	return fresh, nil
}

func quoteStderr(stderr *bytes.Buffer) string {
	text := strings.TrimSpace(stderr.String())
	if text == "" {
		return ""
	}
	return " It said:\n\n" + strings.ToValidUTF8(text[max(0, len(text)-stderrLimit):], "")
}

// parseCredential reads the ExecCredential that the plugin printed. Its errors never quote the output, which may be a
// secret.
func (p *plugin) parseCredential(output []byte) (*credential, error) {
	var answer authentication.ExecCredential
	text, err := yaml.ToJSON(output)
	if err != nil || json.Unmarshal(text, &answer) != nil || answer.Status == nil {
		return nil, errors.New("did not print an ExecCredential with a status, as JSON or YAML")
	}
	status := answer.Status
	fresh := &credential{token: status.Token}
	if status.ExpirationTimestamp != nil {
		fresh.expires = status.ExpirationTimestamp.Time
	}
	if status.Token != "" && status.ClientCertificateData == "" {
		return fresh, nil
	}
	options := p.transport
	options.TLS.CertData = []byte(status.ClientCertificateData)
	options.TLS.KeyData = []byte(status.ClientKeyData)
	fresh.http, err = newHTTPClient(options)
	if err != nil || !options.HasCertAuth() {
		return nil, errors.New("printed neither a token nor a certificate with its key")
	}
	return fresh, nil
}
