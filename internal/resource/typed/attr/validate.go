package attr

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Surplus returns the blocks of a configuration that are repeated although only the first counts.
func (fields Fields) Surplus(arguments map[string]any, at morph.Path) []morph.Path {
	var paths []morph.Path
	for _, f := range fields {
		items := payload.List(arguments[f.name])
		if f.repeatable && len(items) > 1 {
			paths = append(paths, at.Field(f.name))
		}
		for i := 0; f.isBlock() && f.shape != set && i < len(items); i++ {
			paths = append(paths, f.fields.Surplus(itemAt(items, i), at.Field(f.name).Item(i))...)
		}
	}
	return paths
}

// Validate checks each known value of a configuration. The SDK's own checks skip a whole block for one unknown in it.
func (fields Fields) Validate(arguments map[string]any) error {
	return fields.validateBlock(arguments, nil)
}

func (fields Fields) validateBlock(arguments map[string]any, at morph.Path) error {
	var faults []error
	for _, f := range fields {
		faults = append(faults, f.validateValue(arguments[f.name], at.Field(f.name)))
	}
	return errors.Join(faults...)
}

func (f Field) validateValue(value any, at morph.Path) error {
	var faults []error
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			faults = append(faults, f.validateItem(item, at, i))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if complaint := f.checkKey.complaintAbout(key); complaint != "" {
				faults = append(faults, invalidValueError(at, "has the key %q, which %s.", key, complaint))
			}
			faults = append(faults, f.validateValue(value[key], at.Field(key)))
		}
	case string:
		// An empty optional value is not sent, and modules pass one for "unset".
		if value != "" || f.required || f.shape != single {
			return f.validateText(value, at)
		}
	case json.Number:
		return f.validateText(value.String(), at)
	}
	return errors.Join(faults...)
}

func (f Field) validateItem(item any, at morph.Path, i int) error {
	if f.shape != set {
		at = at.Item(i)
	}
	if f.isBlock() {
		return f.fields.validateBlock(payload.Object(item), at)
	}
	return f.validateValue(item, at)
}

func (f Field) validateText(text string, at morph.Path) error {
	// In generated configuration the placeholder stands for a live value, which the server has accepted.
	if text == morph.Placeholder {
		return nil
	}
	for _, check := range []Check{f.scalar.check, f.check} {
		switch complaint := check.complaintAbout(text); {
		case complaint == "":
		case f.sensitive || f.writeOnly:
			return invalidValueError(at, "%s.", complaint)
		default:
			return invalidValueError(at, "is %.80q, which %s.", text, complaint)
		}
	}
	return nil
}

func invalidValueError(at morph.Path, format string, args ...any) error {
	return problem.New("Invalid value", "%s %s", at, fmt.Sprintf(format, args...)).At(at.String())
}
