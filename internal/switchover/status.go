package switchover

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// providerTypes are the last parts of the addresses that Status reports on.
var providerTypes = []string{"kubernetes", "helm", "kubectl"}

// Status says which programs the root runs. It has the CLI start them, since the files alone do not tell. It changes nothing.
func (r *Root) Status(ctx context.Context) error {
	switched, recordErr := r.readRecord()
	lock, lockErr := r.readLock(lockFileName)
	originalLock, originalErr := r.readLock(originalLockName)
	config, configErr := r.readCLIConfig()
	if err := errors.Join(recordErr, lockErr, originalErr, configErr); err != nil {
		return err
	}
	schemas, err := r.cli.schemas(ctx, call{folder: r.folder})
	if err != nil {
		next := r.cli.program + " init"
		if len(switched.Providers) > 0 {
			next = r.ownCommand("switch")
		}
		return fmt.Errorf("the root's providers do not start: %w\nRun `%s` first", err, next)
	}

	providers := slices.DeleteFunc(sortedAddresses(schemas), func(provider address) bool { return !slices.Contains(providerTypes, provider.typeName()) })
	if len(providers) == 0 {
		r.say("This root uses no kubernetes, helm or kubectl provider.")
	}
	for _, provider := range providers {
		entry, _ := lock.find(provider)
		offered, isSwitched := switched.Providers[provider]
		overrideErr := r.checkOverrides(config, []address{provider})
		runs := "the original provider"
		if isOurs(schemas[provider]) {
			runs = "kubemorph"
		}
		switch {
		case overrideErr != nil:
			r.say("%s runs %s, from dev_overrides in %s.", provider.source(), runs, config.installationFile)
		case isOurs(schemas[provider]):
			r.say("%s runs %s, as version %s.", provider.source(), r.installedRelease(ctx, provider, entry.version), entry.version)
		default:
			r.say("%s runs %s, version %s.", provider.source(), runs, entry.version)
		}
		if !isSwitched {
			continue
		}
		if !isOurs(schemas[provider]) {
			r.say("  The root was switched. Run `%s` to repair that, or `%s` to undo it.", r.ownCommand("switch"), r.ownCommand("back"))
		}
		if version := originalLock.versionOf(provider); version != "" {
			r.say("  `%s` restores version %s.", r.ownCommand("back"), version)
		}
		for _, platform := range offered.platforms() {
			r.say("  %s has release %s for %s.", pluginsFolder, offered.Builds[platform].Release, platform)
		}
		if !r.initFinds(config, provider, offered.Version) {
			r.say("  Warning: %s keeps init from finding it. `%s` says what to add.", config.installationFile, r.ownCommand("switch"))
		}
	}
	return nil
}

// installedRelease asks the program that the CLI has just run, and returns such as "kubemorph 0.1.0".
func (r *Root) installedRelease(ctx context.Context, provider address, version string) string {
	program := filepath.Join(r.installedPath(provider, version), programName(provider.program()+"_v"+version, thisPlatform))
	output, err := exec.CommandContext(ctx, program, "-version").Output()
	_, release, isAnswered := strings.Cut(strings.TrimSpace(string(output)), " ")
	if err != nil || !isAnswered {
		return "kubemorph"
	}
	return "kubemorph " + release
}
