package morph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// selector picks the list items whose field has a value. Values compare as text, since a manifest may spell 80 as "80".
type selector struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

func (s selector) toStep() Step { return Step{index: byField, selector: unique.Make(s)} }

func (s selector) String() string {
	if number, err := strconv.ParseUint(s.Value, 10, 64); err == nil && strconv.FormatUint(number, 10) == s.Value {
		return fmt.Sprintf("[%s=%s]", s.Field, s.Value)
	}
	return fmt.Sprintf("[%s=%s]", s.Field, hclwrite.TokensForValue(cty.StringVal(s.Value)).Bytes())
}

// Selector returns the field and the value by which the step picks list items, if it does.
func (s Step) Selector() (field, value string, ok bool) {
	if s.index != byField {
		return "", "", false
	}
	return s.selector.Value().Field, s.selector.Value().Value, true
}

// selectsItem reports whether the step is a selector that picks the item.
func (s Step) selectsItem(item any) bool {
	field, value, isSelector := s.Selector()
	text, isScalar := payload.Spell(payload.NFC(payload.At(item, field)))
	return isSelector && isScalar && text == value
}

// indexIn returns the index that the step leads to in a list. It is negative if there is none.
func (s Step) indexIn(items []any) int {
	if s.index == byField {
		return slices.IndexFunc(items, s.selectsItem)
	}
	return s.index
}

// cutSelector splits a path's text around its first well-formed [field=value].
func cutSelector(text string) (before string, selecting Step, after string, found bool) {
	if !strings.Contains(text, "=") {
		return text, Step{}, "", false
	}
	// A text with a fault is refused when its parts are parsed.
	tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)
	equal := slices.IndexFunc(tokens, func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenEqual })
	if equal < 2 || tokens[equal-2].Type != hclsyntax.TokenOBrack || tokens[equal-1].Type != hclsyntax.TokenIdent {
		return text, Step{}, "", false
	}
	length := slices.IndexFunc(tokens[equal:], func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenCBrack })
	if length < 0 {
		return text, Step{}, "", false
	}
	opening, closing := tokens[equal-2].Range, tokens[equal+length].Range
	value, ok := parseScalar(text[tokens[equal].Range.End.Byte:closing.Start.Byte])
	if !ok {
		return text, Step{}, "", false
	}
	return text[:opening.Start.Byte], selector{string(tokens[equal-1].Bytes), value}.toStep(), text[closing.End.Byte:], true
}

// parseScalar returns a quoted string, a number or a boolean as text.
func parseScalar(source string) (string, bool) {
	expression, faults := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
	if faults.HasErrors() {
		return "", false
	}
	value, faults := expression.Value(nil)
	if faults.HasErrors() || value.IsNull() {
		return "", false
	}
	if value.Type() == cty.Number {
		source = strings.TrimSpace(source)
		return source, json.Valid([]byte(source))
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil {
		return "", false
	}
	return text.AsString(), true
}

// lastSelector returns the position of the path's last [field=value], or -1.
func (p Path) lastSelector() int {
	at := len(p) - 1
	for at >= 0 && p[at].index != byField {
		at--
	}
	return at
}

// Resolve returns the paths with each [field=value] replaced by the indexes of the items that it picks in tree.
// A path that picks none is left out.
func Resolve(paths []Path, tree any) []Path {
	var resolved []Path
	for _, path := range paths {
		end := path.lastSelector() + 1
		if end == 0 {
			resolved = append(resolved, path)
			continue
		}
		for _, item := range path[:end].Expand(tree) {
			resolved = append(resolved, slices.Concat(item, path[end:]))
		}
	}
	return resolved
}

// undecidedItems returns the items of a planned tree of which it is not known yet whether the paths pick them.
func undecidedItems(paths []Path, tree any) []Path {
	var items []Path
	for _, path := range paths {
		for i, step := range path {
			field, _, isSelector := step.Selector()
			if !isSelector {
				continue
			}
			for _, item := range append(slices.Clip(path[:i]), Step{index: every}).Expand(tree) {
				if item.Field(field).Get(tree) == unknown {
					items = append(items, item)
				}
			}
		}
	}
	return items
}
