package switchover

import (
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
)

const (
	terraformHost = "registry.terraform.io"
	tofuHost      = "registry.opentofu.org"
)

// An address is a provider's, in full and in lower case: host/namespace/type.
type address string

// addressOf completes a source as the CLI does.
func addressOf(source, defaultHost string) address {
	source = strings.ToLower(source)
	switch strings.Count(source, "/") {
	case 0:
		return address(defaultHost + "/hashicorp/" + source)
	case 1:
		return address(defaultHost + "/" + source)
	}
	return address(source)
}

func (a address) host() string {
	host, _, _ := strings.Cut(string(a), "/")
	return host
}

// source is the address without its host.
func (a address) source() string {
	_, source, _ := strings.Cut(string(a), "/")
	return source
}

func (a address) typeName() string { return path.Base(string(a)) }

func (a address) program() string { return "terraform-provider-" + a.typeName() }

// majorVersions has the providers that ours stand in for, each with its major versions. Where no lock file tells, the first that is accepted counts.
var majorVersions = map[string][]uint64{
	"hashicorp/kubernetes": {3, 2},
	"hashicorp/helm":       {3, 2},
	"opentofu/kubernetes":  {3, 2},
	"opentofu/helm":        {3, 2},
	"alekc/kubectl":        {2, 3, 1},
	"gavinbunney/kubectl":  {1},
}

func (a address) hasStandIn() bool {
	return majorVersions[a.source()] != nil && (a.host() == terraformHost || a.host() == tofuHost)
}

func sortedAddresses[T any](byAddress map[address]T) []address {
	return slices.Sorted(maps.Keys(byAddress))
}

// A constraint is what one module asks of a provider's version.
type constraint struct {
	text string
	// place is the file and line.
	place string
}

func acceptedVersions(constraints []constraint) (versions.Set, error) {
	accepted := versions.All
	for _, c := range constraints {
		allowed, err := versions.MeetingConstraintsStringRuby(c.text)
		if err != nil {
			return accepted, fmt.Errorf("%s: %q is not a version constraint: %w", c.place, c.text, err)
		}
		accepted = accepted.Intersection(allowed)
	}
	return accepted, nil
}

// Patch numbers from firstOwnPatch on are in no release of the original providers.
const (
	firstOwnPatch = 1000
	ownPatches    = 9000
	highestMinor  = 99
)

// ownPatchFor gives each root a patch number of its own. A shared plugin cache has one place for each version, so two roots would overwrite each other's programs.
func ownPatchFor(folder string) uint64 {
	return firstOwnPatch + uint64(crc32.ChecksumIEEE([]byte(folder)))%ownPatches
}

// mayBeReleased reports whether the original provider may have a release of that version.
func mayBeReleased(version string) bool {
	parsed, err := versions.ParseVersion(version)
	return err != nil || parsed.Patch < firstOwnPatch
}

// A versionChoice has what decides the version under which our program is offered.
type versionChoice struct {
	provider    address
	constraints []constraint
	// offered is the version of an earlier switch, and original that of the original provider in the lock file. Either may be "".
	offered, original string
	ownPatch          uint64
}

// choose returns a version that every module accepts. Its major number selects the schema and the defaults, so that of the
// release in use comes first. Within it, a version that was never released is preferred, which nothing can mix up with the original.
func (c versionChoice) choose() (string, error) {
	accepted, err := acceptedVersions(c.constraints)
	if err != nil {
		return "", err
	}
	majors := majorVersions[c.provider.source()]
	if original, err := versions.ParseVersion(c.original); err == nil {
		if slices.Contains(majors, original.Major) {
			majors = append([]uint64{original.Major}, majors...)
		} else if accepted.Has(original) {
			return "", fmt.Errorf("kubemorph does not stand in for %s %s. Upgrade that provider to version %d first", c.provider.source(), c.original, slices.Min(majors))
		}
	}
	if offered, err := versions.ParseVersion(c.offered); err == nil && accepted.Has(offered) {
		return c.offered, nil
	}
	candidates := c.candidates()
	for _, major := range majors {
		for _, candidate := range candidates {
			if candidate.Major == major && accepted.Has(candidate) {
				return candidate.String(), nil
			}
		}
	}
	return "", c.noVersionError()
}

var versionInConstraint = regexp.MustCompile(`\d+(\.\d+){0,2}(-[0-9A-Za-z.-]+)?`)

// candidates lists versions with the best first.
func (c versionChoice) candidates() []versions.Version {
	var unreleased, named []versions.Version
	for _, major := range majorVersions[c.provider.source()] {
		for minor := highestMinor; minor >= 0; minor-- {
			unreleased = append(unreleased, versions.Version{Major: major, Minor: uint64(minor), Patch: c.ownPatch})
		}
	}
	texts := []string{c.original}
	for _, constraint := range c.constraints {
		texts = append(texts, versionInConstraint.FindAllString(constraint.text, -1)...)
	}
	for _, text := range texts {
		// A bound may be exclusive, and so the next version is tried too.
		if version, err := versions.ParseVersion(text); err == nil && text != "" {
			named = append(named, version, versions.Version{Major: version.Major, Minor: version.Minor, Patch: version.Patch + 1})
		}
	}
	return append(unreleased, named...)
}

func (c versionChoice) noVersionError() error {
	var lines []string
	for _, constraint := range c.constraints {
		lines = append(lines, fmt.Sprintf("%s: %s", constraint.place, constraint.text))
	}
	return fmt.Errorf("no version of %s that kubemorph stands in for (major versions %v) meets all of these constraints. Change one of them:\n%s",
		c.provider.source(), slices.Sorted(slices.Values(majorVersions[c.provider.source()])), indented(strings.Join(lines, "\n")))
}
