// Package provider holds what the two halves of the provider share from the provider block.
package provider

import (
	"regexp"
	"sync/atomic"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
)

// Shared is filled in by the handlers' ConfigureProvider, and read by both halves.
type Shared struct {
	*cluster.Connections
	ignored atomic.Pointer[Ignored]
}

// Ignored are the patterns of ignore_labels and ignore_annotations, which apply to the typed resources.
type Ignored struct{ Labels, Annotations []*regexp.Regexp }

// New returns the state of a provider that is not configured yet.
func New(version string) *Shared {
	shared := &Shared{Connections: cluster.NewConnections("kubemorph/" + version)}
	shared.Ignore(Ignored{})
	return shared
}

// Ignore sets the patterns.
func (s *Shared) Ignore(ignored Ignored) { s.ignored.Store(&ignored) }

// Ignored returns the patterns.
func (s *Shared) Ignored() Ignored { return *s.ignored.Load() }
