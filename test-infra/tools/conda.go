package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
)

var (
	errNoInstaller = errors.New("none of micromamba, mamba and conda is on PATH; install one (for example with `brew install micromamba`)")
	plainVersion   = regexp.MustCompile(`^\d+(\.\d+)*$`)
)

// install returns the conda prefix that holds the package. Each version has a
// prefix of its own, so that choosing another never disturbs a running test.
func install(pkg, version string) (string, error) {
	if !plainVersion.MatchString(version) {
		return "", fmt.Errorf("%q is not a version such as 1.2.3", version)
	}
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(root, ".tools", pkg+"-"+version)
	lock, err := acquire(prefix + ".lock")
	if err != nil {
		return "", err
	}
	return prefix, errors.Join(fill(prefix, pkg+"="+version), lock.Close())
}

// acquire keeps out the other test packages, which run as parallel processes, until the file is closed.
func acquire(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), file.Close())
	}
	return file, nil
}

// fill starts afresh unless an earlier install ran to its end.
func fill(prefix, spec string) error {
	marker := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	installer, err := findInstaller()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Installing %s from conda-forge into %s\n", spec, prefix)
	cmd := exec.Command(installer, "create", "--yes", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", spec)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return os.WriteFile(marker, nil, 0o644)
}

func findInstaller() (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoInstaller
}

func moduleRoot() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is outside the checkout", start)
}
