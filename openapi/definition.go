package openapi

import (
	"path"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// definition is what the model needs of a schema in a document. The rest, mostly descriptions, is skipped unread.
type definition struct {
	Ref   string        `json:"$ref"`
	AllOf []*definition `json:"allOf"`

	Type       oneOf[string]          `json:"type"`
	Format     string                 `json:"format"`
	Nullable   bool                   `json:"nullable"`
	Default    any                    `json:"default"`
	Properties map[string]*definition `json:"properties"`
	Further    furtherKeys            `json:"additionalProperties"`
	Items      oneOf[*definition]     `json:"items"`

	IntOrString   bool     `json:"x-kubernetes-int-or-string"`
	KeepsUnknown  bool     `json:"x-kubernetes-preserve-unknown-fields"`
	MapType       string   `json:"x-kubernetes-map-type"`
	ListType      string   `json:"x-kubernetes-list-type"`
	ListKeys      []string `json:"x-kubernetes-list-map-keys"`
	PatchStrategy string   `json:"x-kubernetes-patch-strategy"`
	PatchKey      string   `json:"x-kubernetes-patch-merge-key"`
	Rules         []Rule   `json:"x-kubernetes-validations"`
}

// reference returns the component that the definition stands for: bare, or wrapped so that it can carry a description.
func (d *definition) reference() string {
	ref := d.Ref
	if ref == "" && len(d.AllOf) == 1 && d.AllOf[0] != nil {
		ref = d.AllOf[0].Ref
	}
	if ref == "" {
		return ""
	}
	return path.Base(ref)
}

// oneOf is a keyword that takes a value or a list of them. A list of any other length than one says nothing.
type oneOf[T any] struct{ only T }

func (o *oneOf[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, &o.only)
	}
	var all []T
	err := json.UnmarshalDecode(decoder, &all)
	if len(all) == 1 {
		o.only = all[0]
	}
	return err
}

// furtherKeys is additionalProperties, which is a boolean or the schema of their values.
type furtherKeys struct {
	allowed bool
	values  *definition
}

func (f *furtherKeys) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, &f.allowed)
	}
	f.allowed = true
	return json.UnmarshalDecode(decoder, &f.values)
}

// unmarshal is as lenient as the API server, which stores a CRD's descriptions as they come.
func unmarshal(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
