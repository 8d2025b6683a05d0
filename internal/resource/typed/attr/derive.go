package attr

import (
	"slices"
	"strings"
)

// This file makes one declaration from another.

// ReadOnly makes the field, and each field in it, a result that is never sent.
func (f Field) ReadOnly() Field {
	f.readOnly, f.fields = true, slices.Clone(f.fields)
	for i, inner := range f.fields {
		f.fields[i] = inner.ReadOnly()
	}
	return f
}

// Results returns the fields as a data source shows them. Those for which settable holds may also be written.
func (fields Fields) Results(settable func(name string) bool) Fields {
	return slices.DeleteFunc(fields.toResults(settable), func(f Field) bool { return f.key == "" })
}

func (fields Fields) toResults(settable func(name string) bool) Fields {
	var results Fields
	for _, f := range fields {
		f.required, f.replaces, f.replacesIf = false, false, nil
		// The SDK would make a computed set of blocks empty, and not null, for an object that does not exist.
		f.computed = !f.isBlock() || f.shape != set
		f.check, f.checkKey, f.padding = nil, nil, nil
		f.fields = f.fields.toResults(settable)
		if !settable(f.name) {
			f = f.ReadOnly()
		}
		results = append(results, f)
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

// Edit returns the fields with those at the paths changed. A path is names with dots between them.
func (fields Fields) Edit(change func(Field) Field, paths ...string) Fields {
	fields = slices.Clone(fields)
	for _, path := range paths {
		name, rest, deeper := strings.Cut(path, ".")
		f := &fields[fields.indexOf(name)]
		if deeper {
			f.fields = f.fields.Edit(change, rest)
		} else {
			*f = change(*f)
		}
	}
	return fields
}

// Replacing returns the fields with Replaces set on all but those named.
func (fields Fields) Replacing(except ...string) Fields {
	fields = slices.Clone(fields)
	for i, f := range fields {
		fields[i].replaces = !slices.Contains(except, f.name)
	}
	return fields
}

// NeverReplacing returns the fields with Replaces set on none, as a data source needs them.
func (fields Fields) NeverReplacing() Fields {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].replaces = false
	}
	return fields
}

// DynamicOnceKnown returns the fields with no block, at any depth, replacing the object for an unknown for_each alone.
// A block that declares otherwise stays as it is.
func (fields Fields) DynamicOnceKnown() Fields {
	fields = slices.Clone(fields)
	for i, f := range fields {
		if f.ifDynamic == dynamicUndeclared {
			fields[i].ifDynamic = dynamicOnceKnown
		}
		fields[i].fields = f.fields.DynamicOnceKnown()
	}
	return fields
}

func (fields Fields) indexOf(name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.name == name })
}
