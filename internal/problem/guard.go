package problem

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Guard runs work, and turns a panic in it into a problem.
func Guard(work func() error) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		// Quote the panic only if it is a runtime error. Any other panic value may contain a secret.
		what := fmt.Sprintf("a %T", cause)
		if fault, ok := cause.(runtime.Error); ok {
			what = fault.Error()
		}
		err = New("Internal error in the provider", "The provider hit a bug (%s). Please report it with this text:\n\n%s", what, debug.Stack())
	}()
	return work()
}
