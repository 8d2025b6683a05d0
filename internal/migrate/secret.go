package migrate

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// WithoutValues returns a Secret without its data, and without the annotations in which
// a deployment tool keeps a copy of what it applied. It returns any other object as it is.
func WithoutValues(live map[string]any) map[string]any {
	if kinds.Of(live) != kinds.Secret {
		return live
	}
	paths := []morph.Path{morph.PathOf("data")}
	for name, text := range payload.Object(live, "metadata", "annotations") {
		if IsCopyOfSecret(live, name, payload.Text(text)) {
			paths = append(paths, morph.PathOf("metadata", "annotations", name))
		}
	}
	return morph.Remove(live, paths)
}

// IsCopyOfSecret reports whether an annotation of a Secret holds its values, present or earlier.
func IsCopyOfSecret(live map[string]any, name, text string) bool {
	return name == morph.LastApplied || morph.CopiesSecretData(text) || repeatsAValue(text, payload.Object(live, "data"))
}

// repeatsAValue reports whether text has an entry of data as JSON, in base64 or as stringData has it.
func repeatsAValue(text string, data map[string]any) bool {
	text = strings.ReplaceAll(text, `": "`, `":"`)
	for key := range data {
		// The server holds only valid base64, and a string always marshals.
		plain, _ := base64.StdEncoding.DecodeString(payload.Text(data, key))
		for _, value := range []string{payload.Text(data, key), string(plain)} {
			if quoted, _ := json.Marshal(value); strings.Contains(text, strconv.Quote(key)+":"+string(quoted)) {
				return true
			}
		}
	}
	return false
}
