package testcluster

import (
	"crypto/x509/pkix"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
)

// ServiceAccountToken creates the account, with no rights, and returns a token for it.
func (c *Cluster) ServiceAccountToken(t testing.TB, namespace, name string) string {
	t.Helper()
	c.Apply(t, fixtureManager, fmt.Sprintf(
		`{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": %q, "name": %q}}`, namespace, name))
	answer, err := c.typed.CoreV1().ServiceAccounts(namespace).
		CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(t, err)
	return answer.Status.Token
}

// ClientCertificate has the cluster sign a certificate for the user, who has no rights.
func (c *Cluster) ClientCertificate(t testing.TB, user string) (certPEM, keyPEM string) {
	t.Helper()
	key, encodedKey, err := newKey()
	require.NoError(t, err)
	requestPEM, err := cert.MakeCSR(key, &pkix.Name{CommonName: user}, nil, nil)
	require.NoError(t, err)
	name := c.submitApproved(t, requestPEM)
	Eventually(t, func(attempt *assert.CollectT) {
		request, err := c.typed.CertificatesV1().CertificateSigningRequests().Get(t.Context(), name, metav1.GetOptions{})
		require.NoError(attempt, err)
		require.NotEmpty(attempt, request.Status.Certificate, "no controller has signed the request")
		certPEM = string(request.Status.Certificate)
	})
	return certPEM, string(encodedKey)
}

func (c *Cluster) submitApproved(t testing.TB, requestPEM []byte) (name string) {
	t.Helper()
	requests := c.typed.CertificatesV1().CertificateSigningRequests()
	request, err := requests.Create(t.Context(), &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{Name: UniqueName()},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request:    requestPEM,
			SignerName: certificatesv1.KubeAPIServerClientSignerName,
			Usages:     []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageClientAuth},
		},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { c.Delete(t, "certificates.k8s.io/v1", "CertificateSigningRequest", "", request.Name) })
	request.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{
		{Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, Reason: "Test"},
	}
	_, err = requests.UpdateApproval(t.Context(), request.Name, request, metav1.UpdateOptions{})
	require.NoError(t, err)
	return request.Name
}
