package switchover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	tfjson "github.com/hashicorp/terraform-json"
)

// An original is a release of a provider that ours stood in for, installed outside the root.
type original struct {
	entry  lockEntry
	folder string
	schema *tfjson.ProviderSchema
}

func (o original) String() string { return o.entry.provider.source() + " " + o.entry.version }

// fetchOriginals installs the providers into a module of their own in scratch, from wherever the user's CLI gets them.
// So the root stays as it is until the way back is known to be open.
func (b *goingBack) fetchOriginals(ctx context.Context, providers []address) (map[address]original, error) {
	module, err := b.writeScratchModule(providers)
	if err != nil {
		return nil, err
	}
	// A cache of its own keeps out a shared one, which may hold our program under the original's version.
	cache, data := filepath.Join(b.scratch, "cache"), filepath.Join(module, ".terraform")
	if err := os.Mkdir(cache, 0o755); err != nil {
		return nil, err
	}
	inScratch := call{folder: module, isForScratch: true, variables: []string{"TF_DATA_DIR=" + data, "TF_PLUGIN_CACHE_DIR=" + cache, "TF_WORKSPACE=default"}}
	if name := os.Getenv("TF_CLI_CONFIG_FILE"); name != "" {
		inScratch.variables = append(inScratch.variables, "TF_CLI_CONFIG_FILE="+b.absolute(name))
	}
	if err := b.initialiseScratch(ctx, inScratch); err != nil {
		return nil, fmt.Errorf("the original providers could not be installed: %w\n"+
			"Their versions are in %s. If one is no longer offered, delete its entry there to get the newest that the modules accept", err, originalLockName)
	}
	schemas, err := b.cli.schemas(ctx, inScratch)
	if err != nil {
		return nil, err
	}
	lock, err := (&Root{folder: module}).readLock(lockFileName)
	if err != nil {
		return nil, err
	}

	originals := map[address]original{}
	for _, provider := range providers {
		entry, _ := lock.find(provider)
		found := original{entry: entry, schema: schemas[provider], folder: filepath.Join(data, "providers", string(provider), entry.version, thisPlatform)}
		if found.schema == nil || isOurs(found.schema) {
			return nil, fmt.Errorf("init installs kubemorph, not the original, as %s. Remove it from the mirror that has it, and its entry from %s", found, originalLockName)
		}
		originals[provider] = found
	}
	return originals, nil
}

func (b *goingBack) initialiseScratch(ctx context.Context, inScratch call) error {
	inScratch.args = []string{"init"}
	for _, folder := range b.pluginDirOptions() {
		inScratch.args = append(inScratch.args, "-plugin-dir="+folder)
	}
	isRootNamed := false
	for _, mirror := range b.mirrors() {
		isRootNamed = isRootNamed || filepath.IsAbs(mirror) && b.isRootMirror(mirror)
	}
	if !isRootNamed {
		_, err := b.cli.run(ctx, inScratch)
		return err
	}
	// A mirror with an absolute path would offer our programs in scratch too, so they step aside meanwhile.
	return b.edit(func(e *edits) error {
		if err := b.removeOffers(e); err != nil {
			return err
		}
		_, err := b.cli.run(ctx, inScratch)
		return errors.Join(err, e.undo())
	})
}

// mirrors lists the folders in which the user has told init to look.
func (b *goingBack) mirrors() []string {
	mirrors := b.pluginDirOptions()
	for _, method := range b.cliConfig.methods {
		if method.Path != "" {
			mirrors = append(mirrors, method.Path)
		}
	}
	return mirrors
}

// writeScratchModule returns the folder of a module that requires only the original providers.
func (b *goingBack) writeScratchModule(providers []address) (string, error) {
	type requiredProvider struct {
		Source  address `json:"source"`
		Version string  `json:"version"`
	}
	required := map[string]requiredProvider{}
	var lock lockFile
	for i, provider := range providers {
		wanted, isOriginalVersion, err := versionToRestore(b.config.constraints[provider], b.originalLock.versionOf(provider), b.record.Providers[provider].Version)
		if err != nil {
			return "", err
		}
		required[fmt.Sprintf("original%d", i)] = requiredProvider{Source: provider, Version: wanted}
		if entry, isLocked := b.originalLock.find(provider); isLocked && isOriginalVersion {
			lock, err = lock.with(entry)
			if err != nil {
				return "", err
			}
		}
	}
	text, err := json.Marshal(map[string]any{"terraform": map[string]any{"required_providers": required}})
	if err != nil {
		return "", err
	}
	module, err := b.makeScratchFolder()
	if err != nil {
		return "", err
	}
	return module, errors.Join(
		os.WriteFile(filepath.Join(module, "main.tf.json"), text, 0o644),
		os.WriteFile(filepath.Join(module, lockFileName), lock.text, 0o644),
	)
}

// versionToRestore returns the constraint for the release that was in use. If none is known, or the modules
// no longer accept it, that is for the newest which they accept of the major version that we stood in for.
func versionToRestore(constraints []constraint, original, offered string) (wanted string, isOriginalVersion bool, err error) {
	accepted, err := acceptedVersions(constraints)
	if err != nil {
		return "", false, err
	}
	if version, err := versions.ParseVersion(original); err == nil && original != "" && mayBeReleased(original) && accepted.Has(version) {
		return original, true, nil
	}
	var texts []string
	if version, err := versions.ParseVersion(offered); err == nil && accepted.Has(version) && version.Prerelease == "" {
		texts = append(texts, fmt.Sprintf("~> %d.0", version.Major))
	}
	for _, c := range constraints {
		texts = append(texts, c.text)
	}
	return strings.Join(texts, ", "), false, nil
}

// makeScratchFolder returns a folder from which relative mirrors have what they have from the root, less our programs.
func (b *goingBack) makeScratchFolder() (string, error) {
	module := filepath.Join(b.scratch, "module")
	var relative []string
	for _, mirror := range b.mirrors() {
		if !filepath.IsAbs(mirror) && !b.isRootMirror(mirror) {
			relative = append(relative, mirror)
			// Each step up in the mirror's path must stay inside scratch.
			module = filepath.Join(module, strings.Repeat("below/", strings.Count(mirror, "..")))
		}
	}
	plugins := filepath.Join(module, pluginsFolder)
	if err := os.MkdirAll(plugins, 0o755); err != nil {
		return "", err
	}
	for _, mirror := range relative {
		link := filepath.Join(module, mirror)
		if exists(link) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(b.absolute(mirror), link)); err != nil {
			return "", err
		}
	}
	if exists(b.path(displacedFolder)) {
		return module, copyTree(b.path(displacedFolder), plugins)
	}
	return module, nil
}
