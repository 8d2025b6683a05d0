package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// ProviderVariable names a build of this provider for the tests to use, which saves each package building its own.
const ProviderVariable = "TEST_PROVIDER_BINARY"

// programsVariable names a folder of built programs to use instead of building them, as the benchmark does. A test's
// build has other flags than a release, and Linux counts all of a freshly linked file as the program's memory.
const programsVariable = "TEST_PROGRAMS"

// Provider returns the binary in one of conda-forge's provider packages, such as
// terraform-provider-kubernetes or terraform-provider-kubectl, installing it if need be.
func Provider(pkg, version string) (string, error) {
	prefix, err := install(pkg, version)
	if err != nil {
		return "", fmt.Errorf("%s %s is needed from conda-forge: %w", pkg, version, err)
	}
	// Recent packages are laid out as a mirror: host, namespace, type, version and platform.
	for _, folder := range []string{"plugins/*/*/*/*/*/", "bin/"} {
		if found, _ := fs.Glob(os.DirFS(prefix), folder+pkg+"*"); len(found) > 0 {
			return filepath.Join(prefix, found[0]), nil
		}
	}
	return "", fmt.Errorf("%s holds no provider binary", prefix)
}

// OwnProvider returns the binary that ProviderVariable names, else builds the checkout into dir.
func OwnProvider(ctx context.Context, dir string) (string, error) {
	if given := os.Getenv(ProviderVariable); given != "" {
		if _, err := os.Stat(given); err != nil {
			return "", fmt.Errorf("%s: %w", ProviderVariable, err)
		}
		return filepath.Abs(given)
	}
	return build(ctx, ".", filepath.Join(dir, "terraform-provider-kubernetes"))
}

// OwnProgram builds one of the checkout's programs under cmd into dir.
func OwnProgram(ctx context.Context, name, dir string) (string, error) {
	return build(ctx, "./cmd/"+name, filepath.Join(dir, name))
}

func build(ctx context.Context, mainPackage, binary string) (string, error) {
	if folder := os.Getenv(programsVariable); folder != "" {
		return filepath.Join(folder, filepath.Base(binary)), nil
	}
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	// The release flags would compile every dependency again; these share the cache with go test.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, mainPackage)
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	return binary, nil
}
