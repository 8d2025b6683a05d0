package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
)

// commandLimit makes a hang fail its own test, with the output so far, before go test's timeout ends them all.
const commandLimit = 5 * time.Minute

// A Command is a running CLI command. One that is never waited for is killed after the test.
type Command struct {
	workspace      *Workspace
	cmd            *exec.Cmd
	stdout, stderr strings.Builder
}

// Run runs the CLI to its end, after init if that is due. Any exit code is
// returned, but a crash or a breach of the provider protocol fails the test.
func (w *Workspace) Run(args ...string) Result {
	w.t.Helper()
	return w.Start(args...).Wait()
}

// Start is Run without the wait.
func (w *Workspace) Start(args ...string) *Command {
	w.t.Helper()
	return w.startIn(w.group, args)
}

// RunUntil is Run, except that the CLI and its providers get SIGKILL as soon as kill is closed.
// They run in a process group of their own, so nothing else is killed. A killed command has the exit code -1.
func (w *Workspace) RunUntil(kill <-chan struct{}, args ...string) Result {
	w.t.Helper()
	group, err := tether.New("killable")
	require.NoError(w.t, err)
	defer func() { require.NoError(w.t, group.Close()) }()
	c := w.startIn(group, args)
	ended := make(chan error, 1)
	go func() { ended <- c.cmd.Wait() }()
	select {
	case err = <-ended:
	case <-kill:
		require.NoError(w.t, group.Close())
		<-ended
	}
	return c.checkResult(err)
}

func (w *Workspace) startIn(group *tether.Group, args []string) *Command {
	w.t.Helper()
	if slices.Index(args, "init") == 0 {
		w.initialised = true
	} else if !w.initialised {
		w.initialise()
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	w.t.Cleanup(cancel)
	c := &Command{workspace: w, cmd: exec.CommandContext(ctx, w.program, args...)}
	c.cmd.Dir, c.cmd.Env = w.Dir, w.env
	c.cmd.Stdout, c.cmd.Stderr = &c.stdout, &c.stderr
	c.cmd.WaitDelay = 5 * time.Second // A child of the CLI may hold its output open.
	require.NoError(w.t, group.Start(c.cmd))
	return c
}

func (w *Workspace) initialise() {
	w.t.Helper()
	// The lock file may name a version that the mirror has since replaced.
	require.NoError(w.t, os.RemoveAll(filepath.Join(w.Dir, ".terraform.lock.hcl")))
	w.succeed("init")
}

// PID returns the id of the CLI's process.
func (c *Command) PID() int { return c.cmd.Process.Pid }

// Interrupt asks the CLI to stop, as Ctrl-C does.
func (c *Command) Interrupt() {
	c.workspace.t.Helper()
	require.NoError(c.workspace.t, c.cmd.Process.Signal(os.Interrupt))
}

// Wait returns the result, with the same checks as Run. The output goes to the test's log.
func (c *Command) Wait() Result {
	c.workspace.t.Helper()
	return c.checkResult(c.cmd.Wait())
}

// checkResult takes the error with which the process ended.
func (c *Command) checkResult(err error) Result {
	t := c.workspace.t
	t.Helper()
	result := newResult(c.stdout.String(), c.stderr.String(), c.cmd.ProcessState.ExitCode())
	t.Logf("%s %s\n%s", c.workspace.CLI, strings.Join(c.cmd.Args[1:], " "), result.Output)
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed || !exit.Exited() {
		require.NoError(t, err, "the command was killed, or did not end within %s", commandLimit)
	}
	if !c.workspace.ToleratesFaults {
		require.Empty(t, result.without(c.workspace.ExpectedFault).fault(), "the provider crashed or broke the protocol")
	}
	return result
}
