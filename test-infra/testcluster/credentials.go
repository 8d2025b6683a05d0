package testcluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// The files that a control plane's programs read.
const (
	kubeconfigFile  = "kubeconfig"
	tokensFile      = "tokens.csv"
	servingCertFile = "serving.crt" // followed by its CA
	servingKeyFile  = "serving.key"
	clientCAFile    = "client-ca.crt"
	signingKeyFile  = "signing.key" // signs client certificates and service-account tokens
)

func (p *controlPlane) writeCredentials() error {
	servingCert, servingKey, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err != nil {
		return err
	}
	clientCA, signingKey, err := newClientCA()
	if err != nil {
		return err
	}
	token := rand.Text()
	return errors.Join(
		os.WriteFile(p.file(servingCertFile), servingCert, 0o600),
		os.WriteFile(p.file(servingKeyFile), servingKey, 0o600),
		os.WriteFile(p.file(clientCAFile), clientCA, 0o600),
		os.WriteFile(p.file(signingKeyFile), signingKey, 0o600),
		os.WriteFile(p.file(tokensFile), []byte(token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(p.kubeconfig(servingCert, token), p.file(kubeconfigFile)),
	)
}

func (p *controlPlane) kubeconfig(serverCA []byte, token string) clientcmdapi.Config {
	return clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			"test": {Server: "https://" + address(p.apiPort), CertificateAuthorityData: serverCA},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
		CurrentContext: "test",
	}
}

func newClientCA() (certPEM, keyPEM []byte, err error) {
	key, keyPEM, err := newKey()
	if err != nil {
		return nil, nil, err
	}
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "test-client-ca"}, key)
	if err != nil {
		return nil, nil, err
	}
	certPEM, err = cert.EncodeCertificates(ca)
	return certPEM, keyPEM, err
}

func newKey() (key *ecdsa.PrivateKey, keyPEM []byte, err error) {
	key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return key, keyPEM, err
}
