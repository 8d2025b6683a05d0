package tfprotov6

import (
	"bytes"
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// privateVersion is the format of the private data that this release writes and the newest that it reads.
const privateVersion = 1

// envelope wraps every resource's private data. Its key sets it apart from what other providers wrote there.
type envelope[T any] struct {
	Version int             `json:"kubemorph"`
	Data    T               `json:"data"`
	Note    change.PlanNote `json:"note,omitzero"`
}

func encodePrivate[T any](data T) ([]byte, error) {
	return json.Marshal(envelope[T]{Version: privateVersion, Data: data})
}

// sealed returns a state with its private data.
func sealed[T any](values attributes, data T) (instance, error) {
	private, err := encodePrivate(data)
	return instance{values: values, private: private}, err
}

// closed adapts a state to what apply returns.
func closed(state instance, err error) (*instance, error) {
	if err != nil {
		return nil, err
	}
	return &state, nil
}

// decodePrivate reports false if there is none of ours: in another provider's state, or for a tainted resource's delete.
func decodePrivate[T any](text []byte) (data T, found bool, err error) {
	var outer envelope[json.RawMessage]
	if json.Unmarshal(text, &outer) != nil || outer.Version == 0 {
		return data, false, nil
	}
	if outer.Version > privateVersion {
		return data, false, problem.New("The state is from a newer provider",
			"This resource's private data has format %d, and this release reads up to %d. Upgrade the provider.", outer.Version, privateVersion)
	}
	decoder := json.NewDecoder(bytes.NewReader(outer.Data))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		return data, false, problem.New("The state is damaged",
			"This resource's private data cannot be read. Restore the state from a backup, or remove the resource from the state and import it.")
	}
	return data, true, nil
}
