package wait

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Block is the wait block as configured. Values that are not known yet are zero.
type Block struct {
	Rollout    bool              `json:"rollout"`
	Ready      bool              `json:"ready"`
	Fields     map[string]string `json:"fields"`
	Conditions []Condition       `json:"condition"`
	Until      string            `json:"until"`
	FailIf     string            `json:"fail_if"`
	Grace      string            `json:"grace"`
	Rules      []Rule            `json:"rule"`
	// Steady asks that no container is crashing. It is no argument of the block.
	Steady bool `json:"-"`
	// Matches are further fields, which the caller has parsed.
	Matches []Match `json:"-"`
}

// Match asks for a field whose text matches a pattern.
type Match struct {
	Path    morph.Path
	Pattern *regexp.Regexp
}

// Condition asks for an entry of status.conditions. An empty Status means "True".
type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// Spec is a compiled Block: the goals of a wait, and what makes the wait fail. It is safe for concurrent use.
type Spec struct {
	goals  []goal
	failIf *expression
	rules  []rule
	// kinds are the kinds to wait for. Nil means every kind.
	kinds []kinds.Kind
	// grace is the block's grace. If it is nil, each fault has its default grace.
	grace *time.Duration
	// freeForm says that a goal may be about any field. Such a goal may still be reached while the object is about to
	// fail.
	freeForm bool
	// incomplete is an error in the block that is reported only when the wait starts, because during validation its
	// cause may be an unknown value.
	incomplete error
}

// Compile checks a block, and reports each error as a problem at the error's attribute.
func Compile(block Block) (*Spec, error) {
	spec := &Spec{freeForm: len(block.Fields) > 0 || block.Until != ""}
	if block.Ready || block.Rollout {
		spec.goals = append(spec.goals, readyGoal{rollout: !block.Ready})
	}
	if block.Steady {
		spec.goals = append(spec.goals, steadyGoal{})
	}
	for _, match := range block.Matches {
		spec.goals = append(spec.goals, fieldGoal{match.Path, match.Pattern})
		spec.freeForm = true
	}
	spec.addConditions(block.Conditions)
	err := errors.Join(spec.addFields(block.Fields), spec.addUntil(block.Until), spec.setFailIf(block.FailIf), spec.setGrace(block.Grace), spec.addRules(block.Rules))
	if err != nil {
		return nil, err
	}
	return spec, nil
}

// CheckFields checks the paths and patterns of another argument that has the same form as a wait block's fields.
func CheckFields(argument string, fields map[string]string) error {
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		if _, err := compileField(path, fields[path]); err != nil {
			return problem.New("Invalid wait block", "%s.fields %v.", argument, err).At(argument)
		}
	}
	return nil
}

// Established returns the wait after which a CRD or a Namespace can be used.
func Established() *Spec { return &Spec{goals: []goal{readyGoal{}}} }

// WithGraceOf returns the wait with the grace of another, which may be nil.
func (s Spec) WithGraceOf(other *Spec) *Spec {
	if other != nil {
		s.grace = other.grace
	}
	return &s
}

func (s *Spec) asksForReadiness() bool {
	return slices.ContainsFunc(s.goals, func(g goal) bool {
		_, isReadiness := g.(readyGoal)
		return isReadiness || g == helmGoal{}
	})
}

func (s *Spec) addConditions(conditions []Condition) {
	for i, asked := range conditions {
		if asked.Type == "" {
			s.incomplete = invalidArgumentError(fmt.Sprintf("condition[%d]", i), `has no type. Name the condition to wait for, such as "Ready".`)
		}
		s.goals = append(s.goals, conditionGoal{asked.Type, cmp.Or(asked.Status, "True")})
	}
}

func (s *Spec) addFields(fields map[string]string) error {
	var faults []error
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		field, err := compileField(path, fields[path])
		if err != nil {
			err = invalidArgumentError("fields", "%v.", err)
		}
		s.goals, faults = append(s.goals, field), append(faults, err)
	}
	return errors.Join(faults...)
}

func (s *Spec) addUntil(source string) error {
	if strings.TrimSpace(source) == "" {
		return nil
	}
	until, err := compileExpression("until", source)
	s.goals = append(s.goals, until)
	return err
}

func (s *Spec) setFailIf(source string) (err error) {
	s.failIf, err = compileIfGiven("fail_if", source)
	return err
}

func (s *Spec) setGrace(text string) error {
	if text == "" {
		return nil
	}
	grace, err := time.ParseDuration(text)
	if err != nil || grace < 0 {
		return invalidArgumentError("grace", `is %q, which is no length of time. Write it like "90s" or "5m".`, text)
	}
	s.grace = &grace
	return nil
}

// asksFor reports whether a goal waits for one of the states. A state that the user waits for is not a fault.
func (s *Spec) asksFor(states ...string) bool {
	return slices.ContainsFunc(s.goals, func(g goal) bool {
		return slices.ContainsFunc(states, func(state string) bool { return state != "" && g.asksForState(state) })
	})
}

func invalidArgumentError(argument, format string, args ...any) *problem.Problem {
	return problem.New("Invalid wait block", "wait.%s %s", argument, fmt.Sprintf(format, args...)).At("wait[0]." + argument)
}
