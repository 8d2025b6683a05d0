package attr

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Plan is what an apply is to make of a resource.
type Plan struct {
	Arguments     map[string]any
	ExplicitlySet ExplicitlySet
}

// Scope is one block in a plan. After has only the fields that are planned so far.
type Scope struct {
	Before, After map[string]any
	// Outer is the block around it, or nil at the top.
	Outer *Scope
}

// Changed reports whether any of the named arguments changes, or may change.
func (s Scope) Changed(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return mayDiffer(s.Before[name], s.After[name]) })
}

// In returns the scope of a single block in this one.
func (s Scope) In(block string) Scope {
	return Scope{In(s.Before, block), In(s.After, block), &s}
}

// Plan computes the arguments after an apply of config. State is nil for a new resource. Was is what the last applied
// configuration set explicitly. An argument that means the same as before keeps the state's spelling, so that a plan
// without a change equals the state.
func (fields Fields) Plan(config, state map[string]any, was ExplicitlySet) Plan {
	p := planner{was: was, plan: &Plan{ExplicitlySet: ExplicitlySet{}}}
	p.plan.Arguments = p.planBlock(fields, config, state, argumentKeys{}, nil)
	return *p.plan
}

type planner struct {
	was  ExplicitlySet
	plan *Plan
}

// argumentKeys are an argument's names in the state and in the plan.
type argumentKeys struct{ old, new argumentKey }

func (p argumentKeys) atField(name string) argumentKeys {
	return argumentKeys{p.old.atField(name), p.new.atField(name)}
}

// planBlock plans one block. Prior is nil if it is new.
func (p planner) planBlock(fields Fields, config, prior map[string]any, at argumentKeys, outer *Scope) map[string]any {
	// Keep the block as it is if Terraform passed the state as the configuration, which it does under ignore_changes.
	// The zero values in such a block must not be recorded as explicitly set.
	if prior != nil && payload.Equal(config, prior) && fields.anyUnwrittenIn(prior) {
		p.plan.ExplicitlySet.copyFrom(p.was, at.old, at.new)
		return prior
	}
	scope := Scope{prior, make(map[string]any, len(fields)), outer}
	for _, f := range fields {
		scope.After[f.name] = p.planField(f, config[f.name], scope, at.atField(f.name))
	}
	return scope.After
}

// anyUnwrittenIn reports whether a block has a value that a person would hardly write: a blank text, or a result.
func (fields Fields) anyUnwrittenIn(arguments map[string]any) bool {
	return slices.ContainsFunc(fields, func(f Field) bool {
		value := arguments[f.name]
		if f.isBlock() {
			return slices.ContainsFunc(payload.List(value), func(item any) bool { return f.fields.anyUnwrittenIn(payload.Object(item)) })
		}
		isEmptyResult := f.computed && value != nil && isEmpty(value)
		return value == "" || f.readOnly || isEmptyResult
	})
}

// planField returns the planned value of one argument or block, and records whether the configuration sets it
// explicitly.
func (p planner) planField(f Field, config any, scope Scope, at argumentKeys) any {
	prior := scope.Before[f.name]
	if entries, isMap := config.(map[string]any); isMap {
		config = withoutNulls(entries)
	}
	switch {
	case f.writeOnly:
		return nil
	case f.readOnly:
		return f.fromServer(scope)
	case config == unknown:
		return unknown
	case f.shape == mapping && !payload.Known(config):
		// Make the whole map unknown. An unknown entry may turn out to be null and be left out, and Terraform does not
		// let a known map lose a key.
		return unknown
	case f.computed && f.isUnset(config):
		return p.planUnsetComputed(f, config, scope, at)
	}
	if f.computed {
		p.plan.ExplicitlySet[at.new] = true
	}
	switch {
	case f.isBlock():
		return p.planBlocks(f, payload.List(config), scope, at)
	case f.shape == mapping:
		return p.planMap(f, config, scope, at)
	case f.shape == single:
		return p.planScalar(f, config, scope, at)
	case isEmpty(config) && isEmpty(prior) && scope.Before != nil:
		return prior
	}
	return config
}

// withoutNulls returns a map's entries without those that are not set. A map that has no others is as good as an empty one.
func withoutNulls(entries map[string]any) map[string]any {
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(_ string, value any) bool { return value == nil })
	return entries
}

// isUnset reports whether a configured value counts as not set. That includes the empty values that modules pass for an
// optional argument.
func (f Field) isUnset(config any) bool {
	if config == nil {
		return true
	}
	overridesDefault := f.scalar == Int && !isZero(f.defaultValue)
	zeroIsValue := f.scalar == Bool || overridesDefault
	return isEmpty(config) && !zeroIsValue
}

// fromServer plans a value that the server chooses. It is unknown in a new block and when the server derives it again.
// Otherwise it keeps the state's value.
func (f Field) fromServer(scope Scope) any {
	if scope.Before == nil {
		return unknown
	}
	if f.follows != nil && f.follows(scope) {
		return unknown
	}
	return scope.Before[f.name]
}

// planUnsetComputed plans a computed field that is not set.
func (p planner) planUnsetComputed(f Field, config any, scope Scope, at argumentKeys) any {
	blankCounts := f.exact || f.shape == mapping
	isBlankOnPurpose := config != nil && !f.isBlock() && blankCounts
	dropped := scope.Before != nil && p.was[at.old] && !f.isServersChoice(scope)
	startsExact := scope.Before == nil && f.exact
	switch {
	case isBlankOnPurpose && dropped, isBlankOnPurpose && startsExact:
		p.plan.ExplicitlySet[at.new] = false
		return config
	case !f.appliesBeside(scope.After) && scope.Before != nil && !isEmpty(scope.Before[f.name]):
		return f.emptyValue()
	case dropped && !f.sticky && f.defaultValue != nil:
		return f.defaultValue
	case dropped && !f.sticky:
		return unknown
	case isBlankOnPurpose && p.was.asZero(at.old):
		p.plan.ExplicitlySet[at.new] = false
	}
	return f.fromServer(scope)
}

// isServersChoice reports whether the server would choose the state's value again, so that dropping it changes and replaces nothing.
func (f Field) isServersChoice(scope Scope) bool {
	prior := scope.Before[f.name]
	switch {
	case f.isBlock():
		return isBlank(prior)
	case f.derive != nil:
		return payload.Equal(prior, f.derive(scope.After))
	case f.padding != nil:
		for key, value := range payload.Object(prior) {
			if !f.padding(key, value, scope.After) {
				return false
			}
		}
		return true
	}
	return payload.Contains(f.usual, prior)
}

// emptyValue is the value of a field that has none. The CLI takes no null for a block.
func (f Field) emptyValue() any {
	if f.isBlock() {
		return []any{}
	}
	return nil
}

// planScalar plans a single value. It keeps the state's spelling of a value that means the same.
func (p planner) planScalar(f Field, config any, scope Scope, at argumentKeys) any {
	prior, wanted := scope.Before[f.name], config
	if config == nil {
		wanted = f.defaultValue
	}
	// A null in the state equals false or 0 only if that is the default. An import leaves null the arguments that the
	// object does not show, and their default may be true.
	nullMeansDefault := scope.Before != nil && isZero(f.defaultValue)
	isTold := prior != nil || nullMeansDefault
	isUnchanged := isTold && f.scalar.isSameValue(prior, wanted)
	if isUnchanged && isZero(wanted) && !f.computed {
		return p.planZeroValue(f, config, prior, at)
	}
	if config != nil && isZero(config) && f.keepsZero() && !f.computed {
		p.plan.ExplicitlySet[at.new] = false
	}
	// An empty string is not sent, so the default in the state is the server's answer to the same configuration.
	wasDefaulted := config == "" && prior != nil && prior == f.defaultValue
	if isUnchanged || wasDefaulted {
		return prior
	}
	return wanted
}

// keepsZero reports whether a configured zero value is sent. Modules pass 0 and "" to mean "not set", but a false is
// deliberate.
func (f Field) keepsZero() bool {
	isSentFlag := f.scalar == Bool && f.key != "" && isZero(f.defaultValue)
	return f.exact || isSentFlag
}

// planZeroValue plans an argument that is zero in both the state and the plan, although it may have been added to or
// removed from the configuration. That is a change only for an Exact field. A zero that the configuration never had is
// kept, because an earlier provider sent it.
func (p planner) planZeroValue(f Field, config, prior any, at argumentKeys) any {
	wasWritten := p.was.asZero(at.old)
	switch {
	case f.exact && config != nil:
		p.plan.ExplicitlySet[at.new] = false
		return config
	case f.exact && wasWritten:
		return nil
	case wasWritten:
		p.plan.ExplicitlySet[at.new] = false
	}
	return prior
}

// planMap plans a map. It keeps the state's spelling of each entry that means the same.
func (p planner) planMap(f Field, config any, scope Scope, at argumentKeys) any {
	priors, planned := payload.Object(scope.Before[f.name]), map[string]any{}
	for key, value := range payload.Object(config) {
		planned[key] = value
		if priors[key] != nil && f.scalar.isSameValue(priors[key], value) {
			planned[key] = priors[key]
		}
		if f.padding != nil || slices.Contains(f.foreignKeys, key) {
			p.plan.ExplicitlySet[at.new.atField(key)] = true
		}
	}
	// Keep the entries that the server or a controller added, and that an import or an earlier provider stored in the
	// state.
	for key, value := range priors {
		if planned[key] != nil || p.was[at.old.atField(key)] {
			continue
		}
		if f.padding != nil && !payload.Known(scope.After) {
			return unknown
		}
		isPadding := f.padding != nil && f.padding(key, value, scope.After)
		if isPadding || slices.Contains(f.foreignKeys, key) {
			planned[key] = value
		}
	}
	switch {
	case len(planned) > 0:
		return planned
	case len(priors) == 0 && scope.Before != nil:
		return scope.Before[f.name]
	case config == nil:
		return nil
	}
	return planned
}

// planBlocks plans each item of a block against the matching item of the state.
func (p planner) planBlocks(f Field, items []any, scope Scope, at argumentKeys) any {
	priors := payload.List(scope.Before[f.name])
	if len(items) == 0 && len(priors) == 0 && scope.Before != nil {
		return scope.Before[f.name]
	}
	if f.shape == single {
		items = items[:min(len(items), 1)]
	}
	matches := f.matchItems(items, priors)
	if f.shape == set {
		matches = f.matchUnchanged(items, priors)
	}
	planned := make([]any, len(items))
	olds := f.itemKeys(priors, at.old)
	news := f.itemKeys(items, at.new)
	placesOf := func(item, prior int) argumentKeys {
		if prior < 0 {
			return argumentKeys{new: news[item]}
		}
		return argumentKeys{olds[prior], news[item]}
	}
	for i, item := range items {
		planned[i] = item
		if item == unknown {
			continue
		}
		planned[i] = p.planBlock(f.fields, payload.Object(item), itemAt(priors, matches[i]), placesOf(i, matches[i]), &scope)
		for _, j := range f.otherMatches(items, priors, i) {
			other := planner{was: p.was, plan: &Plan{ExplicitlySet: ExplicitlySet{}}}
			planned[i] = Either(planned[i], other.planBlock(f.fields, payload.Object(item), itemAt(priors, j), placesOf(i, j), &scope))
		}
	}
	if f.shape == set && len(items) == len(priors) && !slices.Contains(matches, -1) {
		return priors
	}
	return planned
}

// matchUnchanged is matchItems for a set, whose items are nothing but their values.
func (f Field) matchUnchanged(items, priors []any) []int {
	pairs := pairing.New(len(items), len(priors))
	pairs.Pair(func(i, j int) bool {
		return payload.Equal(f.fields.Plan(payload.Object(items[i]), payload.Object(priors[j]), nil).Arguments, priors[j])
	})
	return pairs.To
}
