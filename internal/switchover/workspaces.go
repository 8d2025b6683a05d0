package switchover

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
)

// A workspace is one of the root's states. It is read and written only by the CLI, so that any backend, its lock and encryption work.
type workspace struct {
	name string
	// state is nil if none has been written.
	state   []byte
	rewrite rewrite
}

func (b *goingBack) listWorkspaces(ctx context.Context) ([]string, error) {
	output, err := b.run(ctx, append([]string{"workspace", "list"}, b.earlyVariableOptions()...)...)
	if err != nil && strings.Contains(err.Error(), "workspaces not supported") {
		return []string{"default"}, nil
	}
	return workspacesIn(string(output)), err
}

// workspacesIn reads the list, whose lines are marked or indented by two characters, and skips the remarks around it.
func workspacesIn(output string) []string {
	var names []string
	for line := range strings.Lines(output) {
		name := strings.TrimSpace(strings.TrimPrefix(line, "*"))
		isItem := strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "  ")
		if isItem && name != "" && !strings.Contains(name, " ") {
			names = append(names, name)
		}
	}
	return names
}

func (r *Root) inWorkspace(name string, args ...string) call {
	return call{folder: r.folder, args: args, variables: []string{"TF_WORKSPACE=" + name}}
}

// earlyVariableOptions returns the options for commands other than plan. In OpenTofu the encryption, the backend and modules' sources may depend on variables.
func (b *goingBack) earlyVariableOptions() []string {
	if b.cli.isTofu {
		return b.VariableOptions
	}
	return nil
}

func (b *goingBack) pullState(ctx context.Context, name string) ([]byte, error) {
	output, err := b.cli.run(ctx, b.inWorkspace(name, append([]string{"state", "pull"}, b.earlyVariableOptions()...)...))
	return jsonIn(output), err
}

// pushState is refused by the CLI if the state is locked, or if somebody has written it since it was pulled.
func (b *goingBack) pushState(ctx context.Context, w workspace) error {
	push := b.inWorkspace(w.name, slices.Concat([]string{"state", "push"}, b.earlyVariableOptions(), []string{"-"})...)
	push.input = w.rewrite.text
	if _, err := b.cli.run(ctx, push); err != nil {
		return err
	}
	// The local backend has just made a backup too, which anybody may read.
	backup := b.path("terraform.tfstate.backup")
	if w.name != "default" {
		backup = b.path("terraform.tfstate.d", w.name, "terraform.tfstate.backup")
	}
	if err := os.Chmod(backup, 0o600); err != nil && exists(backup) {
		b.say("Warning: others may be able to read %s: %v", backup, err)
	}
	return nil
}

// backUpState returns the path in the root of a new file that only its owner can read, and that git ignores.
func (r *Root) backUpState(w workspace) (string, error) {
	folder := r.path(backupFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, url.PathEscape(w.name)+time.Now().UTC().Format("-20060102-150405")+"-*.tfstate")
	if err != nil {
		return "", err
	}
	_, err = file.Write(w.state)
	return filepath.Join(backupFolder, filepath.Base(file.Name())), errors.Join(err, file.Sync(), file.Close())
}

// handBackFields has our provider refresh the resources that set parts of objects; see [migrate.HandBackVariable]. The state is not written.
func (b *goingBack) handBackFields(ctx context.Context, w workspace) error {
	refresh := b.inWorkspace(w.name, append([]string{"plan", "-refresh-only"}, b.VariableOptions...)...)
	refresh.variables = append(refresh.variables, migrate.HandBackVariable+"=1")
	for _, name := range w.rewrite.partials {
		refresh.args = append(refresh.args, "-target="+name)
	}
	if _, err := b.cli.run(ctx, refresh); err != nil {
		return fmt.Errorf("the fields of %s in the workspace %s could not be handed back: %w\n"+
			"That needs the cluster, and the --var and --var-file options that a plan needs.\n"+
			"To go back without it, add --offline. The original provider then needs force = true once to change those fields",
			strings.Join(w.rewrite.partials, ", "), w.name, err)
	}
	return nil
}
