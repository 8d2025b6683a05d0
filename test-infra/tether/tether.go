// Package tether ties child processes and a scratch folder to the life of this
// process, so that a test that panics, times out or is killed leaves neither behind.
package tether

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchScript blocks on a pipe that closes however this process ends, then kills
// its own process group. Unlike a parent-death signal, that works on macOS too
// and reaches grandchildren.
const watchScript = `trap '' INT TERM HUP; read -r _; rm -rf "$1"; kill -s KILL 0`

// A Group is a process group and a folder that last until Close, or until this
// process ends. A terminal's Ctrl-C does not reach its members.
type Group struct {
	// Dir is an empty temporary folder.
	Dir string

	watcher *exec.Cmd
	pipe    io.Closer
	closing sync.Once
}

// New makes a group whose folder is named after purpose.
func New(purpose string) (*Group, error) {
	dir, err := os.MkdirTemp("", "kubemorph-"+purpose+"-")
	if err != nil {
		return nil, err
	}
	group := &Group{Dir: dir}
	if err := group.watch(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the watcher of %s: %w", dir, err), os.Remove(dir))
	}
	return group, nil
}

func (g *Group) watch() (err error) {
	g.watcher = exec.Command("/bin/sh", "-c", watchScript, "tether", g.Dir)
	g.watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	g.pipe, err = g.watcher.StdinPipe()
	if err != nil {
		return err
	}
	return g.watcher.Start()
}

// Start starts cmd as a member of the group. The caller still waits for it.
func (g *Group) Start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.watcher.Process.Pid}
	return cmd.Start()
}

// Signal sends SIGINT, SIGTERM or SIGHUP to every member, as a terminal would.
func (g *Group) Signal(signal syscall.Signal) error {
	return syscall.Kill(-g.watcher.Process.Pid, signal)
}

// Close kills the members and removes Dir. It may be called more than once.
func (g *Group) Close() error {
	g.closing.Do(func() {
		_ = g.pipe.Close()
		_ = g.watcher.Wait() // It ends by killing itself, which Wait calls an error.
	})
	return os.RemoveAll(g.Dir) // A member may have written there after the watcher's sweep.
}
