// Package template renders the HCL templates of kubectl_path_documents, with the functions of Terraform 0.12.
package template

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// Render returns a file's text with its variables filled in. The paths that functions take count from the working directory.
func Render(file, text string, variables map[string]string) (string, error) {
	values := make(map[string]cty.Value, len(variables))
	for name, value := range variables {
		values[name] = cty.StringVal(value)
	}
	rendered, err := evaluate(file, text, values, allFunctions())
	if err != nil {
		return "", err
	}
	rendered, err = convert.Convert(rendered, cty.String)
	if err != nil || rendered.IsNull() {
		return "", fmt.Errorf("%s gives no text. Wrap its one expression in yamlencode()", file)
	}
	return rendered.AsString(), nil
}

var allFunctions = sync.OnceValue(func() map[string]function.Function {
	inner := functions()
	all := maps.Clone(inner)
	// A template that templatefile renders cannot call it again, so no template renders itself for ever.
	all["templatefile"] = templateFile(inner)
	return all
})

func evaluate(file, text string, variables map[string]cty.Value, available map[string]function.Function) (cty.Value, error) {
	expression, diagnostics := hclsyntax.ParseTemplate([]byte(text), file, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	for _, reference := range expression.Variables() {
		if _, isGiven := variables[reference.RootName()]; !isGiven {
			return cty.NilVal, fmt.Errorf("%s uses the variable %s, which is not among those given: %s. Add it, or write $${ for a literal ${",
				reference.SourceRange(), reference.RootName(), describeNames(variables))
		}
	}
	value, diagnostics := expression.Value(&hcl.EvalContext{Variables: variables, Functions: available})
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	return value, nil
}

func describeNames(variables map[string]cty.Value) string {
	if len(variables) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(variables)), ", ")
}

func templateFile(available map[string]function.Function) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "path", Type: cty.String}, {Name: "vars", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !isMap(args[1]) {
				return cty.NilVal, function.NewArgErrorf(1, "a map is required")
			}
			text, err := readFile(args[0])
			if err != nil {
				return cty.NilVal, err
			}
			return evaluate(args[0].AsString(), string(text), args[1].AsValueMap(), available)
		},
	})
}

func readFile(path cty.Value) ([]byte, error) {
	expanded, err := expandPath.Call([]cty.Value{path})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(expanded.AsString())
}
