package attr

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Show returns the arguments that describe a live object. Prior is what the state or the plan has, or nil.
// What admission added is left out unless prior has it, so that it is no drift.
func (fields Fields) Show(live, prior map[string]any, authors Authors) map[string]any {
	shown := make(map[string]any, len(fields))
	for _, f := range fields {
		was := prior[f.name]
		if was == unknown {
			was = nil
		}
		switch {
		case f.writeOnly:
		case f.key == "" && was != nil:
			shown[f.name] = was
		case f.key == "":
		case f.inline:
			shown[f.name] = []any{f.fields.Show(live, itemAt(was, 0), authors)}
		case !f.appliesBeside(shown) && was != nil:
			shown[f.name] = was
		case f.exact && live[f.key] == nil && prior[f.name] == nil:
			// A computed argument is null only after an import, for generated configuration. Elsewhere modules expect a blank.
			shown[f.name] = nil
		case f.shape == mapping:
			shown[f.name] = f.showMap(payload.Object(live[f.key]), prior, shown, authors.atField(f.key))
		default:
			shown[f.name] = f.showField(live[f.key], was, prior != nil, authors.atField(f.key))
		}
	}
	return shown
}

// isLeftToServer reports whether the field shows whatever the object has.
func (f Field) isLeftToServer(prior any) bool {
	isUnset := f.computed && isBlank(prior)
	return f.readOnly || isUnset
}

// showField returns a field other than a map. HadParent says that the state has the block around it.
func (f Field) showField(live, prior any, hadParent bool, authors Authors) any {
	if f.isLeftToServer(prior) {
		authors = Authors{}
	}
	if authors.hasNoOwner() && isEmpty(prior) && !f.required {
		live = nil
	}
	switch {
	case !f.isBlock() && f.shape == single:
		return f.showScalar(live, prior, hadParent)
	case !f.isBlock():
		shown := make([]any, len(payload.List(live)))
		for i, item := range payload.List(live) {
			shown[i] = f.scalar.fromObject(item)
		}
		return shown
	case f.shape != single:
		return f.showItems(payload.List(live), payload.List(prior), hadParent, authors)
	case f.inList:
		return f.showBlock(itemAt(live, 0), prior, Authors{})
	case f.implied != nil && hadParent && authors.isOnlyOurs():
		// Keep the authors for the block's fields. managedFields record an empty object like an atomic one, and we may
		// have sent this block empty.
		return f.showBlock(payload.Object(live), prior, authors)
	}
	return f.showBlock(payload.Object(live), prior, authors.forChildren())
}

func (f Field) showScalar(live, prior any, hadParent bool) any {
	if live == nil && f.exact && !f.computed {
		return nil
	}
	// A blank text is not sent, so its absence is what was asked for.
	keptBlank := hadParent && prior == ""
	if live == nil && f.defaultValue != nil && !keptBlank && !f.sendsZero {
		return f.defaultValue
	}
	return f.scalar.fromObject(live)
}

func (f Field) showBlock(live map[string]any, priors any, authors Authors) []any {
	isListed := len(payload.List(priors)) > 0
	// The server drops some empty objects, such as a template's metadata.
	mayBeDropped := isListed && (f.required || f.implied != nil)
	if live == nil && !mayBeDropped {
		return []any{}
	}
	shown := f.showItem(live, itemAt(priors, 0), authors)
	if isListed || f.required {
		return []any{shown}
	}
	isImplied := f.implied != nil && payload.Equal(shown, f.fields.Show(f.implied, nil, Authors{}))
	isOthers := !f.isLeftToServer(nil) && f.holdsOnlyUndeclared(live, shown)
	if isImplied || isOthers {
		return []any{}
	}
	return []any{shown}
}

// holdsOnlyUndeclared reports whether a block exists for the sake of fields that have no argument.
func (f Field) holdsOnlyUndeclared(live, shown map[string]any) bool {
	if len(live) == 0 || f.conversion != nil {
		return false
	}
	return !slices.ContainsFunc(f.fields, func(inner Field) bool {
		isHidden := inner.isBlock() && len(payload.List(shown[inner.name])) == 0
		return live[inner.key] != nil && !isHidden
	})
}

func (f Field) showItem(live, prior map[string]any, authors Authors) map[string]any {
	if f.conversion == nil {
		return f.fields.Show(live, prior, authors)
	}
	var declared map[string]any
	if prior != nil {
		declared = f.fields.Object(prior, nil)
	}
	return f.fields.Show(f.conversion.Show(live, declared), prior, Authors{})
}

// showItems returns the items of a repeated block, without those that admission added and the state lacks.
func (f Field) showItems(items, priors []any, hadParent bool, authors Authors) []any {
	shown := make([]any, 0, len(items))
	for i, at := range f.matchLive(items, priors) {
		item, of := payload.Object(items[i]), authors.forChildren().atItem(items[i])
		looksInjected := f.injected != nil && f.injected(item)
		isAdmissions := of.hasNoOwner() || looksInjected || f.mayHaveInjected(hadParent, authors)
		if at < 0 && isAdmissions {
			continue
		}
		shown = append(shown, f.showItem(item, itemAt(priors, at), of.forChildren()))
	}
	return shown
}

// mayHaveInjected reports whether items that we did not send must have come from admission. That is so if only our
// field manager owns the value, and owns it atomically.
func (f Field) mayHaveInjected(hadParent bool, authors Authors) bool {
	return f.injected != nil && hadParent && authors.isOnlyOurs() && !authors.anyone.HasParts()
}

// matchLive is matchItems for the items of an object.
func (f Field) matchLive(items, priors []any) []int {
	identifying := slices.DeleteFunc(slices.Clone(f.fields), func(inner Field) bool { return !f.isIdentifiedBy(inner.name) })
	named := make([]any, len(items))
	for i, item := range items {
		named[i] = identifying.Show(payload.Object(item), nil, Authors{})
	}
	return f.matchItems(named, priors)
}

func (f Field) isIdentifiedBy(name string) bool {
	return slices.ContainsFunc(slices.Concat(f.identities...), func(path string) bool { return path == name || path == name+".name" })
}

// showMap returns a live map without the entries that the server, admission or a controller added, unless the state
// already has them.
func (f Field) showMap(live, prior, siblings map[string]any, authors Authors) map[string]any {
	shown, known := make(map[string]any, len(live)), payload.Object(prior[f.name])
	for key, value := range live {
		shown[key] = f.scalar.fromObject(value)
	}
	maps.DeleteFunc(shown, func(key string, value any) bool {
		switch {
		case known[key] != nil:
			return false
		case slices.Contains(f.foreignKeys, key):
			return true
		case f.isLeftToServer(known):
			return false
		}
		// An import shows the padding, which its configuration may well have.
		isPadding := f.padding != nil && prior != nil && f.padding(key, value, siblings)
		return isPadding || f.mayHaveInjected(prior != nil, authors) || authors.forChildren().atField(key).hasNoOwner()
	})
	return shown
}
