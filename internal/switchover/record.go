package switchover

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
)

// recordFormat is the format that this release writes, and the newest that it reads.
const recordFormat = 1

// record says what a switch has installed. It is committed with the root, so its JSON form is a promise.
type record struct {
	Format    int               `json:"format"`
	Providers map[address]offer `json:"providers"`
}

// An offer is our program under an original provider's address.
type offer struct {
	Version string `json:"version"`
	// Builds is by platform.
	Builds map[string]build `json:"builds"`
}

type build struct {
	// Release is kubemorph's own version.
	Release string `json:"release"`
	Hash    string `json:"hash"`
}

var platformPattern = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)

// readRecord returns a record with no providers for a root that is not switched.
func (r *Root) readRecord() (record, error) {
	stored := record{Format: recordFormat, Providers: map[address]offer{}}
	text, err := readText(r.path(recordFileName))
	if err != nil || text == nil {
		return stored, err
	}
	err = json.Unmarshal(withoutByteOrderMark(text), &stored)
	if stored.Format > recordFormat {
		return stored, fmt.Errorf("a newer kubemorph wrote %s. Use that release", recordFileName)
	}
	if err != nil || !stored.isWellFormed() {
		return stored, fmt.Errorf("%s is damaged. Restore it from version control", recordFileName)
	}
	return stored, nil
}

// isWellFormed checks all that becomes part of a path.
func (r record) isWellFormed() bool {
	for provider, offered := range r.Providers {
		if _, err := versions.ParseVersion(offered.Version); err != nil || offered.Version == "" || !provider.hasStandIn() {
			return false
		}
		for platform := range offered.Builds {
			if !platformPattern.MatchString(platform) {
				return false
			}
		}
	}
	return r.Providers != nil
}

func (r record) encode() ([]byte, error) {
	text, err := json.MarshalIndent(r, "", "  ")
	return append(text, '\n'), err
}

func (o offer) platforms() []string { return slices.Sorted(maps.Keys(o.Builds)) }

func (o offer) hashes() []string {
	var hashes []string
	for _, b := range o.Builds {
		hashes = append(hashes, b.Hash)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// isLockedBy reports whether a lock file's entry is for this offer, in whichever build, and not for the original provider.
// Under an exact pin the two have one version. Only a registry gives hashes of zip files.
func (o offer) isLockedBy(entry lockEntry) bool {
	isFromRegistry := slices.ContainsFunc(entry.hashes, func(hash string) bool { return strings.HasPrefix(hash, "zh:") })
	return entry.version == o.Version && !isFromRegistry
}
