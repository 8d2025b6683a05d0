package helmlib

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/opencontainers/go-digest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/provenance"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// pack returns the path of an archive of the chart "store" in a version.
func pack(t *testing.T, version string, texts files) string {
	found, err := loader.LoadDir(writeChart(t, texts))
	require.NoError(t, err)
	found.Metadata.Version = version
	path, err := chartutil.Save(found, t.TempDir())
	require.NoError(t, err)
	return path
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func write(t *testing.T, path string, data []byte) string {
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// serving returns a handler that gives the bodies by path, to the user "reader" alone.
func serving(bodies map[string][]byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "reader" || password != "hush" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, found := bodies[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		w.Header().Set("Docker-Content-Digest", digest.FromBytes(body).String())
		_, _ = w.Write(body)
	}
}

func indexOf(urls map[string]string) []byte {
	var entries []string
	for version, url := range urls {
		entries = append(entries, fmt.Sprintf("{apiVersion: v2, name: store, version: %s, urls: [%q]}", version, url))
	}
	return []byte("{apiVersion: v1, entries: {store: [" + strings.Join(entries, ", ") + "]}}")
}

// isolated keeps the tests from Helm's and Docker's files of the user.
func isolated(t *testing.T) chart.Settings {
	folder := t.TempDir()
	t.Setenv("DOCKER_CONFIG", folder)
	return chart.Settings{
		RepositoryConfig: filepath.Join(folder, "repositories.yaml"), RegistryConfig: filepath.Join(folder, "registry.json"), RepositoryCache: folder, Plugins: folder,
	}
}

func versionAt(t *testing.T, settings chart.Settings, source chart.Source) string {
	found, err := library.Fetch(t.Context(), settings, source)
	require.NoError(t, err)
	return found.Facts().Version
}

func TestARepositoryGivesTheVersionThatIsAskedFor(t *testing.T) {
	bodies, urls := map[string][]byte{}, map[string]string{}
	for _, version := range []string{"1.1.0", "1.2.0", "1.10.0", "2.0.0-rc.1"} {
		urls[version], bodies["/"+version+".tgz"] = version+".tgz", read(t, pack(t, version, nil))
	}
	bodies["/index.yaml"] = indexOf(urls)
	server := httptest.NewTLSServer(serving(bodies))
	defer server.Close()
	settings := isolated(t)
	ca := write(t, filepath.Join(t.TempDir(), "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	source := chart.Source{Repository: server.URL, Chart: "store", Username: "reader", Password: "hush", CAFile: ca}

	for wanted, want := range map[string]string{"": "1.10.0", "v1.2.0": "1.2.0", "~1.1": "1.1.0"} {
		source.Version = wanted
		assert.Equal(t, want, versionAt(t, settings, source))
	}
	source.Version, source.Devel = "", true
	newest, err := library.Resolve(t.Context(), settings, source)
	require.NoError(t, err)
	assert.Equal(t, "2.0.0-rc.1", newest)

	write(t, settings.RepositoryConfig, fmt.Appendf(nil, "{repositories: [{name: ours, url: %q, username: reader, password: hush, caFile: %q}]}", server.URL, ca))
	assert.Equal(t, "1.10.0", versionAt(t, settings, chart.Source{Chart: "ours/store"}))

	for want, broken := range map[string]chart.Source{
		`no version that matches "3.0.0"`: {Repository: server.URL, Chart: "store", Version: "3.0.0", Username: "reader", Password: "hush", CAFile: ca},
		"401 Unauthorized":                {Repository: server.URL, Chart: "store", CAFile: ca},
		"unknown authority":               {Repository: server.URL, Chart: "store"},
		`no repository named "theirs"`:    {Chart: "theirs/store"},
		"no plugin":                       {Repository: "s3://bucket", Chart: "store"},
	} {
		_, err := library.Fetch(t.Context(), settings, broken)
		require.ErrorContains(t, err, want)
	}
}

func TestCredentialsGoToAnotherHostOnlyWhenAsked(t *testing.T) {
	var sawCredentials atomic.Bool
	archive := read(t, pack(t, "1.0.0", nil))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sawCredentials.Store(r.Header.Get("Authorization") != "")
		_, _ = w.Write(archive)
	}))
	defer other.Close()
	routes := http.NewServeMux()
	routes.Handle("/", serving(map[string][]byte{"/index.yaml": indexOf(map[string]string{"1.0.0": other.URL + "/a.tgz", "2.0.0": "moved.tgz"})}))
	routes.Handle("/moved.tgz", http.RedirectHandler(other.URL+"/a.tgz", http.StatusFound))
	own := httptest.NewServer(routes)
	defer own.Close()

	for _, c := range []struct {
		version      string
		passes, want bool
	}{{"1.0.0", false, false}, {"2.0.0", false, false}, {"1.0.0", true, true}} {
		versionAt(t, isolated(t), chart.Source{Repository: own.URL, Chart: "store", Version: c.version, Username: "reader", Password: "hush", PassCredentials: c.passes})
		assert.Equal(t, c.want, sawCredentials.Load(), c)
	}
}

func TestARegistryTakesTheReleasesLoginOrTheProviders(t *testing.T) {
	archive, config := read(t, pack(t, "1.1.0", nil)), []byte(`{"apiVersion": "v2", "name": "store", "version": "1.1.0"}`)
	describe := func(mediaType string, blob []byte) string {
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, mediaType, digest.FromBytes(blob), len(blob))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`, describe("config.v1+json", config), describe("chart.content.v1.tar+gzip", archive))
	const at = "/v2/charts/store/"
	server := httptest.NewServer(serving(map[string][]byte{
		at + "tags/list": []byte(`{"tags": ["1.0.0", "1.1.0"]}`), at + "manifests/1.1.0": manifest, at + "manifests/" + digest.FromBytes(manifest).String(): manifest,
		at + "blobs/" + digest.FromBytes(archive).String(): archive, at + "blobs/" + digest.FromBytes(config).String(): config,
	}))
	defer server.Close()
	registry, settings := strings.Replace(server.URL, "http", "oci", 1), isolated(t)

	assert.Equal(t, "1.1.0", versionAt(t, settings, chart.Source{Repository: registry + "/charts", Chart: "store", Username: "reader", Password: "hush"}))
	assert.NoFileExists(t, settings.RegistryConfig)
	whole := chart.Source{Chart: registry + "/charts/store", Version: "1.1.0"}
	settings.Registries = []chart.Login{{URL: "oci://other.test", Username: "reader", Password: "hush"}}
	_, err := library.Fetch(t.Context(), settings, whole)
	require.ErrorContains(t, err, "credential")
	settings.Registries[0].URL = registry
	assert.Equal(t, "1.1.0", versionAt(t, settings, whole))
}

func TestVerifyDemandsTheKeyringsSignatureOfTheseBytes(t *testing.T) {
	newKey := func() (*openpgp.Entity, string) {
		key, err := openpgp.NewEntity("Charts", "", "charts@example.test", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
		require.NoError(t, err)
		var public bytes.Buffer
		require.NoError(t, key.Serialize(&public))
		return key, write(t, filepath.Join(t.TempDir(), "pubring.gpg"), public.Bytes())
	}
	key, keyring := newKey()
	_, strangers := newKey()
	path := pack(t, "1.0.0", nil)
	signed, err := (&provenance.Signatory{Entity: key}).ClearSign(read(t, path), filepath.Base(path), []byte("name: store\n"))
	require.NoError(t, err)
	write(t, path+".prov", []byte(signed))
	fetch := func(keyring string) error {
		_, err := library.Fetch(t.Context(), chart.Settings{}, chart.Source{Chart: path, Verify: true, Keyring: keyring})
		return err
	}

	require.NoError(t, fetch(keyring))
	require.ErrorContains(t, fetch(strangers), "cannot be verified")
	write(t, path, read(t, pack(t, "1.0.0", files{"values.yaml": "a: 1"})))
	require.ErrorContains(t, fetch(keyring), "cannot be verified")
}

func TestAMissingDependencyIsFetchedOnlyWhenAsked(t *testing.T) {
	cache := writeChart(t, files{"Chart.yaml": "{apiVersion: v2, name: cache, version: 0.1.0}"})
	source := chart.Source{Chart: writeChart(t, files{
		"Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: store, version: 1.0.0, dependencies: [{name: cache, version: 0.1.0, repository: %q}]}", "file://"+cache),
	})}
	_, err := library.Fetch(t.Context(), isolated(t), source)
	require.ErrorContains(t, err, "missing from its charts/ folder: cache")
	source.DependencyUpdate = true
	versionAt(t, isolated(t), source)
	assert.FileExists(t, filepath.Join(source.Chart, "charts", "cache-0.1.0.tgz"))
}

func TestAChartThatIsTooLargeIsRefused(t *testing.T) {
	small := DefaultLimits
	small.Archive = 10
	_, err := (&Library{small}).Fetch(t.Context(), chart.Settings{}, chart.Source{Chart: pack(t, "1.0.0", nil)})
	require.ErrorContains(t, err, "larger than the limit")

	folder := writeChart(t, files{"zeros": ""})
	require.NoError(t, os.Truncate(filepath.Join(folder, "zeros"), unpackedLimit+1))
	_, err = library.Fetch(t.Context(), chart.Settings{}, chart.Source{Chart: folder})
	require.ErrorContains(t, err, "maximum")
}

func TestAVersionSatisfiesItselfAndItsRanges(t *testing.T) {
	for wanted, want := range map[string]bool{"1.2.3": true, "v1.2.3": true, "~1.2": true, "1.2.4": false, "1.2.3+b": false, "": false, "latest": false} {
		assert.Equal(t, want, library.Satisfies("1.2.3", wanted), wanted)
	}
	assert.True(t, library.IsExact("v1.2.3-rc.1"))
	assert.False(t, library.IsExact("1.2"))
}
