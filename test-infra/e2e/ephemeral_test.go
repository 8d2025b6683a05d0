package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// keepEphemeral writes an ephemeral value to the Secret "out", the only way for a test to see it.
func (s *scene) keepEphemeral(expression string) {
	s.file("out.tf", "%s", spread(`resource "kubernetes_secret_v1" "out" { metadata { name = "out"; namespace = "@NS@" }
  data_wo_revision = 1; data_wo = { value = `+expression+` } }`))
}

func (s *scene) keptEphemeral() string {
	value, err := base64.StdEncoding.DecodeString(payload.Text(s.object("v1", "Secret", "out").at("data.value")))
	require.NoError(s.t, err)
	return string(value)
}

func TestAnEphemeralTokenIsAsRequestedAndStoredNowhere(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.config("%s", spread(`ephemeral "kubernetes_token_request_v1" "it" { metadata { name = "robot"; namespace = "@NS@" }
  spec { audiences = ["vault"]; expiration_seconds = 700; bound_object_ref { api_version = "v1"; kind = "Secret"; name = "anchor" } } }`))
		s.keepEphemeral("ephemeral.kubernetes_token_request_v1.it.token")
		s.failsOnce(s.PlanFails(), "ServiceAccount @NS@/robot cannot be given a token, because it does not exist")

		s.kubectl("create", "serviceaccount", "robot")
		s.kubectl("create", "secret", "generic", "anchor")
		printed := s.Apply().Output
		token := s.keptEphemeral()
		assert.NotContains(t, printed+s.read("terraform.tfstate"), token)
		text, err := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
		require.NoError(t, err)
		claims, err := payload.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, "system:serviceaccount:"+s.ns+":robot", payload.Text(claims, "sub"))
		assert.Equal(t, []any{"vault"}, payload.List(claims, "aud"))
		assert.Equal(t, "anchor", payload.Text(claims, "kubernetes.io", "secret", "name"))
	})
}

// requestCertificate configures the ephemeral resource, and returns its request and a certificate to answer that with.
func (s *scene) requestCertificate(arguments string) (request target, certificate string) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(s.t, err)
	asked, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	require.NoError(s.t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	require.NoError(s.t, err)
	s.Write("request.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: asked})))
	s.config("%s", spread(`ephemeral "kubernetes_certificate_signing_request_v1" "it" { metadata { name = "@NS@" }; `+arguments+`
  spec { request = file("request.pem"); signer_name = "@GROUP@/signer"; usages = ["client auth"] } }`))
	s.keepEphemeral("ephemeral.kubernetes_certificate_signing_request_v1.it.certificate")
	return s.object("certificates.k8s.io/v1", "CertificateSigningRequest", "@NS@"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
}

func (o target) awaits(holds func(live map[string]any) bool) {
	require.Eventually(o.t, func() bool { return holds(o.get()) }, 2*time.Minute, 50*time.Millisecond)
}

func TestAnEphemeralCertificateIsApprovedAndItsRequestDeleted(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		request, certificate := s.requestCertificate("")
		for _, args := range [][]string{{"plan", "-out=saved"}, {"apply", "saved"}} {
			running := s.Start(args...)
			request.awaits(func(live map[string]any) bool { return payload.At(live, "status", "conditions") != nil })
			request.has("status.conditions[0].type", `"Approved"`)
			s.kubectl("patch", "csr", s.ns, "--subresource=status", "--type=merge", "-p", fmt.Sprintf(`{"status": {"certificate": %q}}`, encoded(certificate)))
			require.Zero(t, running.Wait().ExitCode)
			request.isGone()
		}
		assert.Equal(t, certificate, s.keptEphemeral())
	})
}

func TestADeniedCertificateRequestFailsAndIsDeleted(t *testing.T) {
	s := underOne(t)
	request, _ := s.requestCertificate("auto_approve = false")
	running := s.Start("plan")
	request.awaits(func(live map[string]any) bool { return live != nil })
	s.kubectl("certificate", "deny", s.ns)
	s.failsOnce(running.Wait(), "CertificateSigningRequest @NS@ has the condition Denied")
	request.isGone()

	s.provider("config_path = \"@KUBECONFIG@\"\nprotected_kinds = [\"CertificateSigningRequest\"]")
	s.failsOnce(s.PlanFails(), "protected_kinds")
	request.isGone()
}
