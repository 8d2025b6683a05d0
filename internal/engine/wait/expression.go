package wait

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/interpreter"
)

// costLimit is the API server's own limit for one validation rule.
const costLimit = 1_000_000

// environment is built on first use, since most runs of the provider have no expression.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.CrossTypeNumericComparisons(true), cel.OptionalTypes())
})

// expression is the CEL of until or fail_if.
type expression struct {
	argument, source string
	program          cel.Program
	expressionReferences
}

func compileExpression(argument, source string) (*expression, error) {
	e := &expression{argument: argument, source: strings.TrimSpace(source)}
	if err := e.compileProgram(); err != nil {
		return nil, invalidArgumentError(argument, "is not a valid CEL expression: %v.", err)
	}
	return e, nil
}

func (e *expression) compileProgram() error {
	env, err := environment()
	if err != nil {
		return err
	}
	parsed, issues := env.Parse(e.source)
	if issues.Err() != nil {
		return firstIssue(issues)
	}
	e.expressionReferences = findReferences(parsed.NativeRep().Expr())
	env, err = env.Extend(e.declareVariables()...)
	if err != nil {
		return err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return firstIssue(issues)
	}
	if result := checked.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return fmt.Errorf("its result is of type %s, not true or false", result)
	}
	e.program, err = env.Program(checked, cel.CostLimit(costLimit))
	return err
}

// declareVariables declares each top-level name that the expression uses as a CEL variable, because an object may have
// any top-level key.
func (e *expression) declareVariables() []cel.EnvOption {
	var declarations []cel.EnvOption
	for _, path := range e.paths {
		name, _ := path[0].Key()
		declarations = append(declarations, cel.Variable(name, cel.DynType))
	}
	return declarations
}

func firstIssue(issues *cel.Issues) error {
	first := issues.Errors()[0]
	message := strings.TrimSuffix(first.Message, " (in container '')")
	if first.Location.Line() < 1 {
		return errors.New(message)
	}
	return fmt.Errorf("%s (line %d, column %d)", message, first.Location.Line(), first.Location.Column()+1)
}

func (e *expression) checkProgress(s snapshot) (progress, error) {
	result, _, err := e.program.Eval(s.withoutStaleStatus().withNativeNumbers())
	if err != nil && isMissingFieldError(err) {
		return progress{seen: e.describeValues(s)}, nil
	}
	if err != nil {
		return progress{}, e.explainEvalError(s, err)
	}
	holds, ok := result.Value().(bool)
	if !ok {
		return progress{}, e.invalidExpressionError(s, fmt.Sprintf("its result is of type %s, not true or false", result.Type().TypeName()))
	}
	return progress{holds, e.describeValues(s)}, nil
}

// isMissingFieldError reports whether evaluation stopped at a field or index that does not exist yet. It matches the
// message, because cel-go has no error type for that.
func isMissingFieldError(err error) bool {
	prefixes := []string{"no such attribute", "no such key", "index out of bounds", "optional.none() dereference"}
	text := err.Error()
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) }) ||
		strings.HasPrefix(text, "index '") && strings.Contains(text, "out of range")
}

func (e *expression) explainEvalError(s snapshot, err error) error {
	switch _, stopped := errors.AsType[interpreter.EvalCancelledError](err); {
	case stopped:
		return e.invalidExpressionError(s, "it exceeds the cost limit, so use fewer nested loops")
	case strings.HasPrefix(err.Error(), "no such overload"):
		return e.invalidExpressionError(s, "an operator or function was given a value of the wrong type")
	case slices.ContainsFunc(e.paths, s.isHidden):
		return e.invalidExpressionError(s, "the reason may quote a hidden value")
	}
	return e.invalidExpressionError(s, err.Error())
}

func (e *expression) invalidExpressionError(s snapshot, why string) error {
	return waitError{
		summary: "Invalid wait expression", headline: "cannot be checked against wait." + e.argument,
		cause: why + "; last seen: " + e.describeValues(s), attribute: "wait[0]." + e.argument, brief: true,
	}
}

func (e *expression) describeValues(s snapshot) string {
	shown := make([]string, len(e.paths))
	for i, path := range e.paths {
		shown[i] = s.describeField(path)
	}
	return strings.Join(shown, ", ")
}

func (e *expression) describeGoal(s snapshot) string {
	if slices.ContainsFunc(e.paths, s.isHidden) {
		// Leave out the expression's source, because a literal in it may be the hidden value.
		return "wait." + e.argument
	}
	return fmt.Sprintf("wait.%s (%s)", e.argument, e.source)
}

func (e *expression) asksForState(state string) bool {
	conditionType, status, isCondition := strings.Cut(state, "=")
	return slices.Contains(e.words, conditionType) && (!isCondition || slices.Contains(e.words, status))
}

func (*expression) dependsOnPods() bool { return false }
