package testcluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
)

var errNotOwned = errors.New("only a cluster that came from Start can be restarted or stopped")

type controlPlane struct {
	group                       *tether.Group
	etcdPort, peerPort, apiPort int
	apiServer                   *process
	audited                     bool
}

// Start starts a control plane and returns once its controllers are at work.
// ctx bounds only the start: the cluster lasts until Stop, or until this process ends.
func Start(ctx context.Context) (*Cluster, error) {
	return startControlPlane(ctx, &controlPlane{})
}

func startControlPlane(ctx context.Context, plane *controlPlane) (*Cluster, error) {
	group, err := tether.New("cluster")
	if err != nil {
		return nil, err
	}
	plane.group = group
	c, err := plane.start(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the test cluster: %w", err), group.Close())
	}
	c.plane = plane
	return c, nil
}

// Stop kills a cluster that came from Start and removes its data.
func (c *Cluster) Stop() error {
	if c.plane == nil {
		return errNotOwned
	}
	return c.plane.group.Close()
}

// RestartAPIServer kills the API server of a cluster that came from Start, and
// returns when a new one is ready on the same port with the same data.
func (c *Cluster) RestartAPIServer() error {
	if c.plane == nil {
		return errNotOwned
	}
	c.plane.apiServer.kill()
	return c.plane.startAPIServer(context.Background(), c)
}

func (p *controlPlane) start(ctx context.Context) (*Cluster, error) {
	if err := choosePorts(&p.etcdPort, &p.peerPort, &p.apiPort); err != nil {
		return nil, err
	}
	if err := p.writeCredentials(); err != nil {
		return nil, err
	}
	c, err := Connect(p.file(kubeconfigFile))
	if err != nil {
		return nil, err
	}
	if err := p.startEtcd(ctx); err != nil {
		return nil, err
	}
	if err := p.startAPIServer(ctx, c); err != nil {
		return nil, err
	}
	return c, p.startControllers(ctx, c)
}

func (p *controlPlane) startEtcd(ctx context.Context) error {
	flags, err := p.etcdFlags()
	if err != nil {
		return err
	}
	_, err = p.launch(ctx, "etcd", flags, func(ctx context.Context) error { return dial(ctx, p.etcdPort) })
	return err
}

func (p *controlPlane) startAPIServer(ctx context.Context, c *Cluster) error {
	flags, err := p.apiServerFlags()
	if err != nil {
		return err
	}
	server, err := p.launch(ctx, "kube-apiserver", flags, func(ctx context.Context) error {
		return c.typed.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
	if err == nil {
		p.apiServer = server
	}
	return err
}

func (p *controlPlane) startControllers(ctx context.Context, c *Cluster) error {
	_, err := p.launch(ctx, "kube-controller-manager", p.controllerFlags(), func(ctx context.Context) error {
		return c.findDefaultAccount(ctx, metav1.NamespaceDefault)
	})
	return err
}

func (p *controlPlane) file(name string) string {
	return filepath.Join(p.group.Dir, name)
}
