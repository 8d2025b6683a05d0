package tfprotov6

import (
	"encoding/json"
	"reflect"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

// note is what one call of a plan leaves in the private data for what follows it. The first call of a
// replacement hands it to the second, and a destroy's or the second's reaches the delete. An update's reaches nothing.
// Every plan writes its own, so one that a failed apply left in the state misleads nobody.
type note struct {
	// Policy and Owner are the old resource's, since the second call has no prior state.
	Policy object.Policy `json:"policy,omitempty"`
	Owner  string        `json:"owner,omitempty"`
	// Destroy says that the plan was a destroy, and has said what goes along.
	Destroy bool `json:"destroy,omitempty"`
	// Stays are the objects that a replacement hands over to the new resource, and Compared says that its text is known to have them.
	Compared bool     `json:"compared,omitempty"`
	Stays    []string `json:"stays,omitempty"`
}

// noteOf returns what the second call of a replacement needs of a state.
func noteOf(state attributes) note {
	return note{Policy: object.Policy(state.text("deletion_policy")), Owner: state.text("owner_id")}
}

func (n note) forReplacement() note { return note{Policy: n.Policy, Owner: n.Owner} }

func (n note) why() object.Why {
	if n.Destroy {
		return object.Destroyed
	}
	return object.Replaced
}

func (n note) deletion(record object.Record) object.Deletion {
	return object.Deletion{Record: record, Why: n.why(), Policy: n.Policy, Owner: n.Owner}
}

// noteIn returns the note in private data. What is not ours has none.
func noteIn(private []byte) note {
	var outer envelope[json.RawMessage]
	if json.Unmarshal(private, &outer) != nil {
		return note{}
	}
	return outer.Note
}

// withNote returns private data with that note in place of any other.
func withNote(private []byte, n note) []byte {
	var outer envelope[json.RawMessage]
	if json.Unmarshal(private, &outer) != nil {
		outer = envelope[json.RawMessage]{}
	}
	if reflect.DeepEqual(outer.Note, n) {
		return private
	}
	outer.Note = n
	// All of it was just read from JSON, or is plain text.
	noted, _ := json.Marshal(outer)
	return noted
}
