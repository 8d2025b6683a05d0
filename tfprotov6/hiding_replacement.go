package tfprotov6

import (
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
)

// The plan of a replacement prints the whole old state, also the values that the new configuration begins to hide.
// Its first call is not told of -replace, a tainted resource has no first call, and the call for the create gets no state.
// So the session keeps the states that it has seen, and the plan of a create looks for its predecessor among them.

// hider is a resource whose arguments say what it hides.
type hider interface {
	// mayReplace reports whether a new resource hides anything by its arguments, and looks like the replacement of a stored one.
	mayReplace(stored, config attributes) bool
	// refuseToPrintState returns the error for a plan that prints all of a state, or nil if the configuration hides none of it.
	refuseToPrintState(stored, config attributes) error
}

// storedStates are the states of a session's hiders. Its zero value is ready.
type storedStates struct {
	mu          sync.Mutex
	byType      map[string][]attributes
	byFirstCall map[string]attributes
}

func (s *server) storedStates() *storedStates {
	return session.Shared[storedStates](&s.session().Slots)
}

// add keeps a state that Terraform has opened.
func (s *storedStates) add(typeName string, stored attributes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byType == nil {
		s.byType = map[string][]attributes{}
	}
	s.byType[typeName] = append(s.byType[typeName], stored)
}

// addFirstCall keeps the state of an update, under the id that its plan passes on in the private data.
func (s *storedStates) addFirstCall(firstCall string, stored attributes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byFirstCall == nil {
		s.byFirstCall = map[string]attributes{}
	}
	s.byFirstCall[firstCall] = stored
}

// predecessorOf returns the state that a create replaces, or nil.
func (s *storedStates) predecessorOf(r hider, typeName, firstCall string, config attributes) attributes {
	s.mu.Lock()
	defer s.mu.Unlock()
	if firstCall != "" {
		return s.byFirstCall[firstCall]
	}
	at := slices.IndexFunc(s.byType[typeName], func(stored attributes) bool { return r.mayReplace(stored, config) })
	if at < 0 {
		return nil
	}
	return s.byType[typeName][at]
}

// checkPrintedPredecessor refuses the create of a replacement that would print a value which it begins to hide.
func (s *server) checkPrintedPredecessor(typeName string, prior instance, config attributes, planned plannedChange) error {
	r, isHider := s.resources[typeName].(hider)
	switch {
	case !isHider, s.session().Applying():
		// The plan of an apply is not printed.
		return nil
	case prior.values != nil:
		s.storedStates().addFirstCall(planned.note.FirstCall, prior.values)
		return nil
	}
	stored := s.storedStates().predecessorOf(r, typeName, noteIn(prior.private).FirstCall, config)
	if stored == nil {
		return nil
	}
	return r.refuseToPrintState(stored, config)
}

// namesHiddenValues reports whether a configuration has any of the arguments.
func namesHiddenValues(config attributes, arguments ...string) bool {
	return slices.ContainsFunc(arguments, func(name string) bool { return config.get(name) != nil })
}
