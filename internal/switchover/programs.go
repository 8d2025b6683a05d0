package switchover

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ArchiveManifestName is the file by which a release's archive says what it holds.
const ArchiveManifestName = "kubemorph.json"

// ArchiveManifest is the content of that file.
type ArchiveManifest struct {
	Version  string `json:"version"`
	Platform string `json:"platform"`
}

// programSet is our providers for one platform.
type programSet struct {
	ArchiveManifest
	files fs.FS
	// origin is the folder or the archive.
	origin string
}

// programName returns a program's file name on a platform.
func programName(name, platform string) string {
	if strings.HasPrefix(platform, "windows_") {
		return name + ".exe"
	}
	return name
}

// programsIn returns the programs for this machine, after it has seen that each one runs and is ours.
func programsIn(ctx context.Context, folder string, providers []address) (programSet, error) {
	set := programSet{ArchiveManifest: ArchiveManifest{Platform: thisPlatform}, files: os.DirFS(folder), origin: folder}
	for _, provider := range providers {
		path := filepath.Join(folder, programName(provider.program(), thisPlatform))
		output, err := exec.CommandContext(ctx, path, "-version").Output()
		release, isOurs := strings.CutPrefix(strings.TrimSpace(string(output)), "kubemorph/"+provider.typeName()+" ")
		if err != nil || !isOurs {
			return set, fmt.Errorf("%s is missing, or is not kubemorph's. The providers must be in the same folder as kubemorph.\n"+
				"Unpack the whole of a release's archive, or in a clone run `make install` or `go install . ./cmd/...`", path)
		}
		if set.Version != "" && set.Version != release {
			return set, fmt.Errorf("the providers in %s are of different releases, %s and %s. Install them again", folder, set.Version, release)
		}
		set.Version = release
	}
	return set, nil
}

// programsOfArchive returns the programs for another platform. They share a state with this machine's, so they must be of its release.
func programsOfArchive(archive *zip.Reader, path, release string) (programSet, error) {
	set := programSet{files: archive, origin: path}
	text, err := fs.ReadFile(archive, ArchiveManifestName)
	if err != nil || json.Unmarshal(text, &set.ArchiveManifest) != nil || !platformPattern.MatchString(set.Platform) {
		return set, notAnArchiveError(path)
	}
	if set.Version != release {
		return set, fmt.Errorf("%s is of kubemorph %s, and the providers on this machine are of %s. Use one release for all platforms", path, set.Version, release)
	}
	return set, nil
}

func notAnArchiveError(path string) error {
	return fmt.Errorf("%s is not a release's archive. Those are named like kubemorph_0.1.0_linux_amd64.zip, and `make dist` builds them", path)
}

// copyProgram writes a provider's program to a new file.
func (s programSet) copyProgram(provider address, path string) error {
	source, err := s.files.Open(programName(provider.program(), s.Platform))
	if err == nil {
		defer source.Close()
		err = writeFrom(source, path, 0o755)
	}
	if err != nil {
		return fmt.Errorf("copying %s from %s: %w", provider.program(), s.origin, err)
	}
	return nil
}
