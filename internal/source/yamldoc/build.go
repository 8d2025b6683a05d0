package yamldoc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// nodeSize is what a value costs beside its text, about as in memory. It keeps
// aliases from unfolding into many millions of tiny values.
const nodeSize = 48

// built is a tree with the measures that it would have if no branch were shared.
type built struct {
	value        any
	size, height int
	// respelt says that it holds a scalar which reads otherwise than it was written.
	respelt bool
}

func (b *built) include(child built) {
	b.size += child.size
	b.height = max(b.height, child.height+1)
	b.respelt = b.respelt || child.respelt
}

// builder turns the nodes of one document into a tree. It builds an anchor's
// value once, so that aliases are measured and refused without being expanded.
type builder struct {
	section section
	spare   *int
	anchors map[*yaml.Node]built
	// exactKeys and exactScalars keep the source text of keys, and of numbers and booleans.
	exactKeys, exactScalars bool
}

func (r *reader) readYAML(s section) (Document, *fault) {
	root, f := parse(s)
	if f != nil {
		return Document{}, f
	}
	b := builder{section: s, spare: &r.spare, anchors: map[*yaml.Node]built{}, exactKeys: r.exact}
	tree, f := b.build(root, 0)
	document := Document{Line: s.line, Value: tree.value}
	if f != nil {
		return document, f
	}
	if key := overwriting(root); key != nil {
		document.Overwritten = s.parsedLine(key.Line)
	}
	if !r.exact {
		return document, nil
	}
	document.Valueless = strings.Join(valuelessIn(root), ".")
	if tree.respelt {
		// The aliases have been paid for.
		b.spare, b.anchors, b.exactScalars = new(maxSize), map[*yaml.Node]built{}, true
		tree, f = b.build(root, 0)
		document.SourceText = tree.value
	}
	return document, f
}

func (b builder) fault(node *yaml.Node, reason string) *fault {
	return &fault{b.section.parsedLine(node.Line), reason}
}

// build makes the value of a node that lies inside depth collections.
func (b builder) build(node *yaml.Node, depth int) (result built, f *fault) {
	switch {
	case node.Kind == yaml.AliasNode:
		return b.alias(node, depth)
	case node.Kind == yaml.ScalarNode:
		result, f = b.scalar(node)
	case depth == maxDepth:
		f = b.fault(node, tooDeep)
	case node.Kind == yaml.SequenceNode:
		result, f = b.sequence(node, depth)
	default:
		result, f = b.mapping(node, depth)
	}
	if node.Anchor != "" {
		b.anchors[node] = result
	}
	return result, f
}

func (b builder) alias(node *yaml.Node, depth int) (built, *fault) {
	target, complete := b.anchors[node.Alias]
	*b.spare -= target.size
	switch {
	case !complete:
		return target, b.fault(node, "an alias is inside its own anchor")
	case *b.spare < 0:
		return target, b.fault(node, fmt.Sprintf("its aliases expand the text past %d MiB", maxSize>>20))
	case depth+target.height > maxDepth:
		return target, b.fault(node, tooDeep)
	}
	return target, nil
}

func (b builder) scalar(node *yaml.Node) (built, *fault) {
	value, err := resolve(node)
	if err != nil {
		return built{}, b.fault(node, err.Error())
	}
	respelt := isRespelt(value, node.Value)
	if respelt && b.exactScalars {
		value = node.Value
	}
	return built{value: value, size: nodeSize + len(node.Value), respelt: respelt}, nil
}

func (b builder) sequence(node *yaml.Node, depth int) (built, *fault) {
	items := make([]any, len(node.Content))
	result := built{value: items, size: nodeSize, height: 1}
	for i, child := range node.Content {
		item, f := b.build(child, depth+1)
		if f != nil {
			return result, f
		}
		items[i] = item.value
		result.include(item)
	}
	return result, nil
}

// mapping lets the last mention of a key win, as kubectl does, also when that is in a merge.
func (b builder) mapping(node *yaml.Node, depth int) (built, *fault) {
	fields := make(map[string]any, len(node.Content)/2)
	result := built{value: fields, size: nodeSize, height: 1}
	for pair := range slices.Chunk(node.Content, 2) {
		var entry [2]built
		for i, child := range pair {
			var f *fault
			entry[i], f = b.build(child, depth+1)
			if f != nil {
				return result, f
			}
		}
		// A key needs no second reading to keep its spelling.
		entry[0].respelt = false
		result.include(entry[0])
		result.include(entry[1])
		if f := b.set(fields, pair[0], entry[0].value, entry[1].value); f != nil {
			return result, f
		}
	}
	return result, nil
}

func (b builder) set(fields map[string]any, keyNode *yaml.Node, key, value any) *fault {
	if keyNode.Tag == "!!merge" && key == mergeKey {
		return b.merge(fields, keyNode, value)
	}
	if source := cmp.Or(keyNode.Alias, keyNode).Value; b.exactKeys && isScalar(key) {
		key = source
	}
	name, ok := keyText(keyNode, key)
	if !ok {
		return b.fault(keyNode, "a key is null, a list or a map; quote it, or render the text first if it is a template")
	}
	fields[name] = value
	return nil
}

// merge copies one map, or a list of them in which the earlier ones win.
func (b builder) merge(fields map[string]any, keyNode *yaml.Node, value any) *fault {
	sources, several := value.([]any)
	if !several {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		merged, ok := source.(map[string]any)
		if !ok {
			return b.fault(keyNode, "a merge key (<<) needs a map or a list of maps")
		}
		maps.Copy(fields, merged)
	}
	return nil
}

func isScalar(value any) bool {
	_, is := payload.Spell(value)
	return is
}
