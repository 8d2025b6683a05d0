package switchover

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// interruptLimit is how long an interrupted CLI may take to release the state's lock.
const interruptLimit = 30 * time.Second

// cli is Terraform or OpenTofu.
type cli struct {
	// program is as the user wrote it, and path is where it was found.
	program, path string
	isTofu        bool
}

// likelyCLI goes by the lock file, and else by what is installed.
func likelyCLI(lock lockFile) string {
	for _, entry := range lock.entries {
		if entry.provider.host() == tofuHost {
			return "tofu"
		}
	}
	_, terraformErr := exec.LookPath("terraform")
	_, tofuErr := exec.LookPath("tofu")
	if terraformErr != nil && tofuErr == nil {
		return "tofu"
	}
	return "terraform"
}

func findCLI(ctx context.Context, program string) (cli, error) {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return cli{}, fmt.Errorf("%s was not found. Put it on PATH, or give --cli terraform, --cli tofu or --cli with the program's path", program)
	}
	c := cli{program: program, path: path}
	output, err := c.run(ctx, call{args: []string{"version"}})
	c.isTofu = bytes.Contains(output, []byte("OpenTofu v"))
	return c, err
}

// defaultHost is what the CLI puts before a short source address.
func (c cli) defaultHost() string {
	if c.isTofu {
		return tofuHost
	}
	return terraformHost
}

// A call is one run of the CLI.
type call struct {
	folder string
	args   []string
	// variables are NAME=VALUE, and outrank the user's.
	variables []string
	input     []byte
	// isForScratch says that the user's TF_CLI_ARGS_command variables, which are meant for the root, do not apply.
	isForScratch bool
}

// run returns the standard output, also with an error. An error quotes only the standard error, since the output may be a state.
func (c cli) run(ctx context.Context, call call) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, c.path, call.args...)
	command.Dir = call.folder
	command.Env = call.environment(os.Environ())
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(call.input), &stdout, &stderr
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = interruptLimit
	if err := command.Run(); err != nil {
		return stdout.Bytes(), fmt.Errorf("`%s %s` failed (%w):\n%s", c.program, call.name(), err, indented(stderr.String()))
	}
	return stdout.Bytes(), nil
}

// name leaves out the options, whose values may be secret.
func (c call) name() string {
	firstOption := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if firstOption < 0 {
		return strings.Join(c.args, " ")
	}
	return strings.Join(c.args[:firstOption], " ")
}

// environment drops the user's options for all commands, which few commands take, and the log, which would be quoted in errors.
func (c call) environment(inherited []string) []string {
	kept := slices.DeleteFunc(slices.Clone(inherited), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_LOG") || c.isForScratch && strings.HasPrefix(variable, "TF_CLI_ARGS_")
	})
	return slices.Concat(kept, []string{"TF_CLI_ARGS=-no-color", "TF_INPUT=0", "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1"}, c.variables)
}

func (r *Root) run(ctx context.Context, args ...string) ([]byte, error) {
	return r.cli.run(ctx, call{folder: r.folder, args: args})
}

// schemas starts the providers of the call's folder, and returns what each says of itself.
func (c cli) schemas(ctx context.Context, in call) (map[address]*tfjson.ProviderSchema, error) {
	in.args = []string{"providers", "schema", "-json"}
	output, err := c.run(ctx, in)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Schemas map[address]*tfjson.ProviderSchema `json:"provider_schemas"`
	}
	if err := json.Unmarshal(jsonIn(output), &answer); err != nil {
		return nil, fmt.Errorf("reading the output of `%s providers schema`: %w", c.program, err)
	}
	return answer.Schemas, nil
}

// jsonIn skips the warnings that the CLI may print before a JSON object. It returns nil if there is no object.
func jsonIn(output []byte) []byte {
	for len(output) > 0 && output[0] != '{' {
		_, output, _ = bytes.Cut(output, []byte("\n"))
	}
	if len(output) == 0 {
		return nil
	}
	return output
}

// isOurs tells kubemorph's providers by an argument that all of them have, and no other.
func isOurs(schema *tfjson.ProviderSchema) bool {
	if schema == nil || schema.ConfigSchema == nil || schema.ConfigSchema.Block == nil {
		return false
	}
	return schema.ConfigSchema.Block.Attributes["protected_kinds"] != nil
}

// initialise runs init. Our providers must be installed before, since the CLI would put them into a shared plugin cache.
func (r *Root) initialise(ctx context.Context) error {
	r.say("Running %s init.", r.cli.program)
	if _, err := r.run(ctx, "init"); err != nil {
		return fmt.Errorf("%w\nIf init needs options here, such as -backend-config, give them in TF_CLI_ARGS_init, or run init yourself first", err)
	}
	return nil
}
