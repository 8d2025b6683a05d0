// Package switchover makes one root module run kubemorph's providers under the names of those that they stand in for, and takes that back.
//
// A switch puts the programs into the root's terraform.d/plugins, where both CLIs look before any registry, and gives them
// entries in the lock file. The way back rewrites the state by the schema of the original provider, which it installs and asks.
// The original providers are only ever run through the CLI.
package switchover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The places in a root module, with forward slashes.
const (
	lockFileName     = ".terraform.lock.hcl"
	pluginsFolder    = "terraform.d/plugins"
	recordFolder     = "terraform.d/kubemorph"
	recordFileName   = recordFolder + "/switch.json"
	originalLockName = recordFolder + "/original.lock.hcl"
	// displacedFolder has what pluginsFolder had of a switched provider, in the same layout.
	displacedFolder = recordFolder + "/original-plugins"
	backupFolder    = ".kubemorph-backups"
)

const thisPlatform = runtime.GOOS + "_" + runtime.GOARCH

// A Root is a root module, with the CLI that runs it.
type Root struct {
	folder string
	cli    cli
	out    io.Writer
}

// Open returns the root module in a folder, whose commands report to out. An empty program means the CLI that the root's files suggest.
func Open(ctx context.Context, folder, program string, out io.Writer) (*Root, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	folder, err = filepath.EvalSymlinks(folder)
	if err != nil {
		return nil, err
	}
	files, err := configurationFiles(folder, true)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no .tf file. Run kubemorph in a root module, where you run plan", folder)
	}
	r := &Root{folder: folder, out: out}
	lock, err := r.readLock(lockFileName)
	if err != nil {
		return nil, err
	}
	r.cli, err = findCLI(ctx, cmp.Or(program, likelyCLI(lock)))
	return r, err
}

func (r *Root) path(parts ...string) string {
	return filepath.Join(append([]string{r.folder}, parts...)...)
}

// dataPath returns a path in the CLI's working data, which is usually .terraform.
func (r *Root) dataPath(parts ...string) string {
	return filepath.Join(append([]string{r.absolute(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))}, parts...)...)
}

// absolute resolves a path as the CLI does when it runs in the root.
func (r *Root) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return r.path(path)
}

// installedPath returns the package that the CLI starts for a provider's version.
func (r *Root) installedPath(provider address, version string) string {
	return r.dataPath("providers", string(provider), version, thisPlatform)
}

func (r *Root) say(format string, args ...any) {
	fmt.Fprintf(r.out, format+"\n", args...)
}

// ownCommand returns the command line that runs one of kubemorph's commands with this root's CLI.
func (r *Root) ownCommand(name string) string {
	if r.cli.program == "terraform" {
		return "kubemorph " + name
	}
	return "kubemorph " + name + " --cli " + r.cli.program
}

// readText returns a file's content, which is empty if there is no such file.
func readText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

const byteOrderMark = "\ufeff"

func withoutByteOrderMark(text []byte) []byte {
	return []byte(strings.TrimPrefix(string(text), byteOrderMark))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
}
