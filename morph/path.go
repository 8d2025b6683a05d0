package morph

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
	"unique"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Path leads from the top of an object to one of its values, or through [*] or [field=value] to several.
type Path []Step

// Step is a key, a list index, [*] for every key and item, or [field=value] for the items that have that value.
type Step struct {
	key   string
	index int
	// selector is a handle, which keeps a step small and comparable.
	selector unique.Handle[selector]
}

func keyStep(key string) Step { return Step{key: key, index: byKey} }

// Indexes of the steps that are no list index.
const (
	byKey   = -1
	every   = -2
	byField = -3
)

// Key returns the step's key, if it is one.
func (s Step) Key() (string, bool) { return s.key, s.index == byKey }

// Index returns the step's list index, if it is one.
func (s Step) Index() (int, bool) { return s.index, s.index >= 0 }

// ParsePath reads a path written as in HCL: spec.ports[0].port, metadata.annotations["a.b/c"], spec.users[*].password.
// It may also pick list items by a field, as in env[name="MODE"].value and ports[port=80].
func ParsePath(text string) (Path, error) {
	path, ok := parseSteps(text, strings.HasPrefix(text, `["`))
	if !ok || !utf8.ValidString(text) {
		return nil, fmt.Errorf(`%q is not a path. Write it like spec.ports[0].port, spec.ports[name="http"].port or metadata.annotations["a.b/c"]`, text)
	}
	return path, nil
}

// parseSteps reads a path or, if nameless, steps that begin with a dot or a bracket.
func parseSteps(text string, nameless bool) (Path, bool) {
	before, selecting, after, found := cutSelector(text)
	path, ok := parseTraversal(before, nameless)
	if !ok || !found {
		return path, ok
	}
	rest, ok := parseSteps(after, true)
	return slices.Concat(path, Path{selecting}, rest), ok
}

func parseTraversal(text string, nameless bool) (Path, bool) {
	// HCL wants a name first.
	root := ""
	if nameless {
		root, text = "_", " "+text
	}
	traversal, faults := hclsyntax.ParseTraversalPartial([]byte(root+text), "", hcl.InitialPos)
	if faults.HasErrors() {
		return nil, false
	}
	traversal = traversal[len(root):]
	path := make(Path, len(traversal))
	for i, traverser := range traversal {
		step, ok := stepOf(traverser)
		if !ok {
			return nil, false
		}
		path[i] = step
	}
	return path, true
}

func stepOf(traverser hcl.Traverser) (Step, bool) {
	switch t := traverser.(type) {
	case hcl.TraverseRoot:
		return keyStep(cty.NormalizeString(t.Name)), true
	case hcl.TraverseAttr:
		return keyStep(cty.NormalizeString(t.Name)), true
	case hcl.TraverseIndex:
		if t.Key.Type() == cty.String {
			return keyStep(t.Key.AsString()), true
		}
		index, accuracy := t.Key.AsBigFloat().Int64()
		return Step{index: int(index)}, accuracy == big.Exact && index <= math.MaxInt32
	}
	return Step{index: every}, true
}

// KnownPath parses a path that is known to be well formed, as those in a program's own tables are. Any other gives nil.
func KnownPath(text string) Path {
	path, _ := ParsePath(text)
	return path
}

// PathOf returns the path through those keys.
func PathOf(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = keyStep(key)
	}
	return path
}

// Keys returns the path's keys, without its indexes.
func (p Path) Keys() []string {
	var keys []string
	for _, step := range p {
		if step.index == byKey {
			keys = append(keys, step.key)
		}
	}
	return keys
}

// Field returns the path extended by a key.
func (p Path) Field(key string) Path { return append(slices.Clip(p), keyStep(key)) }

// Item returns the path extended by a list index.
func (p Path) Item(index int) Path { return append(slices.Clip(p), Step{index: index}) }

// Covers reports whether other is this path or lies below it. To cover an index, [field=value] must first be resolved; see [Resolve].
func (p Path) Covers(other Path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], func(a, b Step) bool { return a == b || a.index == every })
}

// leadsTo reports whether a value that pattern stands for may lie at or below this path.
func (p Path) leadsTo(pattern Path) bool {
	mayMatch := func(step, wanted Step) bool {
		return step == wanted || wanted.index == every || wanted.index == byField
	}
	return len(p) <= len(pattern) && slices.EqualFunc(p, pattern[:len(p)], mayMatch)
}

// Get returns the value at the path, or nil. A path with [*] has none, and [field=value] leads to the first such item.
func (p Path) Get(tree any) any {
	for _, step := range p {
		tree, _ = step.lookUp(tree)
	}
	return tree
}

// Schema returns the schema of the values at the path, or nil where root says nothing about them.
func (p Path) Schema(root *openapi.Schema) *openapi.Schema {
	for _, step := range p {
		switch {
		case step.index == byKey:
			root, _ = root.Field(step.key)
		case step.index == every && root.Is(openapi.Object):
			root = root.Element
		default:
			root = root.Item()
		}
	}
	return root
}

func (s Step) lookUp(tree any) (value any, present bool) {
	switch tree := tree.(type) {
	case map[string]any:
		if s.index == byKey {
			value, present = tree[s.key]
		}
	case []any:
		if at := s.indexIn(tree); at >= 0 && at < len(tree) {
			return tree[at], true
		}
	}
	return value, present
}

// valueIn returns the value at the step, or nil if the tree has none.
func (s Step) valueIn(tree any) any {
	value, _ := s.lookUp(tree)
	return value
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// String writes the path as a user would.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.index == every:
			text.WriteString("[*]")
		case step.index == byField:
			text.WriteString(step.selector.Value().String())
		case step.index >= 0:
			fmt.Fprintf(&text, "[%d]", step.index)
		case !identifier.MatchString(step.key):
			fmt.Fprintf(&text, "[%s]", hclwrite.TokensForValue(cty.StringVal(step.key)).Bytes())
		case i > 0:
			text.WriteString("." + step.key)
		default:
			text.WriteString(step.key)
		}
	}
	return text.String()
}

// Texts writes each path as a user would.
func Texts(paths []Path) []string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.String()
	}
	return texts
}

// MarshalJSON writes the path as a list of keys and indexes, with null for [*] and an object for [field=value].
func (p Path) MarshalJSON() ([]byte, error) {
	steps := make([]any, len(p))
	for i, step := range p {
		switch {
		case step.index == byKey:
			steps[i] = step.key
		case step.index == byField:
			steps[i] = step.selector.Value()
		case step.index >= 0:
			steps[i] = step.index
		}
	}
	return json.Marshal(steps)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Path) UnmarshalJSON(text []byte) error {
	var steps []any
	if err := json.Unmarshal(text, &steps); err != nil {
		return err
	}
	*p = make(Path, len(steps))
	for i, step := range steps {
		key, isKey := step.(string)
		index, isIndex := step.(float64)
		switch {
		case isKey:
			(*p)[i] = keyStep(key)
		case isIndex && index >= 0 && index <= math.MaxInt32 && index == math.Trunc(index):
			(*p)[i] = Step{index: int(index)}
		case payload.Text(step, "field") != "":
			(*p)[i] = selector{payload.Text(step, "field"), payload.Text(step, "value")}.toStep()
		case step == nil:
			(*p)[i] = Step{index: every}
		default:
			return errors.New("a path step is neither a key nor an index")
		}
	}
	return nil
}

// AnyCovers reports whether one of the paths covers path.
func AnyCovers(paths []Path, path Path) bool {
	return slices.ContainsFunc(paths, func(p Path) bool { return p.Covers(path) })
}
