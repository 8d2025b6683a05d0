package testcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// launch starts one of the control plane's programs and waits until ready succeeds.
func (p *controlPlane) launch(ctx context.Context, name string, flags []string, ready func(context.Context) error) (*process, error) {
	logPath := p.file(name + ".log")
	proc, err := p.spawn(name, flags, logPath)
	if err != nil {
		return nil, err
	}
	if err := proc.await(ctx, ready); err != nil {
		return nil, fmt.Errorf("%s did not become ready: %w\n%s", name, err, logTail(logPath))
	}
	return proc, nil
}

func (p *controlPlane) spawn(name string, flags []string, logPath string) (*process, error) {
	path, err := tools.Path(name)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // The child writes to its own copy.
	cmd := exec.Command(path, flags...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")} // ETCD_* and proxy variables would change what they do.
	if err := p.group.Start(cmd); err != nil {
		return nil, err
	}
	proc := &process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState keeps the outcome.
		close(proc.exited)
	}()
	return proc, nil
}

// await gives up as soon as the process exits.
func (p *process) await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.exited:
			cancel(errors.New(p.cmd.ProcessState.String()))
		case <-ctx.Done():
		}
	}()
	return poll(ctx, ready)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has gone already.
	<-p.exited
}

func logTail(path string) string {
	const keep = 20
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(string(text), "\n")
	return strings.Join(lines[max(0, len(lines)-keep):], "\n")
}
