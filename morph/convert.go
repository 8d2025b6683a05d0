package morph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Finding is a remark on one value of a manifest. It never quotes the value, which may be a secret.
type Finding struct {
	Path  Path
	Issue Issue
	// Message continues a sentence that begins with the path.
	Message string
}

// Issue is the sort of a Finding.
type Issue int

// The issues. Only JSONText leaves a body that server-side apply accepts.
const (
	UnknownField Issue = iota
	WrongShape
	JSONText
	// RepeatedKey is an item that has the key of an earlier one. Most built-in lists take it in a plain create or update.
	RepeatedKey
)

type converter struct{ findings []Finding }

func (c *converter) addFinding(at walkPath, issue Issue, format string, args ...any) {
	c.findings = append(c.findings, Finding{at.copyPath(), issue, fmt.Sprintf(format, args...)})
}

// convertValue converts a value to the schema's type. A value that cannot be converted is returned unchanged, with a
// finding.
func (c *converter) convertValue(value any, schema *openapi.Schema, at walkPath) any {
	if _, isKeptNull := value.(keptNull); isKeptNull {
		return value
	}
	if value == nil || value == (payload.Unknown{}) || value == Placeholder {
		return value
	}
	if text, ok := value.(string); ok && (schema.Is(openapi.Object) || schema.Is(openapi.List)) {
		value = c.decodeJSONText(text, schema, at)
	}
	fields, isObject := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case isObject && (schema.Is(openapi.Object) || schema.Is(openapi.Any)):
		return c.convertObject(fields, schema, at)
	case isList && (schema.Is(openapi.List) || schema.Is(openapi.Any)):
		return c.convertList(items, schema, at)
	case schema.Is(openapi.Any):
		return value
	}
	want := conversionsByType[schema.Type]
	if converted, ok := want.convert(value); ok {
		return converted
	}
	c.addFinding(at, WrongShape, "must be %s, but is %s.", want.words, describeType(value))
	return value
}

func (c *converter) convertObject(fields map[string]any, schema *openapi.Schema, at walkPath) map[string]any {
	body := make(map[string]any, len(fields))
	for _, key := range sortedKeys(fields) {
		if fields[key] == nil {
			continue
		}
		field, allowed := schema.Field(key)
		// Do not report an unknown value under an undeclared key. The value may turn out to be null, which is the same
		// as leaving the key out.
		if !allowed && fields[key] != (payload.Unknown{}) {
			c.addFinding(at.atField(key), UnknownField, "is not a field of this kind.%s", problem.Suggest(key, sortedKeys(schema.Fields)))
		}
		body[key] = c.convertValue(fields[key], field, at.atField(key))
	}
	return body
}

func (c *converter) convertList(items []any, schema *openapi.Schema, at walkPath) []any {
	body := make([]any, 0, len(items))
	seen := map[string]int{}
	for i, item := range items {
		if item == nil && !keepsNull(schema.Item()) {
			continue
		}
		item = c.convertValue(item, schema.Item(), at.atItem(i))
		body = append(body, item)
		if !schema.Merges() || !payload.Known(item) {
			continue
		}
		if first, repeated := seen[schema.Identify(item)]; repeated {
			c.addFinding(at.atItem(i), RepeatedKey, "has the same %s as %s. Remove one.",
				keyWords(schema), at.copyPath().Item(first))
		}
		seen[schema.Identify(item)] = i
	}
	return body
}

func keepsNull(item *openapi.Schema) bool { return item.Is(openapi.Any) || item.Nullable }

func keyWords(list *openapi.Schema) string {
	if list.Set {
		return "value"
	}
	return strings.Join(list.Keys, " and ")
}

// decodeJSONText returns the object or list that text spells in JSON, or else text.
func (c *converter) decodeJSONText(text string, schema *openapi.Schema, at walkPath) any {
	tree, err := payload.Parse([]byte(text))
	fields, isObject := tree.(map[string]any)
	items, isList := tree.([]any)
	fits := isObject && schema.Is(openapi.Object) || isList && schema.Is(openapi.List)
	if err != nil || !fits {
		return text
	}
	advice := "Write it without quotes or jsonencode()."
	if len(fields)+len(items) == 0 {
		plain, _ := json.Marshal(tree)
		advice = fmt.Sprintf("Write it plainly: %s = %s", Path(at[len(at)-1:]), plain)
	}
	c.addFinding(at, JSONText, "is JSON text where the schema wants %s, and is read as such. %s", conversionsByType[schema.Type].words, advice)
	return tree
}

// typeConversion is how a type is named, and how a scalar converts to it.
type typeConversion struct {
	words   string
	convert func(value any) (any, bool)
}

var conversionsByType = map[openapi.Type]typeConversion{
	openapi.Object:      {"an object, such as { key = value }", rejectScalar},
	openapi.List:        {"a list, such as [item]", rejectScalar},
	openapi.String:      {"a string", func(value any) (any, bool) { return payload.Spell(value) }},
	openapi.Number:      {"a number", func(value any) (any, bool) { return asNumber(value) }},
	openapi.Integer:     {"a whole number", toInteger},
	openapi.Boolean:     {"true or false", toBoolean},
	openapi.IntOrString: {"a number or a string", toIntOrString},
	openapi.Quantity:    {`a quantity, such as "500m" or "2Gi"`, toQuantity},
}

func rejectScalar(value any) (any, bool) { return value, false }

func asNumber(value any) (json.Number, bool) {
	text, _ := payload.Spell(value)
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return json.Number(strconv.FormatInt(whole, 10)), true
	}
	// What does not parse is no number.
	tree, _ := payload.Parse([]byte(text))
	number, ok := tree.(json.Number)
	return number, ok
}

func toInteger(value any) (any, bool) {
	number, ok := asNumber(value)
	return number, ok && !strings.Contains(string(number), ".")
}

func toBoolean(value any) (any, bool) {
	_, isNumber := value.(json.Number)
	text, _ := payload.Spell(value)
	return text == "true" || text == "1", !isNumber && slices.Contains([]string{"true", "false", "1", "0"}, text)
}

func toIntOrString(value any) (any, bool) {
	switch value := value.(type) {
	case string:
		if whole, err := strconv.ParseInt(value, 10, 32); err == nil && strconv.FormatInt(whole, 10) == value {
			return json.Number(value), true
		}
		return value, true
	case json.Number:
		// Custom resources declare their quantities as int-or-string.
		if strings.Contains(string(value), ".") {
			return string(value), true
		}
		return value, true
	}
	return value, false
}

func toQuantity(value any) (any, bool) {
	text, ok := payload.Spell(value)
	_, parses := parseQuantity(text)
	return text, ok && parses
}

func describeType(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return "text that does not read as one"
	case json.Number:
		if strings.Contains(string(value), ".") {
			return "a fraction"
		}
		return "a number"
	}
	return "a boolean"
}
