package helmlib

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime/metrics"
	"strings"
	"text/template"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// A template cannot be interrupted. So a rendering that passes a limit is left behind, and ends at its next call of a bounded function.

// heapCheckInterval is short enough for a template that doubles a text at each turn.
const heapCheckInterval = 20 * time.Millisecond

// bound runs a rendering, and returns as soon as that passes a limit.
func (l Limits) bound(ctx context.Context, render func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- problem.Guard(func() error { return render(ctx) }) }()

	deadline, ticker, heapBefore := time.After(l.RenderTime), time.NewTicker(heapCheckInterval), heapBytes()
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-deadline:
			return problem.New("The chart takes too long to render", "The rendering was stopped at the limit of %s. Look for a loop in the chart's templates.", l.RenderTime)
		case <-ticker.C:
			if heapBytes() > heapBefore+l.RenderMemory {
				return problem.New("The chart takes too much memory to render", "The rendering was stopped at the limit of %d MiB. "+
					"Look for a loop in the chart's templates.", l.RenderMemory/mebibyte)
			}
		}
	}
}

// heapBytes returns what the last garbage collection found alive.
func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

const (
	// largestCount bounds how many items or characters one call may be asked for.
	largestCount = 1 << 20
	// longestText bounds what one call returns.
	longestText = 64 * mebibyte
)

// growingFunctions are those with which a loop can grow a text or a list.
var growingFunctions = []string{"cat", "concat", "replace", "join", "b64enc", "quote", "printf", "print"}

// A demand tells from a call's arguments what share of a limit its result would take. It counts in floats, which do not overflow.
type demand func(arguments []reflect.Value) float64

// demands has the functions that make as much as their numbers say.
func demands() map[string]demand {
	number := func(argument reflect.Value) float64 { return float64(argument.Int()) }
	count := func(arguments []reflect.Value) float64 { return math.Abs(number(arguments[0])) / largestCount }
	steps := func(from, to, step float64) float64 { return math.Abs(to-from) / max(1, math.Abs(step)) / largestCount }
	indentation := func(arguments []reflect.Value) float64 {
		return number(arguments[0]) * float64(1+strings.Count(arguments[1].String(), "\n")) / longestText
	}
	return map[string]demand{
		"until": count, "randAlphaNum": count, "randAlpha": count, "randNumeric": count, "randAscii": count, "randBytes": count,
		"indent": indentation, "nindent": indentation,
		"repeat": func(arguments []reflect.Value) float64 {
			return number(arguments[0]) * float64(arguments[1].Len()) / longestText
		},
		"untilStep": func(arguments []reflect.Value) float64 {
			return steps(number(arguments[0]), number(arguments[1]), number(arguments[2]))
		},
		"seq": func(arguments []reflect.Value) float64 {
			switch given := arguments[0]; given.Len() {
			case 1:
				return steps(1, number(given.Index(0)), 1)
			case 2:
				return steps(number(given.Index(0)), number(given.Index(1)), 1)
			case 3:
				return steps(number(given.Index(0)), number(given.Index(2)), number(given.Index(1)))
			}
			return 0
		},
	}
}

// withBounds returns the functions, plus a bounded version of each stock function that could use up memory.
func withBounds(ctx context.Context, functions, stock template.FuncMap) template.FuncMap {
	stock["printf"], stock["print"] = fmt.Sprintf, fmt.Sprint
	all := demands()
	for _, name := range growingFunctions {
		all[name] = func([]reflect.Value) float64 { return 0 }
	}
	for name, demanded := range all {
		if functions[name] == nil {
			functions[name] = stock[name]
		}
		functions[name] = bounded(ctx, reflect.ValueOf(functions[name]), demanded)
	}
	return functions
}

// bounded refuses by a panic, which text/template turns into the call's error.
func bounded(ctx context.Context, function reflect.Value, demanded demand) any {
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if ctx.Err() != nil {
			panic(context.Cause(ctx))
		}
		if demanded(arguments) > 1 {
			panic(fmt.Errorf("it is asked for more than the limit of %d items or %d MiB", largestCount, longestText/mebibyte))
		}
		results := call(arguments)
		// A result may be declared as an interface.
		if reflect.ValueOf(results[0].Interface()).Len() > longestText {
			panic(fmt.Errorf("its result is longer than the limit of %d MiB", longestText/mebibyte))
		}
		return results
	}).Interface()
}
