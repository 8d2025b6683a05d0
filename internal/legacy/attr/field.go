package attr

import (
	"slices"
	"strings"
)

type shape int

const (
	single shape = iota
	list
	set
	mapping
)

// Field is one argument or block. It is optional unless it says otherwise, and its methods return a changed copy.
type Field struct {
	name, doc string
	// key is the field's name in the object, or "" if the object does not have it.
	key   string
	shape shape
	// Exactly one of scalar and fields is set.
	scalar *Scalar
	fields Fields

	required, computed, readOnly bool
	replaces, sensitive          bool
	writeOnly, sendsZero         bool
	implied, inList              bool
	fallback                     any
	conflict                     string
	check, checkKey              Check
	applies                      func(siblings map[string]any) bool
	padding                      func(key string, parent map[string]any) bool
}

// Fields are the members of a resource or a block.
type Fields []Field

// Value declares an argument that holds one value.
func Value(name string, scalar *Scalar, doc string) Field {
	return Field{name: name, key: camelCase(name), scalar: scalar, doc: doc}
}

// List declares an argument that holds values in order.
func List(name string, scalar *Scalar, doc string) Field { return Value(name, scalar, doc).as(list) }

// Set declares an argument that holds values in no order.
func Set(name string, scalar *Scalar, doc string) Field { return Value(name, scalar, doc).as(set) }

// Map declares an argument that holds values by key.
func Map(name string, scalar *Scalar, doc string) Field { return Value(name, scalar, doc).as(mapping) }

// Block declares a block that is written at most once, and is a JSON object.
func Block(name, doc string, fields ...Field) Field {
	return Field{name: name, key: camelCase(name), fields: fields, doc: doc}
}

// Blocks declares a repeated block, which is a JSON list.
func Blocks(name, doc string, fields ...Field) Field { return Block(name, doc, fields...).as(list) }

// BlockSet declares a repeated block whose order does not matter.
func BlockSet(name, doc string, fields ...Field) Field { return Block(name, doc, fields...).as(set) }

func (f Field) as(shape shape) Field { f.shape = shape; return f }

// Key gives the field's name in the object, where that is not its own name in camel case.
func (f Field) Key(key string) Field { f.key = key; return f }

// Local keeps the field out of the conversion: it steers the provider, or its kind converts it.
func (f Field) Local() Field { return f.Key("") }

// Required makes the field mandatory. It is then sent even if it is zero.
func (f Field) Required() Field { f.required = true; return f }

// Computed lets the server choose the value where the configuration has none.
func (f Field) Computed() Field { f.computed = true; return f }

// Default gives the value of a field that the configuration leaves out.
func (f Field) Default(value any) Field { f.fallback = value; return f }

// Sensitive hides the value in plans.
func (f Field) Sensitive() Field { f.sensitive = true; return f }

// WriteOnly makes the field the unstored alternative to the top-level argument of that name.
func (f Field) WriteOnly(insteadOf string) Field {
	f.writeOnly, f.conflict = true, insteadOf
	return f.Local()
}

// SendsZero is for a field where false, 0 or {} means something else than absence.
func (f Field) SendsZero() Field { f.sendsZero = true; return f }

// Implied is for a block that the server returns, empty, whether or not it was written.
func (f Field) Implied() Field { f.implied = true; return f }

// InList is for a single block that the object holds as the first item of a list.
func (f Field) InList() Field { f.inList = true; return f }

// Check refuses values at validate time.
func (f Field) Check(check Check) Field { f.check = check; return f }

// CheckKeys refuses a map's keys at validate time.
func (f Field) CheckKeys(check Check) Field { f.checkKey = check; return f }

// OnlyIf is for a field that the server takes only beside certain arguments. Elsewhere it is not sent and shows no drift.
func (f Field) OnlyIf(applies func(siblings map[string]any) bool) Field {
	f.applies = applies
	return f
}

// Padded is for a map that the server adds keys to, which are no drift. Parent is the JSON object that holds the map.
func (f Field) Padded(padding func(key string, parent map[string]any) bool) Field {
	f.padding = padding
	return f
}

// Replaces makes a change of the field, or of any field in it, replace the object.
func (f Field) Replaces() Field {
	return f.throughout(func(f *Field) { f.replaces = true })
}

// ReadOnly makes the field, and each field in it, a result that is never sent.
func (f Field) ReadOnly() Field {
	return f.throughout(func(f *Field) { f.readOnly = true })
}

func (f Field) throughout(change func(*Field)) Field {
	change(&f)
	f.fields = slices.Clone(f.fields)
	for i, inner := range f.fields {
		f.fields[i] = inner.throughout(change)
	}
	return f
}

// Results returns the fields as a data source shows them. Those named settable, at any depth, may also be written.
func (fields Fields) Results(settable ...string) Fields {
	var results Fields
	for _, f := range fields {
		if f.key == "" {
			continue
		}
		result := Field{name: f.name, doc: f.doc, key: f.key, shape: f.shape, scalar: f.scalar, sensitive: f.sensitive, inList: f.inList, computed: true}
		if result.fields = f.fields.Results(settable...); !slices.Contains(settable, f.name) {
			result = result.ReadOnly()
		}
		results = append(results, result)
	}
	return results
}

// With returns the fields and the others, which take the place of any of the same name.
func (fields Fields) With(others ...Field) Fields {
	for _, other := range others {
		fields = append(fields.Without(other.name), other)
	}
	return fields
}

// Without returns the fields other than those named.
func (fields Fields) Without(names ...string) Fields {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return slices.Contains(names, f.name) })
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}
