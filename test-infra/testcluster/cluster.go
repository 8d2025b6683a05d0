// Package testcluster gives tests a real Kubernetes cluster, and ways to look
// at it and change it behind the provider's back.
//
// The cluster that it starts is etcd, kube-apiserver and kube-controller-manager
// on loopback, with RBAC and no nodes. controller-runtime's envtest would give
// the first two, but leaves them running when a test process dies.
//
// KUBECONFIG and ~/.kube are never read: only KubeconfigVariable points the
// tests at a cluster that they did not start.
package testcluster

import (
	"fmt"
	"path/filepath"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// A Cluster is an administrator's connection to a cluster. Parallel tests may share one.
type Cluster struct {
	// Kubeconfig is the absolute path of the administrator's kubeconfig.
	Kubeconfig string
	// Config is the same connection, with no rate limit and with CAData filled in. Copy it before changing it.
	Config *rest.Config

	typed   kubernetes.Interface
	dynamic dynamic.Interface
	// plane is nil unless the cluster is its holder's to restart and stop.
	plane *controlPlane
}

// Connect returns the cluster of the kubeconfig's current context, without dialling it.
func Connect(kubeconfig string) (*Cluster, error) {
	path, err := filepath.Abs(kubeconfig)
	if err != nil {
		return nil, err
	}
	c := &Cluster{Kubeconfig: path}
	c.Config, err = loadConfig(path)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig %s: %w", path, err)
	}
	c.typed, err = kubernetes.NewForConfig(c.Config)
	if err != nil {
		return nil, err
	}
	c.dynamic, err = dynamic.NewForConfig(c.Config)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// loadConfig avoids client-go's deferred loader, which falls back to in-cluster settings.
func loadConfig(path string) (*rest.Config, error) {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: path}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	return config, rest.LoadTLSFiles(config)
}
