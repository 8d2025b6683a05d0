package tfprotov6

import (
	"encoding/json"
	"reflect"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
)

// noteIn returns the plan's note in private data. What is not ours has none.
func noteIn(private []byte) change.PlanNote {
	var outer envelope[json.RawMessage]
	if json.Unmarshal(private, &outer) != nil {
		return change.PlanNote{}
	}
	return outer.Note
}

// withNote returns private data with that note in place of any other.
func withNote(private []byte, note change.PlanNote) []byte {
	var outer envelope[json.RawMessage]
	if json.Unmarshal(private, &outer) != nil {
		outer = envelope[json.RawMessage]{}
	}
	if reflect.DeepEqual(outer.Note, note) {
		return private
	}
	outer.Note = note
	// All of it was just read from JSON, or is plain text.
	noted, _ := json.Marshal(outer)
	return noted
}
