package session

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"sync"
)

// Slots lets the resources of one type share a value whose Go type this package cannot import.
type Slots struct{ values sync.Map }

// Shared returns the one value of a type that the slots hold. It begins as the zero value, and must be safe for concurrent use.
func Shared[T any](slots *Slots) *T {
	stored, _ := slots.values.LoadOrStore(reflect.TypeFor[T](), new(T))
	value, _ := stored.(*T)
	return value
}

// Unplanned holds the private data of the resources that have been refreshed and not yet planned as updates, each under a digest of its state.
// A tainted resource is among them when its create is planned. Terraform gives its delete only what that plan returns.
type Unplanned[T any] struct {
	mu       sync.Mutex
	byDigest map[string]T
}

// Add notes a refreshed resource.
func (u *Unplanned[T]) Add(state any, private T) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byDigest == nil {
		u.byDigest = map[string]T{}
	}
	u.byDigest[StateDigest(state)] = private
}

// Remove forgets a resource that is not tainted.
func (u *Unplanned[T]) Remove(state any) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.byDigest, StateDigest(state))
}

// All returns what a create's plan has to pass on.
func (u *Unplanned[T]) All() map[string]T {
	u.mu.Lock()
	defer u.mu.Unlock()
	return maps.Clone(u.byDigest)
}

// StateDigest identifies a resource by its state, which is a JSON tree.
func StateDigest(state any) string {
	// A state has no unknown values, and so marshals.
	text, _ := json.Marshal(state)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
