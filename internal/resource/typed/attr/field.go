package attr

import "strings"

type shape int

const (
	single shape = iota
	list
	set
	mapping
)

// unknownPolicy says whether an unknown value replaces the object, where a change of the value does.
type unknownPolicy int

const (
	asOuterBlock unknownPolicy = iota
	replaceAtOnce
	replaceOnceKnown
	replaceZeroOnceKnown
)

// dynamicPolicy says whether a dynamic block with an unknown for_each replaces the object, where adding or removing the block does.
type dynamicPolicy int

const (
	dynamicUndeclared dynamicPolicy = iota
	dynamicOnceKnown
	dynamicReplacesIfSet
	dynamicReplaces
)

// Field is one argument or block. It is optional unless it says otherwise, and its methods return a changed copy.
// Each member is described at the method that sets it.
type Field struct {
	name, doc string
	// key is the field's name in the object, or "" if the object does not have it.
	key   string
	shape shape
	// Exactly one of scalar and fields is set.
	scalar *Scalar
	fields Fields

	// How it is configured.
	required, readOnly, sensitive bool
	writeOnly, steers, repeatable bool
	defaultValue                  any
	conflict                      string
	check, checkKey               Check

	// How it is planned.
	computed, sticky bool
	chosen, usual    []any
	assigned         bool
	identities       [][]string
	follows          func(Scope) bool
	derive           func(siblings map[string]any) any
	replaces         bool
	replacesIf       func(before map[string]any) bool
	mayReplace       bool
	ifUnknown        unknownPolicy
	ifDynamic        dynamicPolicy

	// How it is sent and shown.
	exact, sendsZero bool
	inList, inline   bool
	implied          map[string]any
	conversion       *Conversion
	applies          func(siblings map[string]any) bool
	padding          Padding
	foreignKeys      []string
	injected         func(item map[string]any) bool
}

// Fields are the members of a resource or a block. A field comes after those that it depends on.
type Fields []Field

// Value declares an argument that holds one value.
func Value(name string, scalar *Scalar, doc string) Field {
	return Field{name: name, key: camelCase(name), scalar: scalar, doc: doc}
}

// List declares an argument that holds values in order.
func List(name string, scalar *Scalar, doc string) Field {
	return Value(name, scalar, doc).withShape(list)
}

// Set declares an argument that holds values in no order.
func Set(name string, scalar *Scalar, doc string) Field {
	return Value(name, scalar, doc).withShape(set)
}

// Map declares an argument that holds values by key.
func Map(name string, scalar *Scalar, doc string) Field {
	return Value(name, scalar, doc).withShape(mapping)
}

// Block declares a block that is written at most once, and is a JSON object.
func Block(name, doc string, fields ...Field) Field {
	return Field{name: name, key: camelCase(name), fields: fields, doc: doc}
}

// Blocks declares a repeated block, which is a JSON list.
func Blocks(name, doc string, fields ...Field) Field {
	return Block(name, doc, fields...).withShape(list)
}

// BlockSet declares a repeated block whose order does not matter.
func BlockSet(name, doc string, fields ...Field) Field {
	return Block(name, doc, fields...).withShape(set)
}

func (f Field) withShape(shape shape) Field { f.shape = shape; return f }

func (f Field) isBlock() bool { return f.scalar == nil }

// Key gives the field's name in the object, where that is not its own name in camel case.
func (f Field) Key(key string) Field { f.key = key; return f }

// Local keeps the field out of the conversion: its kind converts it, or the object has no place for it.
func (f Field) Local() Field { return f.Key("") }

// Steers marks an argument that only controls the provider, such as wait_for_rollout. It is not sent to the cluster.
func (f Field) Steers() Field { f.steers = true; return f.Local() }

// Required makes the field mandatory. It is then sent even if it is zero.
func (f Field) Required() Field { f.required = true; return f }

// Default gives the value of a field that the configuration leaves out, and that an object which lacks it shows.
func (f Field) Default(value any) Field { f.defaultValue = toTreeValue(value); return f }

// Sensitive hides the value in plans.
func (f Field) Sensitive() Field { f.sensitive = true; return f }

// WriteOnly makes the field the unstored alternative to the top-level argument of that name.
func (f Field) WriteOnly(insteadOf string) Field {
	f.writeOnly, f.conflict = true, insteadOf
	return f.Local()
}

// Repeatable is for a single block that hashicorp/kubernetes lets a configuration repeat. Only the first counts.
func (f Field) Repeatable() Field { f.repeatable = true; return f }

// Check refuses values at validate time.
func (f Field) Check(check Check) Field { f.check = check; return f }

// CheckKeys refuses a map's keys at validate time.
func (f Field) CheckKeys(check Check) Field { f.checkKey = check; return f }

// Computed lets the server choose the value when the configuration has none, including after the argument is removed
// from the configuration.
func (f Field) Computed() Field { f.computed = true; return f }

// ServerDefault is Computed for a field whose choice is always that value.
func (f Field) ServerDefault(value any) Field { return f.Default(value).Computed() }

// Sticky is Computed, except that the current value is kept when the argument is removed from the configuration.
func (f Field) Sticky() Field { f.sticky = true; return f.Computed() }

// Assigned is Sticky for a value that the cluster hands out, and that generated configuration
// therefore leaves out. The exceptions are values that only a user chooses.
func (f Field) Assigned(exceptions ...any) Field {
	f.assigned, f.chosen = true, exceptions
	return f.Sticky()
}

// Ordinarily names the values that the server mostly chooses for a computed field. Generated configuration leaves them out.
func (f Field) Ordinarily(values ...any) Field { f.usual = values; return f }

// Derived tells what the server chooses for a computed field, given the planned arguments before it.
func (f Field) Derived(derive func(siblings map[string]any) any) Field { f.derive = derive; return f }

// By names the arguments that identify an item of a repeated block, such as "name" or "metadata.name".
// A second call gives another way to recognise the items that the first did not.
func (f Field) By(arguments ...string) Field {
	f.identities = append(f.identities[:len(f.identities):len(f.identities)], arguments)
	return f
}

// Follows marks a value that the server derives from other fields. The plan makes the value unknown when changed
// reports true.
func (f Field) Follows(changed func(Scope) bool) Field { f.follows = changed; return f }

// Replaces makes a change of the field, or of any field in it, replace the object.
func (f Field) Replaces() Field { f.replaces = true; return f }

// ReplacesIf is Replaces, but only when the test is true of the field's sibling arguments in the state.
func (f Field) ReplacesIf(test func(before map[string]any) bool) Field { f.replacesIf = test; return f }

// MayReplace marks a field for which the server accepts only some changes in place. A dry run tells which. A plan with
// an unknown value cannot make the dry run, so it replaces the object.
func (f Field) MayReplace() Field { f.mayReplace = true; return f }

// OnceKnown lets the value, or all that is in the block, replace the object only once it is known to differ.
// It is for the arguments whose unknown value hashicorp/kubernetes plans as an update.
func (f Field) OnceKnown() Field { f.ifUnknown = replaceOnceKnown; return f }

// OnceKnownIfZero is OnceKnown for as long as the state has false, 0 or no value.
func (f Field) OnceKnownIfZero() Field { f.ifUnknown = replaceZeroOnceKnown; return f }

// EvenIfUnknown exempts a field from the OnceKnown of a block around it.
func (f Field) EvenIfUnknown() Field { f.ifUnknown = replaceAtOnce; return f }

// DynamicOnceKnown lets a block with an unknown for_each leave the object in place.
func (f Field) DynamicOnceKnown() Field { f.ifDynamic = dynamicOnceKnown; return f }

// DynamicReplaces lets a block with an unknown for_each replace the object, in spite of [Fields.DynamicOnceKnown].
func (f Field) DynamicReplaces() Field { f.ifDynamic = dynamicReplaces; return f }

// DynamicReplacesIfSet is DynamicReplaces for as long as the state has such a block.
func (f Field) DynamicReplacesIfSet() Field { f.ifDynamic = dynamicReplacesIfSet; return f }

// Exact marks a field for which false, 0 or "" differs from an absent value. The zero value is sent if the
// configuration sets it, and the state has null if the object lacks the field.
func (f Field) Exact() Field { f.exact = true; return f }

// SendsZero sends the zero value even if it is not written, and shows it where the object has none, whatever the default.
func (f Field) SendsZero() Field { f.sendsZero = true; return f }

// Implied marks a block that the server returns even if it was not configured. The block then has the given JSON
// values, and zero values in its other fields.
func (f Field) Implied(values map[string]any) Field {
	f.implied = values
	if values == nil {
		f.implied = map[string]any{}
	}
	return f
}

// InList is for a single block that the object holds as the first item of a list.
func (f Field) InList() Field { f.inList = true; return f }

// Inline is for a single block whose fields the object holds beside the block's siblings.
func (f Field) Inline() Field { f.inline = true; return f }

// Conversion is for a block whose JSON is not shaped like its arguments. Declared is the JSON as its fields give it.
type Conversion struct {
	Send func(declared map[string]any) map[string]any
	// Show also gets the declared JSON of the block as it was before, or nil.
	Show func(live, prior map[string]any) map[string]any
}

// Converted applies the conversion to the block, or to each of its items.
func (f Field) Converted(conversion Conversion) Field { f.conversion = &conversion; return f }

// OnlyIf is for a field that the server takes only beside certain arguments. Elsewhere it is not sent and shows no drift.
func (f Field) OnlyIf(applies func(siblings map[string]any) bool) Field {
	f.applies = applies
	return f
}

func (f Field) appliesBeside(siblings map[string]any) bool {
	return f.applies == nil || f.applies(siblings)
}

// Padding reports whether the server would add that entry to a map, given the arguments beside it.
type Padding func(key string, value any, siblings map[string]any) bool

// Padded is for a map that the server adds entries to, which are no drift.
func (f Field) Padded(padding Padding) Field { f.padding = padding; return f }

// Foreign names keys of a map that a controller or kubectl sets. They are shown only if they are written.
func (f Field) Foreign(keys ...string) Field { f.foreignKeys = keys; return f }

// Injected marks a repeated block or a map that admission adds to, although it is owned atomically. BuiltIn, which may
// be nil, recognises the JSON of the items that every cluster adds.
func (f Field) Injected(builtIn func(item map[string]any) bool) Field {
	f.injected = builtIn
	if builtIn == nil {
		f.injected = func(map[string]any) bool { return false }
	}
	return f
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}
