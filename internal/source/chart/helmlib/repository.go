package helmlib

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/client-go/transport"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// downloadLimit bounds one request to a repository or a registry.
const downloadLimit = 2 * time.Minute

// indexEntry is one version of a chart in a repository.
type indexEntry struct {
	repository   repo.Entry
	version, url string
}

// server returns the place at a URL with the source's credentials.
func (f fetcher) server(address string) repo.Entry {
	return repo.Entry{
		URL: address, Username: f.Username, Password: f.Password,
		CAFile: f.CAFile, CertFile: f.CertFile, KeyFile: f.KeyFile, PassCredentialsAll: f.PassCredentials,
	}
}

// wantedVersion is a constraint. An empty one takes the newest version that is no pre-release.
func (f fetcher) wantedVersion() string {
	if f.Version == "" && f.Devel {
		return ">0.0.0-0"
	}
	return f.Version
}

func (f fetcher) downloadFromRepository(ctx context.Context) (packed, error) {
	entry, err := f.findInRepository(ctx)
	if err != nil {
		return packed{}, err
	}
	return f.download(ctx, entry.repository, entry.url)
}

func (f fetcher) findInRepository(ctx context.Context) (indexEntry, error) {
	place, name := f.Locate()
	repository := f.server(f.Repository)
	if place == chart.InNamedRepository {
		var (
			alias string
			err   error
		)
		alias, name, _ = strings.Cut(name, "/")
		repository, err = f.namedRepository(alias)
		if err != nil {
			return indexEntry{}, err
		}
	}
	index, err := f.loadIndex(ctx, repository)
	if err != nil {
		return indexEntry{}, err
	}
	if len(index.Entries[name]) == 0 {
		return indexEntry{}, errors.New("the repository's index has no chart of that name")
	}
	found, err := index.Get(name, f.wantedVersion())
	if err != nil || len(found.URLs) == 0 {
		return indexEntry{}, fmt.Errorf("the repository's index has no version that matches %q. Its newest is %s", f.Version, index.Entries[name][0].Version)
	}
	address, err := repo.ResolveReferenceURL(repository.URL, found.URLs[0])
	if err != nil {
		return indexEntry{}, errors.New("the repository's index has an invalid URL for it")
	}
	return indexEntry{repository: repository, version: found.Version, url: address}, nil
}

// namedRepository returns what `helm repo add` has stored. The release's own credentials come first.
func (f fetcher) namedRepository(alias string) (repo.Entry, error) {
	all, _ := repo.LoadFile(f.settings.RepositoryConfig)
	if all == nil || !all.Has(alias) {
		return repo.Entry{}, fmt.Errorf("there is no such folder, and %s has no repository named %q. Set repository to its URL", f.settings.RepositoryConfig, alias)
	}
	entry := *all.Get(alias)
	if f.Username != "" {
		entry.Username, entry.Password = f.Username, f.Password
	}
	if f.CAFile != "" || f.CertFile != "" {
		entry.CAFile, entry.CertFile, entry.KeyFile = f.CAFile, f.CertFile, f.KeyFile
	}
	entry.PassCredentialsAll = entry.PassCredentialsAll || f.PassCredentials
	return entry, nil
}

// loadIndex takes a named repository's index from the cache, where `helm repo update` has left it.
func (f fetcher) loadIndex(ctx context.Context, repository repo.Entry) (*repo.IndexFile, error) {
	cached := filepath.Join(f.settings.RepositoryCache, helmpath.CacheIndexFile(repository.Name))
	if _, err := os.Stat(cached); err == nil && repository.Name != "" {
		return repo.LoadIndexFile(cached)
	}
	address, err := repo.ResolveReferenceURL(repository.URL, "index.yaml")
	if err != nil {
		return nil, errors.New("repository is not a valid URL")
	}
	text, err := f.get(ctx, repository, address, f.limits.Index)
	if err != nil {
		return nil, err
	}

	// The library reads an index only from a file.
	file, err := os.CreateTemp("", "kubemorph-index-*.yaml")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	index, err := repo.LoadIndexFile(file.Name())
	if err != nil {
		return nil, fmt.Errorf("%s is not the index of a chart repository", chart.Redacted(address))
	}
	return index, nil
}

func (f fetcher) download(ctx context.Context, repository repo.Entry, address string) (packed, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return packed{}, errors.New("its URL is not valid")
	}
	if parsed.Scheme == "oci" {
		// A repository's index may point into a registry, which is another host.
		if !repository.PassCredentialsAll {
			f.Username, f.Password = "", ""
		}
		f.Version = ""
		return f.pull(ctx, address)
	}
	archive := packed{name: path.Base(parsed.Path)}
	archive.data, err = f.get(ctx, repository, address, f.limits.Archive)
	if err == nil && f.Verify {
		parsed.Path += ".prov"
		archive.provenance, err = f.get(ctx, repository, parsed.String(), mebibyte)
	}
	return archive, err
}

func (f fetcher) get(ctx context.Context, repository repo.Entry, address string, limit int64) ([]byte, error) {
	read := f.getByPlugin
	if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		read = getByHTTP
	}
	data, err := read(ctx, repository, address, limit)
	if failed, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		err = failed.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be fetched: %w", chart.Redacted(address), err)
	}
	return data, nil
}

func getByHTTP(ctx context.Context, repository repo.Entry, address string, limit int64) ([]byte, error) {
	connections, err := newTransport(repository)
	if err != nil {
		return nil, err
	}
	defer connections.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Helm/3 kubemorph")
	client := http.Client{Transport: authenticator{repository, connections}, Timeout: downloadLimit}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return readAtMost(response.Body, limit)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("the server answers %s. Check repository_username and repository_password, which go to another host than the repository's "+
			"only with pass_credentials = true", response.Status)
	}
	return nil, fmt.Errorf("the server answers %s", response.Status)
}

func newTransport(repository repo.Entry) (*http.Transport, error) {
	files := transport.TLSConfig{CAFile: repository.CAFile, CertFile: repository.CertFile, KeyFile: repository.KeyFile, Insecure: repository.InsecureSkipTLSVerify}
	config, err := transport.TLSConfigFor(&transport.Config{TLS: files})
	if err != nil {
		return nil, fmt.Errorf("the repository's TLS files cannot be used: %w", err)
	}
	// An archive is compressed already, and must arrive as it was signed.
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true}, nil
}

// authenticator adds a repository's credentials to each request that may have them. It sees every redirect too.
type authenticator struct {
	repository repo.Entry
	next       http.RoundTripper
}

func (a authenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	own, err := url.Parse(a.repository.URL)
	isOwnHost := err == nil && own.Scheme == request.URL.Scheme && own.Host == request.URL.Host
	// A redirect to another host leads to a signed URL, which refuses further credentials.
	isPassedOn := a.repository.PassCredentialsAll && request.Response == nil
	if a.repository.Username != "" && (isOwnHost || isPassedOn) {
		request = request.Clone(request.Context())
		request.SetBasicAuth(a.repository.Username, a.repository.Password)
	}
	return a.next.RoundTrip(request)
}

func (f fetcher) getters() getter.Providers {
	return getter.All(&cli.EnvSettings{PluginsDirectory: f.settings.Plugins}, getter.WithMaxResponseBodySize(uint64(f.limits.Index)))
}

func (f fetcher) getByPlugin(_ context.Context, repository repo.Entry, address string, limit int64) ([]byte, error) {
	scheme, _, _ := strings.Cut(address, "://")
	plugin, err := f.getters().ByScheme(scheme)
	if err != nil {
		return nil, fmt.Errorf("no plugin in %s downloads from %s://. Install one with `helm plugin install`, or set plugins_path", f.settings.Plugins, scheme)
	}
	body, err := plugin.Get(address, getter.WithURL(repository.URL), getter.WithBasicAuth(repository.Username, repository.Password),
		getter.WithPassCredentialsAll(repository.PassCredentialsAll), getter.WithTLSClientConfig(repository.CertFile, repository.KeyFile, repository.CAFile))
	if err != nil {
		return nil, err
	}
	return readAtMost(body, limit)
}
