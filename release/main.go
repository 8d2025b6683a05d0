// Command release builds the programs for every platform into one folder. At its top is an archive of all of them for each
// platform. Below that it serves as a filesystem mirror, and holds the files of each provider's registry release.
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/switchover"
)

const registryManifest = `{"version":1,"metadata":{"protocol_versions":["6.0"]}}` + "\n"

// A program is one binary. A registry takes each provider as a release of its own.
type program struct{ name, mainPackage string }

var (
	providers = []program{
		{"terraform-provider-kubernetes", "."},
		{"terraform-provider-helm", "./cmd/terraform-provider-helm"},
		{"terraform-provider-kubectl", "./cmd/terraform-provider-kubectl"},
	}
	kubemorph = program{"kubemorph", "./cmd/kubemorph"}
)

// hosts are what each CLI puts before a short source address.
var hosts = []string{"registry.terraform.io", "registry.opentofu.org"}

// built is a program for one platform.
type built struct{ binary, notices []byte }

type release struct {
	version, folder string
	// sums has the lines of each program's checksum file.
	sums map[program]string
}

func main() {
	version := flag.String("version", "", "the version, such as 0.1.0")
	folder := flag.String("folder", "dist", "where the files go")
	platforms := flag.String("platforms", "", "the platforms, such as 'linux_amd64 darwin_arm64'")
	flag.Parse()
	r := release{version: *version, folder: *folder, sums: map[program]string{}}
	if err := r.make(strings.Fields(*platforms)); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r *release) make(platforms []string) error {
	if r.version == "" || len(platforms) == 0 {
		return errors.New("-version and -platforms are needed: run make dist")
	}
	for _, platform := range platforms {
		programs := map[program]built{}
		for _, p := range append([]program{kubemorph}, providers...) {
			result, err := r.build(p, platform)
			if err != nil {
				return fmt.Errorf("%s for %s: %w", p.name, platform, err)
			}
			programs[p] = result
		}
		if err := r.publishPlatform(platform, programs); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	return r.publishChecksums()
}

// build returns a binary that depends on the source alone, so that a release can be reproduced.
func (r *release) build(p program, platform string) (built, error) {
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return built{}, err
	}
	defer os.RemoveAll(scratch)
	system, architecture, _ := strings.Cut(platform, "_")
	path := filepath.Join(scratch, p.name)
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X main.version="+r.version, "-o", path, p.mainPackage)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return built{}, err
	}
	binary, readErr := os.ReadFile(path)
	notices, noticesErr := noticesOf(path)
	return built{binary, notices}, errors.Join(readErr, noticesErr)
}

// publishPlatform writes each provider's zip for the registries, and the archive of all programs.
func (r *release) publishPlatform(platform string, programs map[program]built) error {
	extension := ""
	if strings.HasPrefix(platform, "windows_") {
		extension = ".exe"
	}
	for _, p := range providers {
		archive, err := zipped(
			file{p.name + "_v" + r.version + extension, 0o755, programs[p].binary},
			file{"THIRD_PARTY_NOTICES.txt", 0o644, programs[p].notices},
		)
		if err == nil {
			err = r.publish(p, platform+".zip", archive)
		}
		if err != nil {
			return err
		}
	}

	manifest, err := json.Marshal(switchover.ArchiveManifest{Version: r.version, Platform: platform})
	if err != nil {
		return err
	}
	files := []file{{switchover.ArchiveManifestName, 0o644, manifest}}
	for _, p := range append([]program{kubemorph}, providers...) {
		files = append(files, file{p.name + extension, 0o755, programs[p].binary}, file{"THIRD_PARTY_NOTICES/" + p.name + ".txt", 0o644, programs[p].notices})
	}
	archive, err := zipped(files...)
	if err != nil {
		return err
	}
	return r.publish(kubemorph, platform+".zip", archive)
}

func (r *release) publishChecksums() error {
	for _, p := range providers {
		if err := r.publish(p, "manifest.json", []byte(registryManifest)); err != nil {
			return err
		}
		if err := r.publish(p, "SHA256SUMS", []byte(r.sums[p])); err != nil {
			return err
		}
	}
	return r.publish(kubemorph, "SHA256SUMS", []byte(r.sums[kubemorph]))
}

type file struct {
	name    string
	mode    os.FileMode
	content []byte
}

func zipped(files ...file) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(f.mode)
		entry, err := writer.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

// publish writes one file of a program's release, and notes its checksum.
func (r *release) publish(p program, suffix string, content []byte) error {
	name := p.name + "_" + r.version + "_" + suffix
	r.sums[p] += fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name)
	for _, folder := range r.foldersOf(p) {
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, name), content, 0o644)); err != nil {
			return err
		}
	}
	fmt.Println(name)
	return nil
}

// foldersOf returns a folder under each host for a provider, and the top for kubemorph.
func (r *release) foldersOf(p program) []string {
	typeName, isProvider := strings.CutPrefix(p.name, "terraform-provider-")
	if !isProvider {
		return []string{r.folder}
	}
	var folders []string
	for _, host := range hosts {
		folders = append(folders, filepath.Join(r.folder, host, "kubemorph", typeName))
	}
	return folders
}
