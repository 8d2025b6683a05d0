package kubectl

import (
	"path"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// showDrift returns the attribute `drift`: each drifted field by its dotted path, with as much of its live value as show_drift_values asks for.
// Drifted is the manifest with the live values written in, and with a placeholder for each hidden one.
func (a Arguments) showDrift(spec object.Spec, all []object.Drift, drifted map[string]any) string {
	live, _ := morph.Body(drifted, nil)
	mask := spec.Visibility().Mask(live)
	fields := map[string]any{}
	for _, drift := range all {
		// No apply brings back a field that the kind no longer has.
		if drift.How == object.Undeclared {
			continue
		}
		value := mask.Replace(drift.Path.Get(live), drift.Path, func(morph.Path, any) any { return morph.Placeholder })
		fields[dottedOf(drift.Path)] = a.showValue(drift, value)
	}
	if len(fields) == 0 {
		return ""
	}
	return write(fields)
}

func (a Arguments) showValue(drift object.Drift, value any) any {
	isHidden := len(morph.Placeholders(value)) > 0 || a.masks(drift.Path, value)
	switch {
	case drift.How != "":
		return "(" + string(drift.How) + ")"
	case isHidden, a.ShowDriftValues == "none":
		return morph.Placeholder
	case a.ShowDriftValues == "hash":
		return "(sha256:" + Digest(write(value))[:8] + ")"
	}
	return value
}

// masks reports whether a glob of mask_paths covers a drifted value, or any part of it.
func (a Arguments) masks(at morph.Path, value any) bool {
	leaves := map[string]string{}
	flatten(leaves, dottedOf(at)+".", value)
	for leaf := range leaves {
		covers := func(glob string) bool { return globCovers(strings.Split(glob, "."), strings.Split(leaf, ".")) }
		if slices.ContainsFunc(a.MaskPaths, covers) {
			return true
		}
	}
	return false
}

// globCovers reports whether a glob matches a path or one above it. A step ** stands for any number of steps.
func globCovers(glob, steps []string) bool {
	switch {
	case len(glob) == 0:
		return true
	case glob[0] == "**":
		return globCovers(glob[1:], steps) || len(steps) > 0 && globCovers(glob, steps[1:])
	case len(steps) == 0:
		return false
	}
	// A malformed glob masks, since that prints nothing.
	isMatch, err := path.Match(glob[0], steps[0])
	return (isMatch || err != nil) && globCovers(glob[1:], steps[1:])
}
