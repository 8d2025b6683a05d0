package wait

import (
	"errors"
	"strings"
)

// Filter is a CEL expression that chooses objects. It is written as a wait's until is.
type Filter struct{ expression expression }

// CompileFilter checks an expression. It refuses one that reads no field, since that would choose all objects or none.
func CompileFilter(source string) (*Filter, error) {
	filter := &Filter{expression{source: strings.TrimSpace(source)}}
	if err := filter.expression.compileProgram(); err != nil {
		return nil, err
	}
	if len(filter.expression.paths) == 0 {
		return nil, errors.New("it reads no field, and so says the same of every object")
	}
	return filter, nil
}

// Chooses reports whether the expression is true of an object. It reports false if the expression reads a field that
// the object lacks. The error quotes no value.
func (f *Filter) Chooses(object map[string]any) (bool, error) {
	result, _, err := f.expression.program.Eval(node(object).withNativeNumbers())
	switch {
	case err != nil && isMissingFieldError(err):
		return false, nil
	case err != nil:
		return false, errors.New("an operator or function was given a value that it does not take, or the cost limit was exceeded")
	}
	isChosen, isBoolean := result.Value().(bool)
	if !isBoolean {
		return false, errors.New("its result is not true or false")
	}
	return isChosen, nil
}
