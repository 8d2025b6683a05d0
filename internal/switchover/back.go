package switchover

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// BackOptions concern the refresh that hands back the fields of resources such as kubernetes_labels.
type BackOptions struct {
	// VariableOptions are the CLI's -var and -var-file options.
	VariableOptions []string
	// Offline leaves that refresh out.
	Offline bool
}

// goingBack is one run of Back.
type goingBack struct {
	*Root
	BackOptions
	record       record
	originalLock lockFile
	config       *configuration
	cliConfig    cliConfig
	// scratch is a temporary folder outside the root.
	scratch string
}

// Back makes the root run the original providers again. It changes nothing unless they can take the configuration and every state.
// Our providers open a rewritten state too, so the states go first: a failure at any step leaves a root that works.
func (r *Root) Back(ctx context.Context, options BackOptions) error {
	b := &goingBack{Root: r, BackOptions: options}
	var err error
	b.record, err = r.readRecord()
	if err != nil {
		return err
	}
	if len(b.record.Providers) == 0 {
		r.say("This root is not switched, so nothing was changed. `%s` says what it runs.", r.ownCommand("status"))
		return nil
	}
	b.scratch, err = os.MkdirTemp("", "kubemorph-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)

	originals, workspaces, err := b.prepare(ctx)
	if err != nil {
		return err
	}
	if err := b.checkWayIsOpen(ctx, originals, workspaces); err != nil {
		return err
	}
	err = b.rewriteStates(ctx, workspaces)
	if err == nil {
		err = r.edit(func(e *edits) error { return b.restoreFiles(e, originals) })
	}
	if err != nil {
		return fmt.Errorf("%w\nThe root still runs kubemorph, and works. Run `%s` again to finish", err, r.ownCommand("back"))
	}
	b.removeEmptyFolders()
	b.report(originals)
	return nil
}

// prepare installs the originals in scratch, and works out each workspace's new state.
func (b *goingBack) prepare(ctx context.Context) (map[address]original, []workspace, error) {
	var lockErr, cliErr, configErr error
	b.originalLock, lockErr = b.readLock(originalLockName)
	b.cliConfig, cliErr = b.readCLIConfig()
	b.config, configErr = b.readConfiguration(ctx)
	if err := errors.Join(lockErr, cliErr, configErr, b.checkOverrides(b.cliConfig, sortedAddresses(b.record.Providers))); err != nil {
		return nil, nil, err
	}
	workspaces, err := b.pullStates(ctx)
	if err != nil || !b.isInstalled() {
		if err := b.initialiseSwitched(ctx); err != nil {
			return nil, nil, err
		}
		workspaces, err = b.pullStates(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	originals, err := b.fetchOriginals(ctx, sortedAddresses(b.record.Providers))
	if err != nil {
		return nil, nil, err
	}
	for i, w := range workspaces {
		workspaces[i].rewrite, err = rewriteState(w.state, originals)
		if err != nil {
			return nil, nil, fmt.Errorf("the workspace %s: %w", w.name, err)
		}
	}
	return originals, workspaces, nil
}

// isInstalled reports whether the CLI's working data has every provider of the lock file.
func (r *Root) isInstalled() bool {
	lock, err := r.readLock(lockFileName)
	isMissing := func(entry lockEntry) bool { return !exists(r.installedPath(entry.provider, entry.version)) }
	return err == nil && len(lock.entries) > 0 && !slices.ContainsFunc(lock.entries, isMissing)
}

// initialiseSwitched prepares a fresh clone, since the CLI reads a state only in a root that is initialised.
func (b *goingBack) initialiseSwitched(ctx context.Context) error {
	return b.edit(func(e *edits) error {
		for provider, offered := range b.record.Providers {
			if !exists(b.path(pluginsFolder, string(provider), offered.Version, thisPlatform)) {
				return fmt.Errorf("%s has no program for %s, and the CLI needs one to read the state. Run `%s` first",
					pluginsFolder, thisPlatform, b.ownCommand("switch"))
			}
			if err := b.installOffer(e, provider, offered); err != nil {
				return err
			}
		}
		return b.initialise(ctx)
	})
}

func (b *goingBack) pullStates(ctx context.Context) ([]workspace, error) {
	names, err := b.listWorkspaces(ctx)
	if err != nil {
		return nil, err
	}
	var workspaces []workspace
	for _, name := range names {
		state, err := b.pullState(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("the workspace %s: %w", name, err)
		}
		workspaces = append(workspaces, workspace{name: name, state: state})
	}
	return workspaces, nil
}

func (b *goingBack) checkWayIsOpen(ctx context.Context, originals map[address]original, workspaces []workspace) error {
	invalid, err := b.validateWithOriginals(ctx, originals)
	if err != nil {
		return err
	}
	obstacles := withOtherPlaces(unsupportedIn(b.config, originals), invalid)
	for _, w := range workspaces {
		for _, text := range w.rewrite.obstacles {
			obstacles = append(obstacles, obstacle{"the state of the workspace " + w.name, text})
		}
	}
	if len(obstacles) == 0 {
		return nil
	}
	var lines []string
	for _, o := range obstacles {
		lines = append(lines, o.place+": "+o.text)
	}
	return fmt.Errorf("nothing was changed, because the original providers cannot take this:\n\n%s\n\n"+
		"Take it out of the configuration, apply, and run `%s` again.\n"+
		"That apply deletes the objects of a resource that you take out. To keep them, use `%s state rm` on it first",
		indented(strings.Join(lines, "\n")), b.ownCommand("back"), b.cli.program)
}

func (b *goingBack) rewriteStates(ctx context.Context, workspaces []workspace) error {
	for _, w := range workspaces {
		if b.Offline || len(w.rewrite.partials) == 0 {
			continue
		}
		if err := b.handBackFields(ctx, w); err != nil {
			return err
		}
		b.say("Handed back the fields of %s, in the workspace %s.", strings.Join(w.rewrite.partials, ", "), w.name)
	}
	for _, w := range workspaces {
		if w.rewrite.text == nil {
			continue
		}
		backup, err := b.backUpState(w)
		if err != nil {
			return err
		}
		if err := b.pushState(ctx, w); err != nil {
			return fmt.Errorf("the state of the workspace %s, whose backup is %s, was not rewritten: %w", w.name, backup, err)
		}
		b.say("Rewrote the state of the workspace %s. Its backup, %s, has the state's secrets unencrypted.", w.name, backup)
		for _, caution := range w.rewrite.cautions {
			b.say("Warning: %s", caution)
		}
	}
	return nil
}

// restoreFiles removes the record last, so that a run which is killed can be repeated.
func (b *goingBack) restoreFiles(e *edits, originals map[address]original) error {
	lock, err := b.readLock(lockFileName)
	if err != nil {
		return err
	}
	restored, err := restoredLock(lock, b.originalLock, originals)
	if err != nil {
		return err
	}
	for provider, o := range originals {
		installed := b.installedPath(provider, o.entry.version)
		if err := e.remove(filepath.Dir(b.installedPath(provider, b.record.Providers[provider].Version))); err != nil {
			return err
		}
		if err := e.replace(installed, func() error { return copyTree(o.folder, installed) }); err != nil {
			return err
		}
	}
	if err := e.write(b.path(lockFileName), restored.text); err != nil {
		return err
	}
	if err := b.removeOffers(e); err != nil {
		return err
	}
	return e.remove(b.path(recordFolder))
}

// restoredLock returns the original file, byte for byte, unless something else has changed since the switch.
// Then only our entries are replaced, so that an upgrade of another provider stays.
func restoredLock(current, kept lockFile, originals map[address]original) (lockFile, error) {
	for _, provider := range sortedAddresses(originals) {
		ours, isLocked := current.find(provider)
		if !isLocked {
			continue
		}
		entry := originals[provider].entry
		entry.constraints = ours.constraints
		var err error
		current, err = current.with(entry)
		if err != nil {
			return current, err
		}
	}
	if current.selectsSame(kept) {
		return kept, nil
	}
	return current, nil
}

// removeOffers takes our programs out of terraform.d/plugins, and puts back what the user had there.
func (b *goingBack) removeOffers(e *edits) error {
	for provider := range b.record.Providers {
		folder, displaced := b.path(pluginsFolder, string(provider)), b.path(displacedFolder, string(provider))
		if err := e.remove(folder); err != nil {
			return err
		}
		if !exists(displaced) {
			continue
		}
		if err := e.move(displaced, folder); err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyFolders keeps terraform.d/plugins if it is named as a mirror, since init fails on a mirror that does not exist.
func (b *goingBack) removeEmptyFolders() {
	top := b.folder
	if slices.ContainsFunc(b.mirrors(), b.isRootMirror) {
		top = b.path(pluginsFolder)
	}
	for provider := range b.record.Providers {
		removeEmptyFolders(b.path(pluginsFolder, string(provider)), top)
	}
}

func (b *goingBack) report(originals map[address]original) {
	for _, provider := range sortedAddresses(originals) {
		version := originals[provider].entry.version
		if version == b.originalLock.versionOf(provider) {
			b.say("%s runs again.", originals[provider])
		} else {
			b.say("%s runs now. It is the newest that the modules accept, since the original lock file has no version that they do.", originals[provider])
		}
	}
	b.say("Restored %s, and removed kubemorph from terraform.d. Commit both changes.\nNext, run `%s plan`.", lockFileName, b.cli.program)
}
