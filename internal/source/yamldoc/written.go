package yamldoc

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// ReadAsWritten is Read for a caller that must lose nothing of what the text says. Keys keep their
// spelling, so that `on` is not "true", and the documents have their SourceText and Valueless.
func ReadAsWritten(text string) ([]Document, error) { return (&reader{exact: true}).readAll(text) }

// IsRespelt reports whether an unquoted scalar is a number or boolean that reads otherwise than it is written, as 1.10, 0644 and NO do.
func IsRespelt(written string) bool {
	value, err := resolvePlain(written)
	return err == nil && isRespelt(value, written)
}

func isRespelt(value any, written string) bool {
	text, isScalar := payload.Spell(value)
	_, isText := value.(string)
	return isScalar && !isText && text != written
}

// needsExactReading reports whether a JSON value repeats a key or has a number that reads otherwise than it is written.
func needsExactReading(text string) bool {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		if token.Kind() != '0' {
			continue
		}
		if number, _ := payload.Parse([]byte(token.String())); number != json.Number(token.String()) {
			return true
		}
	}
}

// findOverwritingKey returns the first repeated key of an object, or of a list's item, in which a second object takes the place of the first.
func findOverwritingKey(object *yaml.Node) *yaml.Node {
	var firstRepeat *yaml.Node
	seen := map[string]*yaml.Node{}
	for key, value := range entriesOf(object) {
		earlier, repeated := seen[key.Value]
		if repeated {
			firstRepeat = cmp.Or(firstRepeat, key)
		}
		if repeated && identifiesAnotherObject(key.Value, earlier, value) {
			return firstRepeat
		}
		seen[key.Value] = value
	}
	if kind, items := seen["kind"], seen["items"]; kind != nil && items != nil && strings.HasSuffix(kind.Value, "List") {
		for _, item := range items.Content {
			if key := findOverwritingKey(item); key != nil {
				return key
			}
		}
	}
	return nil
}

// findValuelessKey returns the keys that lead to the first key with no value, or nil. It does not follow aliases.
func findValuelessKey(node *yaml.Node) []string {
	for i, child := range node.Content {
		var key []string
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = []string{node.Content[i-1].Value}
		}
		if key != nil && child.Tag == "!!null" && child.Value == "" {
			return key
		}
		if below := findValuelessKey(child); below != nil {
			return append(key, below...)
		}
	}
	return nil
}

func identifiesAnotherObject(key string, earlier, later *yaml.Node) bool {
	switch key {
	case "items":
		return len(earlier.Content) > 0
	case "kind":
		return earlier.Value != later.Value
	case "metadata":
		return slices.ContainsFunc([]string{"name", "generateName", "namespace"}, func(field string) bool {
			return scalarAt(earlier, field) != "" && scalarAt(earlier, field) != scalarAt(later, field)
		})
	}
	return false
}

func scalarAt(mapping *yaml.Node, name string) (text string) {
	for key, value := range entriesOf(mapping) {
		if key.Value == name {
			text = value.Value
		}
	}
	return text
}

// entriesOf yields a mapping's keys and values, the latter with any alias followed.
func entriesOf(node *yaml.Node) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if !yield(pair[0], cmp.Or(pair[1].Alias, pair[1])) {
				return
			}
		}
	}
}
