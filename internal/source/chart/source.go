package chart

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Settings are the provider's arguments for finding charts. An empty path is Helm's default.
type Settings struct {
	RepositoryConfig, RepositoryCache, RegistryConfig, Plugins string
	Registries                                                 []Login
}

// Login is the credentials for one OCI registry.
type Login struct {
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
}

// Source is the arguments that say where a chart is.
type Source struct {
	Chart      string `json:"chart"`
	Repository string `json:"repository"`
	Version    string `json:"version"`
	// Devel lets a pre-release count as the newest version.
	Devel bool `json:"devel"`

	Username        string `json:"repository_username"`
	Password        string `json:"repository_password"`
	CAFile          string `json:"repository_ca_file"`
	CertFile        string `json:"repository_cert_file"`
	KeyFile         string `json:"repository_key_file"`
	PassCredentials bool   `json:"pass_credentials"`

	Verify           bool   `json:"verify"`
	Keyring          string `json:"keyring"`
	DependencyUpdate bool   `json:"dependency_update"`
}

// Place is the sort of place that a chart comes from.
type Place int

// The places.
const (
	// OnDisk is a folder or an archive.
	OnDisk Place = iota
	// AtURL is an archive on a server.
	AtURL
	// InRegistry is an OCI reference.
	InRegistry
	// InRepository is a name in the index of the repository at Source.Repository.
	InRepository
	// InNamedRepository is "repository/name", where the repository is one of Helm's configuration.
	InNamedRepository
)

// Locate returns where the chart is, and its path, URL, reference or name there.
func (s Source) Locate() (Place, string) {
	name := strings.TrimSpace(s.Chart)
	switch {
	case schemeOf(s.Repository) == "oci" && schemeOf(name) == "":
		name = strings.TrimSuffix(s.Repository, "/") + "/" + name
	case schemeOf(s.Repository) != "" && schemeOf(name) == "":
		return InRepository, name
	case s.Repository != "" && !strings.Contains(name, "/"):
		name = s.Repository + "/" + name
	}

	switch _, err := os.Stat(name); {
	case schemeOf(name) == "oci":
		return InRegistry, name
	case schemeOf(name) != "":
		return AtURL, name
	case err == nil, filepath.IsAbs(name), strings.HasPrefix(name, "."), strings.Count(name, "/") != 1:
		return OnDisk, name
	}
	return InNamedRepository, name
}

// schemeOf is "" for a path, also for one that begins with a drive letter.
func schemeOf(address string) string {
	scheme, _, found := strings.Cut(address, "://")
	if !found {
		return ""
	}
	return scheme
}

// IsOnDisk reports whether the chart can change under the same arguments, and costs no download to look at.
func (s Source) IsOnDisk() bool {
	place, _ := s.Locate()
	return place == OnDisk
}

// SelectsVersion reports whether Version chooses among several charts.
func (s Source) SelectsVersion() bool {
	place, name := s.Locate()
	hasTagOrDigest := strings.ContainsAny(name[strings.LastIndex(name, "/")+1:], ":@")
	return place != OnDisk && place != AtURL && !hasTagOrDigest
}

// String names the chart for a message, without credentials.
func (s Source) String() string {
	place, name := s.Locate()
	if place == InRepository {
		return name + " in " + Redacted(s.Repository)
	}
	return Redacted(name)
}

// Redacted returns an address without its user and its query, either of which may be a credential.
func Redacted(address string) string {
	if schemeOf(address) == "" {
		return address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return "(an invalid URL)"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
