package testcluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

// CreateKind makes a kind cluster of the same Kubernetes release as Start would, and writes its kubeconfig.
//
// Its Service range stays kind's own. Pods run there, and would take a loopback
// address for themselves, so CoreDNS and the network plugin could not reach the API server.
func CreateKind(ctx context.Context, name, kubeconfig string) error {
	release, err := version.ParseSemantic(tools.KubernetesVersion())
	if err != nil {
		return fmt.Errorf("kind needs a full Kubernetes version, such as 1.34.3: %w", err)
	}
	config := "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"
	if api := mutatingPolicyAPI(release); api != "" {
		config += fmt.Sprintf("featureGates: {MutatingAdmissionPolicy: true}\nruntimeConfig: {%q: \"true\"}\n", api)
	}
	err = runKind(ctx, config, "create", "cluster", "--name", name, "--kubeconfig", kubeconfig,
		"--image", "kindest/node:v"+release.String(), "--config", "-", "--wait", "5m")
	if err != nil {
		return err
	}
	c, err := Connect(kubeconfig)
	if err != nil {
		return err
	}
	// kind brings a default StorageClass, which would change the claims that tests make without one.
	return c.typed.StorageV1().StorageClasses().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
}

// DeleteKind removes what CreateKind made, also when that failed half way.
func DeleteKind(ctx context.Context, name, kubeconfig string) error {
	return runKind(ctx, "", "delete", "cluster", "--name", name, "--kubeconfig", kubeconfig)
}

func runKind(ctx context.Context, input string, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", append([]string{"tool", "kind"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), os.Stderr, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // go tool passes this on, but not a kill.
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("kind %s cluster: %w", args[0], err)
	}
	return nil
}
