// Command kubemorph switches a root module to kubemorph's providers, and back to those that they stand in for.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/switchover"
)

// version is set by the linker.
var version = "dev"

const usage = `Run kubemorph in a root module:

  kubemorph switch   Run kubemorph's providers in place of hashicorp/kubernetes, hashicorp/helm,
                     alekc/kubectl and gavinbunney/kubectl. Run it again after a new build.
  kubemorph back     Run the original providers again, and rewrite the state for them.
  kubemorph status   Say which providers run.
  kubemorph version  Print this program's version.

Options:
  --cli PROGRAM      terraform, tofu or a path. By default the lock file tells, and else PATH.
  --add ARCHIVE      switch: also install for the platform of a release's archive. May be repeated.
  --var NAME=VALUE   back: as for plan, which it runs for resources such as kubernetes_labels. May be repeated.
  --var-file FILE    back: the same.
  --offline          back: do not run that plan.
`

// invocation is a command line.
type invocation struct {
	command, cli string
	switching    switchover.SwitchOptions
	back         switchover.BackOptions
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

// run returns the exit code: 1 for a failure, and 2 for a wrong command line.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	given, err := parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "kubemorph: %v\n\n%s", err, usage)
		return 2
	}
	if err := given.run(ctx, stdout); err != nil {
		fmt.Fprintln(stderr, "kubemorph:", err)
		return 1
	}
	return 0
}

func parse(args []string) (invocation, error) {
	if len(args) == 0 {
		return invocation{}, errors.New("a command is needed")
	}
	given := invocation{command: args[0]}
	flags := flag.NewFlagSet(given.command, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&given.cli, "cli", "", "")
	switch given.command {
	case "switch":
		flags.Func("add", "", appendTo(&given.switching.Archives, ""))
	case "back":
		flags.Func("var", "", appendTo(&given.back.VariableOptions, "-var="))
		flags.Func("var-file", "", appendTo(&given.back.VariableOptions, "-var-file="))
		flags.BoolVar(&given.back.Offline, "offline", false, "")
	case "status":
	case "version", "-version", "--version":
		given.command = "version"
	case "help", "-h", "-help", "--help":
		return given, flag.ErrHelp
	default:
		return given, fmt.Errorf("%q is not a command", given.command)
	}
	if err := flags.Parse(args[1:]); err != nil {
		return given, err
	}
	if flags.NArg() > 0 {
		return given, fmt.Errorf("%s takes only options, and works on the current folder", given.command)
	}
	return given, nil
}

func appendTo(list *[]string, prefix string) func(string) error {
	return func(value string) error {
		*list = append(*list, prefix+value)
		return nil
	}
}

func (given invocation) run(ctx context.Context, out io.Writer) error {
	if given.command == "version" {
		fmt.Fprintln(out, "kubemorph", version)
		return nil
	}
	root, err := switchover.Open(ctx, ".", given.cli, out)
	if err != nil {
		return err
	}
	switch given.command {
	case "back":
		return root.Back(ctx, given.back)
	case "status":
		return root.Status(ctx)
	}
	given.switching.ProgramFolder, err = ownFolder()
	if err != nil {
		return err
	}
	return root.Switch(ctx, given.switching)
}

// ownFolder follows links, so that a link on PATH may lead to an unpacked archive.
func ownFolder() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err = filepath.EvalSymlinks(program)
	return filepath.Dir(program), err
}
