package policy

import "strings"

// Type is what a field holds.
type Type int

// The types.
const (
	Text Type = iota
	Number
	Texts
	TextMap
	Object
	Objects
)

// Field declares an argument, and the value of the object that it stands for.
type Field struct {
	Name string
	Type Type
	Doc  string
	// Fields are the members of a field of type Object, or of each item of a field of type Objects.
	Fields             []Field
	Required, Computed bool
	// Default is what the server makes of no value.
	Default string
	// inline says that the object has the fields of this argument directly in its parent.
	inline bool
}

// jsonKey returns the field's name in the object.
func (f Field) jsonKey() string {
	words := strings.Split(f.Name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// Metadata declares the argument of that name.
var Metadata = Field{Name: "metadata", Type: Object, Doc: "The policy's name, labels and annotations.", Fields: []Field{
	{Name: "name", Computed: true, Doc: "The policy's name. A change replaces the policy."},
	{Name: "generate_name", Doc: "The prefix of a random name, if `name` is not set. A change then replaces the policy."},
	{Name: "namespace", Doc: "Ignored, since a policy has no namespace."},
	{Name: "labels", Type: TextMap, Doc: "Labels. Those that others add are left alone."},
	{Name: "annotations", Type: TextMap, Doc: "Annotations. Those that others add are left alone."},
	{Name: "generation", Type: Number, Computed: true, Doc: "Counts the changes of `spec`."},
	{Name: "resource_version", Computed: true, Doc: "Changes with every write."},
	{Name: "uid", Computed: true, Doc: "Tells the policy from others that had its name."},
}}

// Spec declares the argument of that name.
var Spec = Field{Name: "spec", Type: Object, Required: true, Doc: "What the policy checks. All of it changes in place.", Fields: []Field{
	{Name: "failure_policy", Required: true, Doc: "`Fail` or `Ignore`: what becomes of a request when an expression cannot be evaluated."},
	{Name: "match_constraints", Type: Object, Required: true, Doc: "Which requests the policy can apply to.", Fields: []Field{
		{Name: "resource_rules", Type: Objects, Fields: rule, Doc: "A request must match one of these."},
		{Name: "exclude_resource_rules", Type: Objects, Fields: rule, Doc: "A request must match none of these."},
		{Name: "match_policy", Default: "Equivalent", Doc: "`Exact`, or `Equivalent` to match a resource in its other versions too."},
		{Name: "namespace_selector", Type: Object, Fields: selector, Doc: "Picks requests by their namespace's labels."},
		{Name: "object_selector", Type: Object, Doc: "Picks requests by their object's labels.", Fields: []Field{
			{Name: "label_selector", Type: Object, Fields: selector, inline: true, Doc: "The labels to look for."},
		}},
	}},
	{Name: "match_conditions", Type: Objects, Doc: "Further tests, all of which a request must pass for the policy to apply.", Fields: []Field{
		{Name: "name", Required: true, Doc: "Names the condition in logs."},
		{Name: "expression", Required: true, Doc: "A CEL expression that gives a bool."},
	}},
	{Name: "param_kind", Type: Object, Doc: "The kind of the object that a binding hands to the expressions as `params`.", Fields: []Field{
		{Name: "api_version", Required: true, Doc: "Its apiVersion."},
		{Name: "kind", Required: true, Doc: "Its kind."},
	}},
	{Name: "variables", Type: Objects, Doc: "Values that expressions read as `variables.NAME`. Each may use those before it.", Fields: []Field{
		{Name: "name", Doc: "The variable's name."},
		{Name: "expression", Doc: "A CEL expression."},
	}},
	{Name: "validations", Type: Objects, Doc: "The checks.", Fields: []Field{
		{Name: "expression", Required: true, Doc: "A CEL expression that is true of an acceptable request."},
		{Name: "message", Required: true, Doc: "What a client is told when the check fails."},
		{Name: "message_expression", Doc: "A CEL expression whose text is used in place of `message`."},
		{Name: "reason", Doc: "The status of a refusal: `Invalid` (the default), `Forbidden`, `Unauthorized` or `RequestEntityTooLarge`."},
	}},
	{Name: "audit_annotations", Type: Objects, Required: true, Doc: "Notes to add to a request's audit event. May be empty.", Fields: []Field{
		{Name: "key", Required: true, Doc: "The note's key, which follows the policy's name."},
		{Name: "value_expression", Required: true, Doc: "A CEL expression that gives its text, or null for no note."},
	}},
}}

var rule = []Field{
	{Name: "api_groups", Type: Texts, Required: true, Doc: "API groups, with `\"\"` for the core one and `*` for all."},
	{Name: "api_versions", Type: Texts, Required: true, Doc: "Versions, or `*`."},
	{Name: "operations", Type: Texts, Required: true, Doc: "Any of `CREATE`, `UPDATE`, `DELETE` and `CONNECT`, or `*`."},
	{Name: "resources", Type: Texts, Required: true, Doc: "Resources, such as `pods` or `pods/exec`, or `*`."},
	{Name: "resource_names", Type: Texts, Doc: "Narrows the rule to objects of these names."},
	{Name: "scope", Default: "*", Doc: "`Cluster`, `Namespaced`, or `*` for both."},
}

var selector = []Field{
	{Name: "match_labels", Type: TextMap, Doc: "Labels that must all be there."},
	{Name: "match_expressions", Type: Objects, Doc: "Tests that must all hold.", Fields: []Field{
		{Name: "key", Doc: "The label to test."},
		{Name: "operator", Doc: "`In`, `NotIn`, `Exists` or `DoesNotExist`."},
		{Name: "values", Type: Texts, Doc: "The values for `In` and `NotIn`."},
	}},
}
