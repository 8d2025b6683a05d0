package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var errMalformed = errors.New("malformed")

// Document is the OpenAPI v3 document of one API group and version. It decodes
// a kind's schema when first asked for it, and is safe for concurrent use.
type Document struct {
	mu         sync.Mutex
	components map[string]jsontext.Value
	built      map[string]*Schema
	kinds      map[groupVersionKind]*Schema
}

type groupVersionKind struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// Parse reads what the API server serves at /openapi/v3/apis/GROUP/VERSION.
func Parse(text []byte) (*Document, error) {
	// Parse only from "components" on, because the paths come first and are most of the text. If the match was false,
	// the rest does not parse, and the whole text is parsed instead.
	if at := bytes.Index(text, []byte(`},"components":{"schemas":`)); at >= 0 && text[0] == '{' {
		if document, err := parseDocument(append([]byte("{"), text[at+2:]...)); err == nil {
			return document, nil
		}
	}
	return parseDocument(text)
}

func parseDocument(text []byte) (*Document, error) {
	var document struct {
		Components struct {
			Schemas map[string]jsontext.Value `json:"schemas"`
		} `json:"components"`
	}
	if err := unmarshalLeniently(text, &document); err != nil {
		return nil, fmt.Errorf("not an OpenAPI v3 document: %w", err)
	}
	return &Document{
		components: document.Components.Schemas,
		built:      map[string]*Schema{},
		kinds:      map[groupVersionKind]*Schema{},
	}, nil
}

// FromTree returns the schema that a CRD gives as a version's openAPIV3Schema. Unlike the
// one that the server publishes, it need not declare apiVersion, kind and metadata.
func FromTree(tree any) (*Schema, error) {
	const name = "openAPIV3Schema"
	document := &Document{components: map[string]jsontext.Value{name: jsontext.Value(asJSON(tree))}, built: map[string]*Schema{}}
	return document.buildComponent(name)
}

// Kind returns the schema of a kind, or nil if the document has none.
// The core group is "". A nil Document has no kinds.
func (d *Document) Kind(group, version, kind string) (*Schema, error) {
	if d == nil {
		return nil, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	wanted := groupVersionKind{group, version, kind}
	if schema, ok := d.kinds[wanted]; ok {
		return schema, nil
	}
	name, found := d.findComponentName(wanted)
	if !found {
		return nil, nil
	}
	schema, err := d.buildComponent(name)
	if err != nil {
		// Clear the cache, because schemas that are partly built may refer to the schema that failed.
		clear(d.built)
		return nil, err
	}
	d.kinds[wanted] = schema
	return schema, nil
}

func (d *Document) findComponentName(wanted groupVersionKind) (name string, found bool) {
	quoted := []byte(`"` + wanted.Kind + `"`)
	for _, name := range slices.Sorted(maps.Keys(d.components)) {
		if !bytes.Contains(d.components[name], quoted) {
			continue
		}
		var header struct {
			Kinds []groupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
		if unmarshalLeniently(d.components[name], &header) == nil && slices.Contains(header.Kinds, wanted) {
			return name, true
		}
	}
	return "", false
}

// buildComponent builds a named schema. It is registered before it is filled, so that recursion ends.
func (d *Document) buildComponent(name string) (*Schema, error) {
	if schema, ok := d.built[name]; ok {
		return schema, nil
	}
	text, ok := d.components[name]
	if !ok {
		return nil, nil
	}
	source, err := decodeComponent(text)
	if err != nil {
		return nil, malformedSchemaError(name, err)
	}
	ext, err := extensionsOf(source)
	if err != nil {
		return nil, malformedSchemaError(name, err)
	}
	schema := &Schema{}
	d.built[name] = schema
	if strings.HasSuffix(name, ".api.resource.Quantity") {
		schema.Type = Quantity
		return schema, nil
	}
	if err := d.fillSchema(schema, source, ext); err != nil {
		return nil, malformedSchemaError(name, err)
	}
	// A named object without fields, such as RawExtension, holds anything.
	// An inline one is a custom resource's, and the server prunes all its keys.
	schema.Open = schema.Open || len(schema.Fields) == 0
	return schema, nil
}

// malformedSchemaError wraps an error with the name of the malformed component. An error that is already wrapped is
// returned unchanged, so that the components which refer to the malformed component are not named.
func malformedSchemaError(name string, err error) error {
	if errors.Is(err, errMalformed) {
		return err
	}
	return fmt.Errorf("the schema %s is %w: %w", name, errMalformed, err)
}
