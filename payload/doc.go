// Package payload converts between Terraform values and plain JSON trees.
//
// A tree is built from map[string]any, []any, string, bool, [encoding/json.Number],
// nil and [Unknown]. Numbers are exact and have one spelling each, without an
// exponent or trailing zeros, so they compare as text. Trees are treated as
// immutable: functions share unchanged branches instead of copying them.
//
// Terraform sets two limits. Its numbers have about 150 digits. And its protocol
// sends a fraction that is exactly a float64 as one, which reads back in the
// shortest spelling of that float64.
package payload
