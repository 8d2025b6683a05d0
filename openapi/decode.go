package openapi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// decodeComponent parses one schema of the document. kube-openapi rejects duplicate keys and invalid UTF-8, so such
// JSON is cleaned up and parsed again. A flaw in a description should not leave a kind without its schema.
func decodeComponent(text []byte) (*spec.Schema, error) {
	source := &spec.Schema{}
	err := source.UnmarshalJSON(text)
	if err == nil || jsontext.Value(text).IsValid() {
		return source, err
	}
	var tree any
	if err := unmarshalLeniently(text, &tree); err != nil {
		return nil, err
	}
	return source, source.UnmarshalJSON([]byte(asJSON(tree)))
}

// unmarshalLeniently is as lenient as the API server, which stores a CRD's descriptions as they come.
func unmarshalLeniently(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// extensions are the x-kubernetes keywords that the model needs.
type extensions struct {
	IntOrString   bool     `json:"x-kubernetes-int-or-string"`
	KeepsUnknown  bool     `json:"x-kubernetes-preserve-unknown-fields"`
	MapType       string   `json:"x-kubernetes-map-type"`
	ListType      string   `json:"x-kubernetes-list-type"`
	ListKeys      []string `json:"x-kubernetes-list-map-keys"`
	PatchStrategy string   `json:"x-kubernetes-patch-strategy"`
	PatchKey      string   `json:"x-kubernetes-patch-merge-key"`
	Rules         []Rule   `json:"x-kubernetes-validations"`
}

// extensionsOf fails on a value of the wrong type, which kube-openapi's getters would take for an absent one.
func extensionsOf(source *spec.Schema) (extensions, error) {
	if len(source.Extensions) == 0 {
		return extensions{}, nil
	}
	text, err := json.Marshal(source.Extensions)
	if err != nil {
		return extensions{}, err
	}
	var ext extensions
	err = json.Unmarshal(text, &ext)
	return ext, err
}

func (e extensions) hasPatchStrategy(strategy string) bool {
	return slices.Contains(strings.Split(e.PatchStrategy, ","), strategy)
}

// referencedComponent returns the component that source stands for: bare, or wrapped so that it can carry a description.
func referencedComponent(source *spec.Schema) string {
	ref := source.Ref.GetURL()
	if ref == nil && len(source.AllOf) == 1 {
		ref = source.AllOf[0].Ref.GetURL()
	}
	if ref == nil {
		return ""
	}
	_, name := path.Split(cmp.Or(ref.Fragment, ref.Path))
	return name
}

// itemsOf returns the schema of a list's items. Several schemas, one for each position, say nothing.
func itemsOf(source *spec.Schema) *spec.Schema {
	switch {
	case source.Items == nil:
		return nil
	case len(source.Items.Schemas) == 1:
		return &source.Items.Schemas[0]
	default:
		return source.Items.Schema
	}
}
