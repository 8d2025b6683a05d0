// Command with-cluster runs a command with a cluster in TEST_KUBECONFIG and a
// fresh build of the provider in TEST_PROVIDER_BINARY, then removes what it made.
//
//	with-cluster go test ./...
//
// The cluster is a throwaway control plane on loopback, or with CLUSTER=kind a
// kind cluster. Either variable, if it is set already, is used as it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

var stopSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}

func main() {
	code, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "with-cluster:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

func run(args []string) (code int, err error) {
	if len(args) == 0 {
		return 2, errors.New("usage: with-cluster COMMAND [ARGUMENT...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	group, err := tether.New("run")
	if err != nil {
		return 1, err
	}
	defer func() { err = errors.Join(err, group.Close()) }()

	binary, err := tools.OwnProvider(ctx, group.Dir)
	if err != nil {
		return 1, err
	}
	kubeconfig, remove, err := openCluster(ctx, group.Dir)
	if err != nil {
		return 1, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), testcluster.KubeconfigVariable+"="+kubeconfig, tools.ProviderVariable+"="+binary)
	code, err = supervise(group, cmd)
	return code, errors.Join(err, remove())
}

// supervise passes signals on and waits, so that the command can clean up while the cluster is still there.
func supervise(group *tether.Group, cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, stopSignals...)
	defer signal.Stop(signals)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := group.Start(cmd); err != nil {
		return 1, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			if err := group.Signal(received.(syscall.Signal)); err != nil {
				return 1, err
			}
		case err := <-done:
			if code := cmd.ProcessState.ExitCode(); code >= 0 {
				return code, nil
			}
			return 1, fmt.Errorf("%s: %w", cmd.Args[0], err)
		}
	}
}
