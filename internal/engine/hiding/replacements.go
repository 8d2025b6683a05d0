package hiding

import "sync"

// Replacements holds, for each update that begins to hide values, the error for the case that Terraform replaces the resource instead.
// A replacement prints the whole old state. Its first call is not told of -replace, and its second call gets no state.
// It is safe for concurrent use, and its zero value is ready.
type Replacements struct{ refusals sync.Map }

// Note keeps the refusal, which may be nil, under the id that the first call passes on in the private data.
func (r *Replacements) Note(firstCall string, refusal error) {
	if refusal != nil {
		r.refusals.Store(firstCall, refusal)
	}
}

// Refusal returns the error for a create that follows that first call, or nil.
func (r *Replacements) Refusal(firstCall string) error {
	stored, _ := r.refusals.Load(firstCall)
	refusal, _ := stored.(error)
	return refusal
}
