package session

import (
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Terraform does not tell a provider which call it is making. This file has the guesses, each with what happens when it is wrong.

// Phase is which of Terraform's plans a call belongs to.
type Phase int

// The phases.
const (
	// FirstPlan is the plan that the user sees, after a refresh in this session. Only it can decide a replacement by a dry run.
	FirstPlan Phase = iota
	// Unrefreshed is a plan with -refresh=false, or a second plan that looks like one. The checks then run once more, to no harm.
	Unrefreshed
	// SecondPlan is the plan that Terraform repeats during the apply. It accepts no new replacement there.
	// A plan with -refresh=false can look the same. It then plans a rename as an update, which the apply refuses.
	SecondPlan
)

// PhaseOf guesses the phase of a plan for an object. Refreshed says that a refresh wrote the resource's private data.
// The second plan gets that private data in a new process, and no refresh precedes it.
func (s *Session) PhaseOf(ref cluster.Ref, refreshed bool) Phase {
	isRefreshedHere := s.refreshed.get(ref.AnyVersion())
	switch {
	case s.Applying(), refreshed && !isRefreshedHere:
		return SecondPlan
	case isRefreshedHere:
		return FirstPlan
	}
	return Unrefreshed
}

// NoteRefreshed notes that the session has served a refresh of the object.
func (s *Session) NoteRefreshed(ref cluster.Ref) { s.refreshed.set(ref.AnyVersion(), true) }

// BeginApplying notes that the session is an apply.
func (s *Session) BeginApplying() { s.applying.Store(true) }

// Applying reports whether BeginApplying was called. It is false for the second plans that precede the first apply, which are then checked again.
func (s *Session) Applying() bool { return s.applying.Load() }

// NoteDeferralAllowed notes that a plan call has come with the client capability deferral_allowed.
func (s *Session) NoteDeferralAllowed() { s.mayDefer.Store(true) }

// IsSurelyApply is Applying, and also holds for Terraform's second plans that precede the first apply: Terraform allows deferral
// in every call of an apply, and in none of a plan. OpenTofu allows it in neither, so its second plan can pass for one with -refresh=false.
// A replacement that first appears in such a plan ends in the CLI's "inconsistent final plan", before the object is touched.
// If a CLI allows deferral in a plan with -refresh=false, a replacement is planned as an update, which the server refuses.
func (s *Session) IsSurelyApply() bool { return s.Applying() || s.mayDefer.Load() }

// created is what the session's creates have said.
type created struct {
	mu      sync.Mutex
	allowed map[string][]string
}

// NoteCreate notes that the apply creates a resource of a type, and the resource's allow_data_loss.
func (r *Replacements) NoteCreate(resourceType string, allowDataLoss []string) {
	r.created.mu.Lock()
	defer r.created.mu.Unlock()
	if r.created.allowed == nil {
		r.created.allowed = map[string][]string{}
	}
	r.created.allowed[resourceType] = append(r.created.allowed[resourceType], allowDataLoss...)
}

// IsDeposed guesses whether a destroy that is planned now ends a replacement under create_before_destroy, and returns the new resource's
// allow_data_loss. Terraform plans no other destroy during an apply, except that of a resource that an earlier run left deposed.
// Mistaking that destroy for a replacement keeps more objects, or stops the apply; the next run destroys the deposed resource.
func (s *Session) IsDeposed(resourceType string) (allowDataLoss []string, isDeposed bool) {
	s.created.mu.Lock()
	defer s.created.mu.Unlock()
	allowDataLoss, isDeposed = s.created.allowed[resourceType]
	return slices.Clone(allowDataLoss), isDeposed
}
