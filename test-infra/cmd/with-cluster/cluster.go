package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/discovery"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// openCluster returns the cluster that the environment asks for, and how to remove it.
func openCluster(ctx context.Context, dir string) (kubeconfig string, remove func() error, err error) {
	switch choice, given := os.Getenv("CLUSTER"), os.Getenv(testcluster.KubeconfigVariable); {
	case choice != "" && choice != "kind":
		return "", nil, fmt.Errorf("CLUSTER is %q: set it to kind, or leave it unset", choice)
	case choice != "" && given != "":
		return "", nil, fmt.Errorf("set either CLUSTER or %s, not both", testcluster.KubeconfigVariable)
	case given != "":
		return openExisting(ctx, given)
	case choice == "kind":
		return openKind(ctx, filepath.Join(dir, "kubeconfig"))
	}
	cluster, err := testcluster.Start(ctx)
	if err != nil {
		return "", nil, err
	}
	return cluster.Kubeconfig, cluster.Stop, nil
}

// openExisting makes an unreachable cluster one error here, not one in every test.
func openExisting(ctx context.Context, given string) (kubeconfig string, remove func() error, err error) {
	cluster, err := testcluster.Connect(given)
	if err != nil {
		return "", nil, err
	}
	client, err := discovery.NewDiscoveryClientForConfig(cluster.Config)
	if err != nil {
		return "", nil, err
	}
	if err := client.RESTClient().Get().AbsPath("/api").Do(ctx).Error(); err != nil {
		return "", nil, fmt.Errorf("reaching the cluster of %s: %w", given, err)
	}
	return cluster.Kubeconfig, func() error { return nil }, nil
}

func openKind(ctx context.Context, path string) (kubeconfig string, remove func() error, err error) {
	name := "kubemorph-" + testcluster.UniqueName()
	remove = func() error { return testcluster.DeleteKind(context.WithoutCancel(ctx), name, path) }
	if err := testcluster.CreateKind(ctx, name, path); err != nil {
		return "", nil, errors.Join(err, remove())
	}
	return path, remove, nil
}
