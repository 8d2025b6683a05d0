package testcluster

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

// serviceRange is loopback so that the API server never dials out for a webhook that names a Service.
const serviceRange = "127.96.0.0/16"

func (p *controlPlane) etcdFlags() ([]string, error) {
	release, err := tools.Version("etcd")
	if err != nil {
		return nil, err
	}
	// Without progress notices, a watch with no resourceVersion times out on a quiet cluster.
	progress := "--watch-progress-notify-interval=1s"
	if release.LessThan(version.MajorMinor(3, 6)) {
		progress = "--experimental-watch-progress-notify-interval=1s"
	}
	client, peer := "http://"+address(p.etcdPort), "http://"+address(p.peerPort)
	return []string{
		"--data-dir=" + p.file("etcd"), "--unsafe-no-fsync", progress,
		"--listen-client-urls=" + client, "--advertise-client-urls=" + client,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
	}, nil
}

func (p *controlPlane) apiServerFlags() ([]string, error) {
	release, err := tools.Version("kube-apiserver")
	if err != nil {
		return nil, err
	}
	flags := []string{
		"--etcd-servers=http://" + address(p.etcdPort),
		"--bind-address=" + loopback, "--secure-port=" + strconv.Itoa(p.apiPort),
		// The reconciler of the kubernetes Service's endpoints refuses a loopback address.
		"--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=" + serviceRange,
		"--tls-cert-file=" + p.file(servingCertFile), "--tls-private-key-file=" + p.file(servingKeyFile),
		"--client-ca-file=" + p.file(clientCAFile), "--token-auth-file=" + p.file(tokensFile),
		"--service-account-issuer=https://" + address(p.apiPort),
		"--service-account-key-file=" + p.file(signingKeyFile),
		"--service-account-signing-key-file=" + p.file(signingKeyFile),
		"--authorization-mode=RBAC", "--allow-privileged",
	}
	if api := mutatingPolicyAPI(release); api != "" {
		flags = append(flags, "--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config="+api+"=true")
	}
	auditFlags, err := p.prepareAuditLog()
	return append(flags, auditFlags...), err
}

// mutatingPolicyAPI returns the API version to turn on, with its feature gate, for
// MutatingAdmissionPolicy. It is empty where the release lacks the feature or has it on.
func mutatingPolicyAPI(release *version.Version) string {
	switch release.Minor() {
	case 32, 33:
		return "admissionregistration.k8s.io/v1alpha1"
	case 34, 35:
		return "admissionregistration.k8s.io/v1beta1"
	default:
		return ""
	}
}

func (p *controlPlane) controllerFlags() []string {
	return []string{
		"--kubeconfig=" + p.file(kubeconfigFile), "--leader-elect=false", "--secure-port=0",
		"--root-ca-file=" + p.file(servingCertFile),
		"--service-account-private-key-file=" + p.file(signingKeyFile),
		"--cluster-signing-cert-file=" + p.file(clientCAFile), "--cluster-signing-key-file=" + p.file(signingKeyFile),
		// Emptying a namespace takes a request for every kind, which is slow at the default rate.
		"--kube-api-qps=200", "--kube-api-burst=400",
		// The default is a system folder, which the controller manager would create.
		"--flex-volume-plugin-dir=" + p.file("volume-plugins"),
	}
}
