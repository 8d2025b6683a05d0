package helmlib

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// hostOf returns the host and port of a reference or a registry's URL.
func hostOf(address string) string {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	return host
}

// registryClient returns a client that gives each login to its own host alone, and stores none. The release's own is for ownHost.
func (f fetcher) registryClient(ctx context.Context, ownHost string) (*registry.Client, error) {
	connections, err := newTransport(f.server(""))
	if err != nil {
		return nil, err
	}
	logins := f.settings.Registries
	if f.Username != "" && ownHost != "" {
		logins = append([]chart.Login{{URL: ownHost, Username: f.Username, Password: f.Password}}, logins...)
	}
	client := &http.Client{Transport: boundedTransport{ctx, f.limits.Archive, retry.NewTransport(connections)}, Timeout: downloadLimit}
	authorizer := auth.Client{Client: client, Cache: auth.NewCache(), Credential: func(ctx context.Context, host string) (auth.Credential, error) {
		for _, login := range logins {
			found, err := auth.StaticCredential(hostOf(login.URL), auth.Credential{Username: login.Username, Password: login.Password})(ctx, host)
			if err != nil || found != auth.EmptyCredential {
				return found, err
			}
		}
		return f.storedCredential(ctx, host)
	}}

	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(f.settings.RegistryConfig), registry.ClientOptHTTPClient(client), registry.ClientOptAuthorizer(authorizer),
	}
	if isPlainRegistry(ctx, client, ownHost) {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}

// storedCredential returns what `helm registry login` or `docker login` has left for a host.
func (f fetcher) storedCredential(ctx context.Context, host string) (auth.Credential, error) {
	own, err := credentials.NewStore(f.settings.RegistryConfig, credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, err
	}
	dockers, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return credentials.Credential(own)(ctx, host)
	}
	return credentials.Credential(credentials.NewStoreWithFallbacks(own, dockers))(ctx, host)
}

// isPlainRegistry reports whether the host is a registry on this machine that has no TLS. Helm 3 allows plain HTTP only for such a registry.
func isPlainRegistry(ctx context.Context, client *http.Client, host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); name != "localhost" && (err != nil || !address.IsLoopback()) {
		return false
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+host+"/v2/", http.NoBody)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err == nil {
		response.Body.Close()
	}
	return errors.Is(err, http.ErrSchemeMismatch)
}

// boundedTransport gives the library's requests our context, and a limit on their answers.
type boundedTransport struct {
	ctx   context.Context
	limit int64
	next  http.RoundTripper
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.ctx, cancel)
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	if response.ContentLength > t.limit {
		response.Body.Close()
		return nil, tooLarge(t.limit)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, t.limit)
	return response, nil
}

func (f fetcher) resolveTag(ctx context.Context, reference string) (string, error) {
	client, err := f.registryClient(ctx, hostOf(reference))
	if err != nil {
		return "", err
	}
	return f.chooseTag(client, reference)
}

func (f fetcher) chooseTag(client *registry.Client, reference string) (string, error) {
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(f.Version, "v")); err == nil {
		return f.Version, nil
	}
	tags, err := client.Tags(strings.TrimPrefix(reference, "oci://"))
	if err != nil {
		return "", explainRegistry(err)
	}
	return registry.GetTagMatchingVersionOrConstraint(tags, f.wantedVersion())
}

func (f fetcher) pull(ctx context.Context, reference string) (packed, error) {
	client, err := f.registryClient(ctx, hostOf(reference))
	if err != nil {
		return packed{}, err
	}
	if (chart.Source{Chart: reference}).SelectsVersion() {
		tag, err := f.chooseTag(client, reference)
		if err != nil {
			return packed{}, err
		}
		reference += ":" + tag
	}
	pulled, err := client.Pull(strings.TrimPrefix(reference, "oci://"), registry.PullOptWithProv(f.Verify))
	if err != nil {
		return packed{}, explainRegistry(err)
	}
	return packed{name: pulled.Chart.Meta.Name + "-" + pulled.Chart.Meta.Version + ".tgz", data: pulled.Chart.Data, provenance: pulled.Prov.Data}, nil
}

func explainRegistry(err error) error {
	return fmt.Errorf("%w. If the registry wants credentials, set repository_username and repository_password, or add it to the provider's registries", err)
}
