package attr

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Admitted holds the arguments, map keys and items that admission added to an object, and that an earlier provider may have stored.
// They are no drift, but only a plan can tell whether the configuration has them too. It is stored, as [ExplicitlySet] is.
type Admitted map[place]bool

// FindAdmitted returns what the arguments of a live object have only because of admission.
func (fields Fields) FindAdmitted(live map[string]any, authors Authors) Admitted {
	admitted := Admitted{}
	admitted.addBlock(fields, fields.Show(live, nil, Authors{}), fields.Show(live, nil, authors), "")
	return admitted
}

// addBlock adds what a block has in all, and does not have among the values that a client sent.
func (a Admitted) addBlock(fields Fields, all, sent map[string]any, at place) {
	for _, f := range fields {
		value, here := all[f.name], at.field(f.name)
		switch {
		case !differ(value, sent[f.name]):
		case f.isBlock():
			a.addItems(f, payload.List(value), payload.List(sent[f.name]), here)
		case f.shape == mapping:
			for key := range payload.Object(value) {
				if payload.At(sent[f.name], key) == nil {
					a[here.field(key)] = true
				}
			}
		default:
			a[here] = true
		}
	}
}

func (a Admitted) addItems(f Field, all, sent []any, at place) {
	matches := f.match(all, sent)
	for i, here := range f.places(all, at) {
		if matches[i] < 0 {
			a[here] = true
		}
		a.addBlock(f.fields, itemAt(all, i), itemAt(sent, matches[i]), here)
	}
}

// KeepAdmitted returns the configuration with those admitted values of the state that it lacks, as ignore_changes would give it.
// It also returns which values those are. One that the configuration has is the user's from then on.
func (fields Fields) KeepAdmitted(config, state map[string]any, admitted Admitted) (map[string]any, Admitted) {
	if len(admitted) == 0 || state == nil {
		return config, nil
	}
	k := admittedKeeper{admitted: admitted, kept: Admitted{}}
	return k.block(fields, config, state, ""), k.kept
}

type admittedKeeper struct{ admitted, kept Admitted }

// keep reports whether a value that the configuration lacks was admitted, and notes that it is kept.
func (k admittedKeeper) keep(at place) bool {
	if k.admitted[at] {
		k.kept[at] = true
	}
	return k.admitted[at]
}

func (k admittedKeeper) block(fields Fields, config, prior map[string]any, at place) map[string]any {
	for _, f := range fields {
		if config[f.name] != unknown && !isEmpty(prior[f.name]) {
			config = payload.With(config, k.field(f, config[f.name], prior[f.name], at.field(f.name)), f.name)
		}
	}
	return config
}

func (k admittedKeeper) field(f Field, config, prior any, at place) any {
	switch {
	case f.isBlock():
		return k.items(f, payload.List(config), payload.List(prior), at)
	case f.shape == mapping:
		for key, value := range payload.Object(prior) {
			if payload.At(config, key) == nil && k.keep(at.field(key)) {
				config = payload.With(payload.Object(config), value, key)
			}
		}
	case isEmpty(config) && config != false && k.keep(at):
		return prior
	}
	return config
}

func (k admittedKeeper) items(f Field, config, priors []any, at place) []any {
	matches, places := f.match(config, priors), f.places(priors, at)
	items := append([]any{}, config...)
	for i, j := range matches {
		if j >= 0 && items[i] != unknown {
			items[i] = k.block(f.fields, payload.Object(items[i]), itemAt(priors, j), places[j])
		}
	}
	for j, prior := range priors {
		if !slices.Contains(matches, j) && k.keep(places[j]) {
			items = slices.Insert(items, min(j, len(items)), prior)
		}
	}
	return items
}
