package yamldoc

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
)

// Write returns a tree as one document without a marker, laid out as kubectl prints
// YAML: keys in order, nulls kept, long lines folded. Read gives the same tree back.
func Write(tree any) (string, error) {
	if nestsBeyond(tree, maxDepth) {
		return "", fmt.Errorf("the value cannot be written: %s", tooDeep)
	}
	w := writer{marker: "x" + rand.Text()}
	prepared, err := w.prepareValue(tree)
	if err != nil {
		return "", err
	}
	text, err := yamlv2.Marshal(prepared)
	return strings.NewReplacer(w.replacements...).Replace(string(text)), err
}

// writer prepares a tree for the library. The few scalars that the library would
// change go through it as placeholders, since it cannot be given finished text.
type writer struct {
	marker       string
	replacements []string
}

func (w *writer) placeholderFor(text string) string {
	// Pad the placeholder to the text's length, because the library chooses its layout by a key's length.
	placeholder := fmt.Sprintf("%s%d%s", w.marker, len(w.replacements), strings.Repeat("x", len(text)))
	w.replacements = append(w.replacements, placeholder, text)
	return placeholder
}

func (w *writer) prepareValue(tree any) (_ any, err error) {
	switch tree := tree.(type) {
	case nil, bool:
		return tree, nil
	case string:
		return w.prepareText(tree), nil
	case json.Number:
		return w.prepareNumber(tree)
	case map[string]any:
		return w.prepareFields(tree)
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i], err = w.prepareValue(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return nil, errors.New("the value cannot be written: a part of it is unknown, or not JSON")
}

func (w *writer) prepareFields(tree map[string]any) (yamlv2.MapSlice, error) {
	keys := slices.Sorted(maps.Keys(tree))
	slices.SortStableFunc(keys, compareKeys)
	fields := make(yamlv2.MapSlice, len(keys))
	for i, key := range keys {
		value, err := w.prepareValue(tree[key])
		if err != nil {
			return nil, err
		}
		if key == mergeKey {
			key = w.placeholderFor(strconv.Quote(key))
		}
		fields[i] = yamlv2.MapItem{Key: w.prepareText(key), Value: value}
	}
	return fields, nil
}

// prepareText escapes a Unicode line break at the end, which the library would let end the line.
func (w *writer) prepareText(text string) string {
	if strings.HasSuffix(text, "\u2028") || strings.HasSuffix(text, "\u2029") {
		return w.placeholderFor(strconv.Quote(text))
	}
	return text
}

func (w *writer) prepareNumber(number json.Number) (any, error) {
	if whole, err := number.Int64(); err == nil {
		return whole, nil
	}
	if whole, err := strconv.ParseUint(string(number), 10, 64); err == nil {
		return whole, nil
	}
	rough, err := number.Float64()
	if err != nil {
		return nil, errors.New("the value cannot be written: a number is too large for JSON")
	}
	if strconv.FormatFloat(rough, 'f', -1, 64) == string(number) {
		return rough, nil
	}
	return w.placeholderFor(string(number)), nil
}
