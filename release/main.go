// Command release builds the providers for every platform into a folder that
// serves as a filesystem mirror, and that holds the files of a registry release.
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const manifest = `{"version":1,"metadata":{"protocol_versions":["6.0"]}}` + "\n"

// A provider is one binary, which a registry takes as a release of its own.
type provider struct{ name, mainPackage string }

var providers = []provider{{"kubernetes", "."}, {"helm", "./cmd/terraform-provider-helm"}}

func (p provider) project() string { return "terraform-provider-" + p.name }

// hosts are what each CLI puts before a short source address.
var hosts = []string{"registry.terraform.io", "registry.opentofu.org"}

type release struct {
	provider
	version, folder string
	sums            bytes.Buffer
}

func main() {
	version := flag.String("version", "", "the version, such as 0.1.0")
	folder := flag.String("folder", "dist", "where the files go")
	platforms := flag.String("platforms", "", "the platforms, such as 'linux_amd64 darwin_arm64'")
	flag.Parse()
	for _, p := range providers {
		r := release{provider: p, version: *version, folder: *folder}
		if err := r.make(strings.Fields(*platforms)); err != nil {
			fmt.Fprintln(os.Stderr, "release:", err)
			os.Exit(1)
		}
	}
}

func (r *release) make(platforms []string) error {
	if r.version == "" || len(platforms) == 0 {
		return errors.New("-version and -platforms are needed: run make dist")
	}
	for _, platform := range platforms {
		archive, err := r.build(platform)
		if err == nil {
			err = r.publish(platform+".zip", archive)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	if err := r.publish("manifest.json", []byte(manifest)); err != nil {
		return err
	}
	return r.publish("SHA256SUMS", bytes.Clone(r.sums.Bytes()))
}

// build returns a zip that depends on the source alone, so that a release can be reproduced.
func (r *release) build(platform string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	system, architecture, _ := strings.Cut(platform, "_")
	name := r.project() + "_v" + r.version
	if system == "windows" {
		name += ".exe"
	}
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X main.version="+r.version, "-o", filepath.Join(scratch, name), r.mainPackage)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(filepath.Join(scratch, name))
	if err != nil {
		return nil, err
	}
	notices, err := noticesOf(filepath.Join(scratch, name))
	if err != nil {
		return nil, err
	}
	return zipped(file{name, 0o755, binary}, file{"THIRD_PARTY_NOTICES.txt", 0o644, notices})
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

// publish writes one file of the release under each host, and notes its checksum.
func (r *release) publish(suffix string, content []byte) error {
	name := r.project() + "_" + r.version + "_" + suffix
	fmt.Fprintf(&r.sums, "%x  %s\n", sha256.Sum256(content), name)
	for _, host := range hosts {
		folder := filepath.Join(r.folder, host, "kubemorph", r.name)
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, name), content, 0o644)); err != nil {
			return err
		}
	}
	fmt.Println(name)
	return nil
}
