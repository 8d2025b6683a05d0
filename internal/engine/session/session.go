// Package session holds what one configuration of the provider owns: its connections and settings,
// and what the run has seen, planned and handed off so far. Nothing of it outlives the next ConfigureProvider.
package session

import (
	"context"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Holder gives both halves of the provider the current session. Under -debug one process serves many.
type Holder struct {
	userAgent string
	current   atomic.Pointer[Session]
}

// NewHolder returns a holder whose session is not configured yet.
func NewHolder(version string) *Holder {
	h := &Holder{userAgent: "kubemorph/" + version}
	h.Begin(Settings{})
	return h
}

// Begin replaces the current session with a new one, whose provider connection is not known yet.
func (h *Holder) Begin(settings Settings) *Session {
	s := &Session{Settings: settings, connections: cluster.NewConnections(h.userAgent)}
	s.stopped, s.stop = context.WithCancel(context.Background())
	h.current.Store(s)
	return s
}

// Current returns the session.
func (h *Holder) Current() *Session { return h.current.Load() }

// Settings are the provider block's arguments, other than the connection.
type Settings struct {
	// IgnoredLabels and IgnoredAnnotations apply to the typed resources.
	IgnoredLabels, IgnoredAnnotations []*regexp.Regexp
	// Protected are the kinds that nothing may delete.
	Protected kinds.Selection
	// MovedToClusters are the clusters to which the user has moved the state's objects.
	MovedToClusters []cluster.Identity
	// Shape is that of `object`. It is the default one if ShapeUnknown, which only a plan can be.
	Shape        morph.Shape
	ShapeUnknown bool
}

// Session is one plan or one apply. It is safe for concurrent use.
type Session struct {
	Settings
	Slots
	connections *cluster.Connections
	clusters    table[*cluster.Client, *Cluster]

	stopped   context.Context
	stop      context.CancelFunc
	applying  atomic.Bool
	mayDefer  atomic.Bool
	refreshed table[cluster.Ref, bool]
	warned    table[string, bool]

	// intentions has what the plans without a cluster intend for their objects.
	intentions   intentions
	firstCalls   table[string, *change.Request]
	replacements table[string, *Replacements]
	created      created
}

// Configure sets the provider's own connection; see [cluster.Connections.Configure].
func (s *Session) Configure(settings cluster.Settings, empty bool) {
	s.connections.Configure(settings, empty)
}

// Provider returns the cluster of the provider block, or cluster.ErrUnknownSettings.
func (s *Session) Provider() (*Cluster, error) { return s.clusterOf(s.connections.Provider()) }

// For returns the cluster of a resource's own settings.
func (s *Session) For(settings cluster.Settings) (*Cluster, error) {
	return s.clusterOf(s.connections.For(settings))
}

func (s *Session) clusterOf(client *cluster.Client, err error) (*Cluster, error) {
	if err != nil {
		return nil, err
	}
	// The two halves of a replacement may have other credentials for one cluster.
	replacements, _ := s.replacements.add(client.Host(), &Replacements{created: &s.created})
	known, _ := s.clusters.add(client, &Cluster{Client: client, Replacements: replacements, Protected: s.Protected, accepted: s.MovedToClusters})
	return known, nil
}

// Stop interrupts the session's work.
func (s *Session) Stop() { s.stop() }

// Stopped ends when Stop is called.
func (s *Session) Stopped() context.Context { return s.stopped }

// FirstWarning reports whether the text is new. Terraform may plan one resource several times.
func (s *Session) FirstWarning(text string) bool {
	_, added := s.warned.add(text, true)
	return added
}

// table is a map that is safe for concurrent use. Its zero value is ready.
type table[K comparable, V any] struct{ entries sync.Map }

func (t *table[K, V]) get(key K) V {
	stored, _ := t.entries.Load(key)
	value, _ := stored.(V)
	return value
}

func (t *table[K, V]) set(key K, value V) { t.entries.Store(key, value) }

// add stores value unless the key has one, and returns the key's value.
func (t *table[K, V]) add(key K, value V) (current V, added bool) {
	stored, found := t.entries.LoadOrStore(key, value)
	current, _ = stored.(V)
	return current, !found
}
