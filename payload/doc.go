// Package payload converts between Terraform values and plain JSON trees.
//
// A tree is built from map[string]any, []any, string, bool, [encoding/json.Number],
// nil and [Unknown]. Numbers are exact and have one spelling each, without an
// exponent or trailing zeros, so they compare as text. Trees are treated as
// immutable: functions share unchanged branches instead of copying them.
package payload
