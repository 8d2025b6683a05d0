package helmlib

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/provenance"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// fetcher is the search for one chart.
type fetcher struct {
	chart.Source
	settings chart.Settings
	limits   Limits
}

// packed is a chart's archive.
type packed struct {
	// name is the file's, which its provenance is signed for.
	name string
	data []byte
	// provenance is fetched only to verify.
	provenance []byte
}

func (l *Library) fetcher(settings chart.Settings, source chart.Source) fetcher {
	settings.RepositoryConfig = cmp.Or(settings.RepositoryConfig, helmpath.ConfigPath("repositories.yaml"))
	settings.RepositoryCache = cmp.Or(settings.RepositoryCache, helmpath.CachePath("repository"))
	settings.RegistryConfig = cmp.Or(settings.RegistryConfig, helmpath.ConfigPath("registry", "config.json"))
	settings.Plugins = cmp.Or(settings.Plugins, helmpath.DataPath("plugins"))
	source.Version = strings.TrimSpace(source.Version)
	return fetcher{Source: source, settings: settings, limits: l.limits}
}

// Fetch implements [chart.Library].
func (l *Library) Fetch(ctx context.Context, settings chart.Settings, source chart.Source) (chart.Chart, error) {
	f := l.fetcher(settings, source)
	found, err := f.load(ctx)
	if err == nil {
		err = checkInstallable(found)
	}
	if err != nil {
		return nil, f.explain(err)
	}
	return newLoaded(found, l.limits), nil
}

// Resolve implements [chart.Library].
func (l *Library) Resolve(ctx context.Context, settings chart.Settings, source chart.Source) (version string, err error) {
	f := l.fetcher(settings, source)
	if place, name := f.Locate(); place == chart.InRegistry {
		version, err = f.resolveTag(ctx, name)
	} else {
		var entry indexEntry
		entry, err = f.findInRepository(ctx)
		version = entry.version
	}
	return version, f.explain(err)
}

// explain words a failure without the passwords, which a server may repeat.
func (f fetcher) explain(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, login := range append(slices.Clone(f.settings.Registries), chart.Login{Password: f.Password}) {
		if login.Password != "" {
			text = strings.ReplaceAll(text, login.Password, "(sensitive value)")
		}
	}
	return problem.New("The chart cannot be loaded", "The chart %s: %s.", f.Source, strings.TrimSuffix(text, "."))
}

func (f fetcher) load(ctx context.Context) (*helm.Chart, error) {
	var (
		archive packed
		err     error
	)
	switch place, name := f.Locate(); place {
	case chart.OnDisk:
		if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
			return f.loadFolder(ctx, name)
		}
		archive, err = f.readArchive(name)
	case chart.AtURL:
		archive, err = f.download(ctx, f.server(name), name)
	case chart.InRegistry:
		archive, err = f.pull(ctx, name)
	default:
		archive, err = f.downloadFromRepository(ctx)
	}
	if err == nil && f.Verify {
		err = f.verify(archive)
	}
	if err != nil {
		return nil, err
	}
	found, err := loader.LoadArchive(bytes.NewReader(archive.data))
	if err == nil {
		err = checkDependencies(found)
	}
	return found, err
}

func (f fetcher) readArchive(path string) (packed, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return packed{}, errors.New("there is no such folder or file. For a chart from a repository, set repository")
	}
	if err != nil {
		return packed{}, err
	}
	defer file.Close()
	archive := packed{name: filepath.Base(path)}
	archive.data, err = readAtMost(file, f.limits.Archive)
	if err == nil && f.Verify {
		archive.provenance, err = os.ReadFile(path + ".prov")
	}
	return archive, err
}

func readAtMost(reader io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limit/mebibyte)
}

func (f fetcher) verify(archive packed) error {
	// Without a home folder the path is relative, and the error names it.
	home, _ := os.UserHomeDir()
	keyring := cmp.Or(f.Keyring, filepath.Join(cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(home, ".gnupg")), "pubring.gpg"))
	signatory, err := provenance.NewFromKeyring(keyring, "")
	if err == nil {
		_, err = signatory.Verify(archive.data, archive.provenance, archive.name)
	}
	if err != nil {
		return fmt.Errorf("its provenance cannot be verified with the keyring %s: %w", keyring, err)
	}
	return nil
}

// folderLock keeps two releases from reading and updating one chart's charts/ folder at once.
var folderLock sync.Mutex

func (f fetcher) loadFolder(ctx context.Context, path string) (*helm.Chart, error) {
	if f.Verify {
		return nil, errors.New("a folder has no provenance file. Use a signed archive, or turn verify off")
	}
	folderLock.Lock()
	defer folderLock.Unlock()
	found, err := loader.LoadDir(path)
	if err != nil {
		return nil, err
	}
	if missing := checkDependencies(found); missing == nil || !f.DependencyUpdate {
		return found, missing
	}
	if err := f.updateDependencies(ctx, path); err != nil {
		return nil, fmt.Errorf("its dependencies cannot be fetched: %w", err)
	}
	return loader.LoadDir(path)
}

func (f fetcher) updateDependencies(ctx context.Context, path string) error {
	client, err := f.registryClient(ctx, "")
	if err != nil {
		return err
	}
	manager := downloader.Manager{
		Out: io.Discard, ChartPath: path, Getters: f.getters(), RegistryClient: client,
		RepositoryConfig: f.settings.RepositoryConfig, RepositoryCache: f.settings.RepositoryCache, ContentCache: filepath.Join(f.settings.RepositoryCache, "content"),
	}
	return manager.Update()
}

func checkDependencies(c *helm.Chart) error {
	var missing []string
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(subchart *helm.Chart) bool { return subchart.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("these dependencies are missing from its charts/ folder: %s. For a chart in a folder, set dependency_update = true, "+
		"or run `helm dependency update`", strings.Join(missing, ", "))
}

func checkInstallable(c *helm.Chart) error {
	if kind := c.Metadata.Type; kind != "" && kind != "application" {
		return fmt.Errorf("a chart of type %s cannot be installed", kind)
	}
	return nil
}
