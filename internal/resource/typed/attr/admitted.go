package attr

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Admitted holds the arguments, map keys and list items that admission added to an object, and that an earlier provider
// may have stored. They are not drift, but only a plan can tell whether the configuration sets them too. Admitted is
// stored in the private data, as [ExplicitlySet] is.
type Admitted map[argumentKey]bool

// FindAdmitted returns what the arguments of a live object have only because of admission.
func (fields Fields) FindAdmitted(live map[string]any, authors Authors) Admitted {
	admitted := Admitted{}
	admitted.addBlock(fields, fields.Show(live, nil, Authors{}), fields.Show(live, nil, authors), "")
	return admitted
}

// addBlock adds the values of one block that are in all, the whole live object, but not in sent, the part that clients
// wrote.
func (a Admitted) addBlock(fields Fields, all, sent map[string]any, at argumentKey) {
	for _, f := range fields {
		value, here := all[f.name], at.atField(f.name)
		switch {
		case !mayDiffer(value, sent[f.name]):
		case f.isBlock():
			a.addItems(f, payload.List(value), payload.List(sent[f.name]), here)
		case f.shape == mapping:
			for key := range payload.Object(value) {
				if payload.At(sent[f.name], key) == nil {
					a[here.atField(key)] = true
				}
			}
		default:
			a[here] = true
		}
	}
}

func (a Admitted) addItems(f Field, all, sent []any, at argumentKey) {
	matches := f.matchItems(all, sent)
	for i, here := range f.itemKeys(all, at) {
		if matches[i] < 0 {
			a[here] = true
		}
		a.addBlock(f.fields, itemAt(all, i), itemAt(sent, matches[i]), here)
	}
}

// KeepAdmitted returns the configuration plus the admitted values of the state that the configuration lacks, as
// ignore_changes would. It also returns which values it added. An admitted value that the configuration sets is the
// user's from then on.
func (fields Fields) KeepAdmitted(config, state map[string]any, admitted Admitted) (map[string]any, Admitted) {
	if len(admitted) == 0 || state == nil {
		return config, nil
	}
	k := admittedKeeper{admitted: admitted, kept: Admitted{}}
	return k.keepInBlock(fields, config, state, ""), k.kept
}

type admittedKeeper struct{ admitted, kept Admitted }

// keepIfAdmitted reports whether a value that the configuration lacks was admitted, and notes that it is kept.
func (k admittedKeeper) keepIfAdmitted(at argumentKey) bool {
	if k.admitted[at] {
		k.kept[at] = true
	}
	return k.admitted[at]
}

func (k admittedKeeper) keepInBlock(fields Fields, config, prior map[string]any, at argumentKey) map[string]any {
	for _, f := range fields {
		if config[f.name] != unknown && !isEmpty(prior[f.name]) {
			config = payload.With(config, k.keepInField(f, config[f.name], prior[f.name], at.atField(f.name)), f.name)
		}
	}
	return config
}

func (k admittedKeeper) keepInField(f Field, config, prior any, at argumentKey) any {
	switch {
	case f.isBlock():
		return k.keepInItems(f, payload.List(config), payload.List(prior), at)
	case f.shape == mapping:
		for key, value := range payload.Object(prior) {
			if payload.At(config, key) == nil && k.keepIfAdmitted(at.atField(key)) {
				config = payload.With(payload.Object(config), value, key)
			}
		}
	case isEmpty(config) && config != false && k.keepIfAdmitted(at):
		return prior
	}
	return config
}

func (k admittedKeeper) keepInItems(f Field, config, priors []any, at argumentKey) []any {
	matches, places := f.matchItems(config, priors), f.itemKeys(priors, at)
	items := append([]any{}, config...)
	for i, j := range matches {
		if j >= 0 && items[i] != unknown {
			items[i] = k.keepInBlock(f.fields, payload.Object(items[i]), itemAt(priors, j), places[j])
		}
	}
	for j, prior := range priors {
		if !slices.Contains(matches, j) && k.keepIfAdmitted(places[j]) {
			items = slices.Insert(items, min(j, len(items)), prior)
		}
	}
	return items
}
