package helmrelease

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// Provider is the settings of one provider block, and what the releases of one run share. It is safe for concurrent use.
type Provider struct {
	Library chart.Library
	Charts  chart.Settings
	// ChartsAreUnknown says that Charts is known only after apply.
	ChartsAreUnknown bool
	Driver           Driver
	// Major is the version of hashicorp/helm that is stood in for: 2 or 3.
	Major int
	// Verbose logs a revision's steps at the level INFO.
	Verbose bool
	// Discovery paces the requests that find the cluster's APIs.
	Discovery *rate.Limiter

	parser       bundle.Parser
	charts       memo[chart.Source, chart.Chart]
	capabilities memo[*session.Cluster, *chart.Capabilities]
	// What this run has done with each release.
	refreshed, deployed, madeWay releaseSet
}

// helmVersion is what the charts are told by the Helm that hashicorp/helm links.
func (p *Provider) helmVersion() string {
	if p.Major == 2 {
		return "v3.15"
	}
	return "v3.18"
}

// fetch loads each chart once in a process, so that a plan and the apply after it see the same bytes.
func (p *Provider) fetch(ctx context.Context, source chart.Source) (chart.Chart, error) {
	if source.IsOnDisk() {
		source.Version = ""
	}
	return p.charts.get(source, func() (chart.Chart, error) { return p.Library.Fetch(ctx, p.Charts, source) })
}

// knownCapabilities returns the cluster's capabilities as this process first found them.
func (p *Provider) knownCapabilities(ctx context.Context, c *session.Cluster) (*chart.Capabilities, error) {
	return p.capabilities.get(c, func() (*chart.Capabilities, error) { return p.discover(ctx, c, time.Time{}) })
}

func (p *Provider) discover(ctx context.Context, c *session.Cluster, since time.Time) (*chart.Capabilities, error) {
	version, err := c.Version(ctx)
	if err != nil {
		return nil, err
	}
	served, err := c.ServedKinds(ctx, since, p.Discovery)
	if err != nil {
		return nil, err
	}
	return &chart.Capabilities{Version: version.GitVersion, Major: version.Major, Minor: version.Minor, Kinds: served}, nil
}

// memo keeps the first result for each key. It keeps no failure.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, find func() (V, error)) (V, error) {
	stored, _ := m.entries.LoadOrStore(key, sync.OnceValues(find))
	once, _ := stored.(func() (V, error))
	value, err := once()
	if err != nil {
		m.entries.Delete(key)
	}
	return value, err
}

type releaseSet struct{ members sync.Map }

func (s *releaseSet) add(id object.Release) { s.members.Store(id, true) }

func (s *releaseSet) has(id object.Release) bool {
	_, found := s.members.Load(id)
	return found
}
