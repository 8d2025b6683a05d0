package helmlib

import (
	"context"
	"fmt"
	"reflect"
	"runtime/metrics"
	"slices"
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

// countingFunctions make as much as their numbers say, and growingFunctions are those with which a loop can grow a text or a list.
var (
	countingFunctions = []string{"until", "untilStep", "seq", "repeat", "indent", "nindent", "randAlphaNum", "randAlpha", "randNumeric", "randAscii", "randBytes"}
	growingFunctions  = []string{"cat", "concat", "replace", "join", "b64enc", "quote"}
)

// withBounds returns the functions, and beside them those of the stock that can use up memory, each refusing to.
func withBounds(ctx context.Context, functions, stock template.FuncMap) template.FuncMap {
	stock["printf"], stock["print"] = fmt.Sprintf, fmt.Sprint
	wrap := func(name string, counts bool) {
		if functions[name] == nil {
			functions[name] = stock[name]
		}
		functions[name] = bounded(ctx, name, reflect.ValueOf(functions[name]), counts)
	}
	for _, name := range countingFunctions {
		wrap(name, true)
	}
	for _, name := range append([]string{"printf", "print"}, growingFunctions...) {
		wrap(name, false)
	}
	return functions
}

// bounded refuses by a panic, which text/template turns into the call's error.
func bounded(ctx context.Context, name string, function reflect.Value, counts bool) any {
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if ctx.Err() != nil {
			panic(context.Cause(ctx))
		}
		if counts && asksForTooMuch(name, arguments) {
			panic(fmt.Errorf("it is asked for more than the limit of %d items or %d MiB", largestCount, longestText/mebibyte))
		}
		results := call(arguments)
		if results[0].Len() > longestText {
			panic(fmt.Errorf("its result is longer than the limit of %d MiB", longestText/mebibyte))
		}
		return results
	}).Interface()
}

func asksForTooMuch(name string, arguments []reflect.Value) bool {
	var numbers []int
	for _, argument := range arguments {
		switch value := argument.Interface().(type) {
		case int:
			numbers = append(numbers, value)
		case []int:
			numbers = append(numbers, value...)
		}
	}
	if len(numbers) == 0 {
		return false
	}
	if name == "repeat" {
		return numbers[0] > longestText/max(1, arguments[1].Len())
	}
	// One number is a count, and several have the two ends of a range among them.
	span := slices.Max(numbers) - slices.Min(numbers)
	if len(numbers) == 1 {
		span = max(numbers[0], -numbers[0])
	}
	return span > largestCount || span < 0
}
