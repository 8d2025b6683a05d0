package switchover

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// SwitchOptions say where our providers come from.
type SwitchOptions struct {
	// ProgramFolder has the providers for this machine.
	ProgramFolder string
	// Archives are a release's, for other platforms.
	Archives []string
}

// switching is one run of Switch.
type switching struct {
	*Root
	SwitchOptions
	edits     *edits
	config    *configuration
	cliConfig cliConfig
	// before is the record as the run found it.
	before, record record
	originalLock   lockFile
	// installed has the versions that this run has offered, and refreshed the platforms that it had programs for.
	installed map[address]string
	refreshed []string
}

// Switch makes the root run our providers. It touches neither the state nor the cluster, and after an error the root is as it was.
func (r *Root) Switch(ctx context.Context, options SwitchOptions) error {
	s := &switching{Root: r, SwitchOptions: options, installed: map[address]string{}}
	err := s.readRoot(ctx)
	if err == nil {
		err = r.edit(func(e *edits) error {
			s.edits = e
			return s.installAndVerify(ctx)
		})
	}
	if err != nil {
		return err
	}
	s.report(ctx)
	return nil
}

func (s *switching) readRoot(ctx context.Context) error {
	if err := s.checkFoldersAreOwn(); err != nil {
		return err
	}
	var recordErr, lockErr, cliErr, configErr error
	s.before, recordErr = s.readRecord()
	s.record = record{Format: recordFormat, Providers: maps.Clone(s.before.Providers)}
	s.originalLock, lockErr = s.readLock(originalLockName)
	s.cliConfig, cliErr = s.readCLIConfig()
	s.config, configErr = s.readConfiguration(ctx)
	return errors.Join(recordErr, lockErr, cliErr, configErr)
}

func (r *Root) checkFoldersAreOwn() error {
	for _, name := range []string{filepath.Dir(pluginsFolder), pluginsFolder} {
		if info, err := os.Lstat(r.path(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link, so other roots may share it. Replace it with a folder of this root's own", name)
		}
	}
	return nil
}

func (s *switching) installAndVerify(ctx context.Context) error {
	if !exists(s.path(lockFileName)) {
		// If the switch fails, the lock file that it or init has made goes again.
		if err := s.edits.write(s.path(lockFileName), nil); err != nil {
			return err
		}
	}
	if err := s.installMissing(ctx); err != nil {
		return err
	}
	schemas, err := s.cli.schemas(ctx, call{folder: s.folder})
	if err != nil {
		// The root has not been initialised. Init also adds to the lock file the providers that only the state still needs.
		if err := s.initialise(ctx); err != nil {
			return err
		}
		if err := s.installMissing(ctx); err != nil {
			return err
		}
		schemas, err = s.cli.schemas(ctx, call{folder: s.folder})
	}
	if err != nil {
		return err
	}
	if len(s.installed) == 0 {
		return errors.New("this root uses none of hashicorp/kubernetes, hashicorp/helm, alekc/kubectl and gavinbunney/kubectl, so there is nothing to switch")
	}
	for _, provider := range sortedAddresses(s.installed) {
		if schema := schemas[provider]; schema != nil && !isOurs(schema) {
			return fmt.Errorf("%s still starts another program as %s. Unset TF_REATTACH_PROVIDERS, or remove it from dev_overrides", s.cli.program, provider.source())
		}
	}
	return nil
}

// installMissing offers our programs for the providers of the configuration and the lock file that this run has not yet done.
// The lock file is written last, so that a run which is killed has kept the original.
func (s *switching) installMissing(ctx context.Context) error {
	lock, err := s.readLock(lockFileName)
	if err != nil {
		return err
	}
	providers := s.missingProviders(lock)
	if len(providers) == 0 {
		return nil
	}
	if err := s.noteOriginalEntries(lock, providers); err != nil {
		return err
	}
	chosen, err := s.chooseVersions(providers)
	if err != nil {
		return err
	}
	if err := s.checkInstallation(s.cliConfig, chosen); err != nil {
		return err
	}
	staged, err := s.stagePackages(ctx, chosen)
	if err != nil {
		return err
	}
	if err := s.writeRecord(providers); err != nil {
		return err
	}
	for _, provider := range providers {
		lock, err = s.putInPlace(provider, staged[provider], lock)
		if err != nil {
			return err
		}
	}
	maps.Copy(s.installed, chosen)
	return s.edits.write(s.path(lockFileName), lock.text)
}

func (s *switching) missingProviders(lock lockFile) []address {
	providers := sortedAddresses(s.config.constraints)
	for _, entry := range lock.entries {
		// An entry under the other CLI's host is left alone, unless the configuration names that host.
		if entry.provider.host() == s.cli.defaultHost() {
			providers = append(providers, entry.provider)
		}
	}
	slices.Sort(providers)
	return slices.DeleteFunc(slices.Compact(providers), func(provider address) bool {
		return !provider.hasStandIn() || s.installed[provider] != ""
	})
}

// noteOriginalEntries keeps the whole lock file at the first switch. Later it adds only entries that are not ours.
func (s *switching) noteOriginalEntries(lock lockFile, providers []address) error {
	if len(s.record.Providers) == 0 {
		s.originalLock = lock
		return nil
	}
	for _, provider := range providers {
		entry, isLocked := lock.find(provider)
		kept, _ := s.originalLock.find(provider)
		isKept := entry.version == kept.version && slices.Equal(entry.hashes, kept.hashes)
		if !isLocked || isKept || s.record.Providers[provider].isLockedBy(entry) {
			continue
		}
		var err error
		s.originalLock, err = s.originalLock.with(entry)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *switching) chooseVersions(providers []address) (map[address]string, error) {
	chosen := map[address]string{}
	for _, provider := range providers {
		version, err := versionChoice{
			provider:    provider,
			constraints: s.config.constraints[provider],
			offered:     s.record.Providers[provider].Version,
			original:    s.originalLock.versionOf(provider),
			ownPatch:    ownPatchFor(s.folder),
		}.choose()
		if err != nil {
			return nil, err
		}
		chosen[provider] = version
	}
	return chosen, nil
}

// stagePackages makes each provider's new folder of terraform.d/plugins in the work folder, and puts its offer into the record.
func (s *switching) stagePackages(ctx context.Context, chosen map[address]string) (map[address]string, error) {
	local, err := programsIn(ctx, s.ProgramFolder, sortedAddresses(chosen))
	if err != nil {
		return nil, err
	}
	sets := map[string]programSet{}
	for _, path := range s.Archives {
		archive, err := zip.OpenReader(path)
		if errors.Is(err, zip.ErrFormat) {
			return nil, notAnArchiveError(path)
		}
		if err != nil {
			return nil, err
		}
		defer archive.Close()
		set, err := programsOfArchive(&archive.Reader, path, local.Version)
		if err != nil {
			return nil, err
		}
		sets[set.Platform] = set
	}
	sets[thisPlatform] = local
	s.refreshed = slices.Collect(maps.Keys(sets))

	staged := map[address]string{}
	for provider, version := range chosen {
		staged[provider] = s.edits.newPath()
		if err := s.stageProvider(provider, version, sets, staged[provider]); err != nil {
			return nil, err
		}
	}
	return staged, nil
}

// stageProvider keeps the programs that an earlier switch installed for the platforms that have no set.
func (s *switching) stageProvider(provider address, version string, sets map[string]programSet, folder string) error {
	earlier := s.record.Providers[provider]
	offered := offer{Version: version, Builds: map[string]build{}}
	for platform, set := range sets {
		if err := set.copyProgram(provider, programIn(folder, provider, version, platform)); err != nil {
			return err
		}
		offered.Builds[platform] = build{Release: set.Version}
	}
	for platform, kept := range earlier.Builds {
		program := programIn(s.path(pluginsFolder, string(provider)), provider, earlier.Version, platform)
		if _, isNew := sets[platform]; isNew || !exists(program) {
			continue
		}
		if err := copyTree(program, programIn(folder, provider, version, platform)); err != nil {
			return err
		}
		offered.Builds[platform] = kept
	}
	for platform, b := range offered.Builds {
		hash, err := dirhash.HashDir(filepath.Join(folder, version, platform), "", dirhash.Hash1)
		if err != nil {
			return err
		}
		offered.Builds[platform] = build{Release: b.Release, Hash: hash}
	}
	s.record.Providers[provider] = offered
	return nil
}

// programIn returns the program's path in a provider's folder of a mirror. Our providers read the major version from that name.
func programIn(folder string, provider address, version, platform string) string {
	return filepath.Join(folder, version, platform, programName(provider.program()+"_v"+version, platform))
}

// writeRecord also moves aside what the user had in terraform.d/plugins of a provider that is switched for the first time.
func (s *switching) writeRecord(providers []address) error {
	for _, provider := range providers {
		folder := s.path(pluginsFolder, string(provider))
		if _, wasSwitched := s.before.Providers[provider]; wasSwitched || !exists(folder) {
			continue
		}
		if err := s.edits.move(folder, s.path(displacedFolder, string(provider))); err != nil {
			return err
		}
	}
	text, err := s.record.encode()
	if err != nil {
		return err
	}
	return errors.Join(s.edits.write(s.path(originalLockName), s.originalLock.text), s.edits.write(s.path(recordFileName), text))
}

// putInPlace moves a provider's staged folder into the root, and returns the lock file with its entry.
func (s *switching) putInPlace(provider address, staged string, lock lockFile) (lockFile, error) {
	offered := s.record.Providers[provider]
	if err := s.edits.move(staged, s.path(pluginsFolder, string(provider))); err != nil {
		return lock, err
	}
	if err := s.installOffer(s.edits, provider, offered); err != nil {
		return lock, err
	}
	entry, _ := lock.find(provider)
	return lock.with(lockEntry{provider: provider, version: offered.Version, constraints: entry.constraints, hashes: offered.hashes()})
}

// installOffer does what init would, but passes no shared plugin cache, where it could overwrite the original provider.
func (r *Root) installOffer(e *edits, provider address, offered offer) error {
	return e.link(r.path(pluginsFolder, string(provider), offered.Version, thisPlatform), r.installedPath(provider, offered.Version))
}

func (s *switching) report(ctx context.Context) {
	for _, provider := range sortedAddresses(s.installed) {
		offered := s.record.Providers[provider]
		s.say("%s now runs kubemorph %s, as version %s, on %s.",
			strings.TrimSpace(provider.source()+" "+s.originalLock.versionOf(provider)),
			offered.Builds[thisPlatform].Release, offered.Version, strings.Join(offered.platforms(), ", "))
	}
	s.say(`
Changed:
  %-22s has the programs
  %-22s has their checksums
  %-22s has the original lock file
Commit all three, so that others need no set-up.`, pluginsFolder, lockFileName, recordFolder)
	for _, note := range slices.Concat(s.cacheNotes(), s.platformNotes(), s.setUpNotes(ctx)) {
		s.say("\n%s", note)
	}
	s.say("\nNext, run `%s plan`. To undo the switch, run `%s`.", s.cli.program, s.ownCommand("back"))
}

// cacheNotes warns of what a later init can do, which nothing in the root prevents.
func (s *switching) cacheNotes() []string {
	var pinned []string
	for _, provider := range sortedAddresses(s.installed) {
		if mayBeReleased(s.installed[provider]) {
			pinned = append(pinned, provider.source()+" "+s.installed[provider])
		}
	}
	if len(pinned) == 0 {
		return nil
	}
	label, cache := "Note", "a shared plugin cache"
	if s.cliConfig.pluginCache != "" {
		label, cache = "Warning", "the shared plugin cache "+s.cliConfig.pluginCache
	}
	return []string{fmt.Sprintf("%s: the modules accept only a version that the original provider has too: %s.\n"+
		"In a fresh clone, or once .terraform is deleted, init overwrites the original in %s,\n"+
		"and other roots then fail their checksum. Run `%s` there before init, or run that init without the cache.",
		label, strings.Join(pinned, ", "), cache, s.ownCommand("switch"))}
}

// platformNotes names the platforms that a new build has left behind.
func (s *switching) platformNotes() []string {
	behind := map[string]bool{}
	for provider := range s.installed {
		offered := s.record.Providers[provider]
		own := offered.Builds[thisPlatform]
		earlier, hadBuild := s.before.Providers[provider].Builds[thisPlatform]
		isRebuilt := hadBuild && earlier != own
		for _, other := range s.record.Providers {
			for platform := range other.Builds {
				if !slices.Contains(s.refreshed, platform) && (isRebuilt || offered.Builds[platform].Release != own.Release) {
					behind[platform] = true
				}
			}
		}
	}
	if len(behind) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Warning: the programs for %s are of another build, or are missing. Run `%s --add ARCHIVE` with this release's archive for each.",
		strings.Join(slices.Sorted(maps.Keys(behind)), ", "), s.ownCommand("switch"))}
}

func (s *switching) setUpNotes(ctx context.Context) []string {
	var notes []string
	if folders := s.pluginDirOptions(); len(folders) > 0 && !s.isRootMirror(folders[0]) {
		notes = append(notes, "Warning: init was last run with -plugin-dir. From now on, give it -plugin-dir="+pluginsFolder+" before the others.")
	}
	git := exec.CommandContext(ctx, "git", "check-ignore", lockFileName, recordFileName, originalLockName)
	git.Dir = s.folder
	for _, provider := range sortedAddresses(s.installed) {
		for _, platform := range s.record.Providers[provider].platforms() {
			git.Args = append(git.Args, programIn(filepath.Join(pluginsFolder, string(provider)), provider, s.installed[provider], platform))
		}
	}
	// The command fails if nothing is ignored, and where there is no git or no repository.
	if ignored, err := git.Output(); err == nil {
		notes = append(notes, "Note: git ignores these files, so they need `git add --force`:\n"+indented(string(ignored)))
	}
	return notes
}
