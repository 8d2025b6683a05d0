package wait

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Rule is a wait's own CEL for the objects of one kind. Values that are not known yet are zero.
type Rule struct {
	// Kind is written as Kind or Kind.group.
	Kind   string `json:"kind"`
	Until  string `json:"until"`
	FailIf string `json:"fail_if"`
}

// rule is a compiled Rule. Either expression may be nil.
type rule struct {
	selector      kinds.Selector
	until, failIf *expression
}

func (s *Spec) addRules(rules []Rule) error {
	var faults []error
	for i, written := range rules {
		at := fmt.Sprintf("rule[%d]", i)
		until, untilErr := compileIfGiven(at+".until", written.Until)
		failIf, failIfErr := compileIfGiven(at+".fail_if", written.FailIf)
		faults = append(faults, untilErr, failIfErr)
		if written.Kind == "" {
			continue
		}
		selector, err := kinds.ParseSelector(written.Kind)
		if err != nil {
			faults = append(faults, invalidArgumentError(at+".kind", "is wrong: %v.", err))
		} else if slices.ContainsFunc(s.rules, func(earlier rule) bool { return earlier.selector == selector }) {
			faults = append(faults, invalidArgumentError(at+".kind", "is %s, as that of an earlier rule is. Join their expressions with && or ||.", selector))
		}
		s.rules = append(s.rules, rule{selector, until, failIf})
	}
	return errors.Join(faults...)
}

// compileIfGiven returns nil for a blank source.
func compileIfGiven(argument, source string) (*expression, error) {
	if strings.TrimSpace(source) == "" {
		return nil, nil
	}
	return compileExpression(argument, source)
}

// forKind returns the wait for the objects of one kind. A rule's until replaces the other goals. A rule that names the
// API group takes precedence over a rule that does not.
func (s *Spec) forKind(kind kinds.Kind) *Spec {
	var chosen *rule
	for i, candidate := range s.rules {
		if (kinds.Selection{candidate.selector}).Has(kind) && (chosen == nil || candidate.selector.HasGroup()) {
			chosen = &s.rules[i]
		}
	}
	if chosen == nil {
		return s
	}
	own := *s
	own.failIf = chosen.failIf
	if chosen.until != nil {
		own.goals, own.freeForm = []goal{chosen.until}, true
	}
	return &own
}

// UnusedRules returns the kinds of the rules that apply to none of the kinds given. The wait may be nil.
func (s *Spec) UnusedRules(present []kinds.Kind) kinds.Selection {
	if s == nil {
		return nil
	}
	var all kinds.Selection
	for _, r := range s.rules {
		all = append(all, r.selector)
	}
	return all.Without(present...)
}
