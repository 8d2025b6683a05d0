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

// nodeSize is roughly the memory that a value needs besides its text. Counting it keeps aliases from expanding into
// millions of tiny values.
const nodeSize = 48

// builtValue is a tree, with the size and height that it would have if its aliases were expanded.
type builtValue struct {
	value        any
	size, height int
	// respelt says that the tree holds a scalar whose value differs from its source text, as 1.10 and NO do.
	respelt bool
}

func (b *builtValue) addChild(child builtValue) {
	b.size += child.size
	b.height = max(b.height, child.height+1)
	b.respelt = b.respelt || child.respelt
}

// builder turns the nodes of one document into a tree. It builds an anchor's
// value once, so that aliases are measured and refused without being expanded.
type builder struct {
	section     section
	aliasBudget *int
	anchors     map[*yaml.Node]builtValue
	// exactKeys and exactScalars keep the source text of keys, and of numbers and booleans.
	exactKeys, exactScalars bool
}

func (r *reader) readYAML(s section) (Document, *lineError) {
	root, f := parseSection(s)
	if f != nil {
		return Document{}, f
	}
	b := builder{section: s, aliasBudget: &r.aliasBudget, anchors: map[*yaml.Node]builtValue{}, exactKeys: r.exact}
	tree, f := b.buildNode(root, 0)
	document := Document{Line: s.line, Value: tree.value}
	if f != nil {
		return document, f
	}
	if key := findOverwritingKey(root); key != nil {
		document.Overwritten = s.parsedLine(key.Line)
	}
	if !r.exact {
		return document, nil
	}
	document.Valueless = strings.Join(findValuelessKey(root), ".")
	if tree.respelt {
		// Build the tree again with the scalars' source text. Use a new alias budget, because the first build has
		// already counted the aliases.
		b.aliasBudget = new(maxSize)
		b.anchors = map[*yaml.Node]builtValue{}
		b.exactScalars = true
		tree, f = b.buildNode(root, 0)
		document.SourceText = tree.value
	}
	return document, f
}

func (b builder) errorAt(node *yaml.Node, reason string) *lineError {
	return &lineError{b.section.parsedLine(node.Line), reason}
}

// buildNode makes the value of a node that lies inside depth collections.
func (b builder) buildNode(node *yaml.Node, depth int) (result builtValue, f *lineError) {
	switch {
	case node.Kind == yaml.AliasNode:
		return b.buildAlias(node, depth)
	case node.Kind == yaml.ScalarNode:
		result, f = b.buildScalar(node)
	case depth == maxDepth:
		f = b.errorAt(node, tooDeep)
	case node.Kind == yaml.SequenceNode:
		result, f = b.buildSequence(node, depth)
	default:
		result, f = b.buildMapping(node, depth)
	}
	if node.Anchor != "" {
		b.anchors[node] = result
	}
	return result, f
}

func (b builder) buildAlias(node *yaml.Node, depth int) (builtValue, *lineError) {
	target, complete := b.anchors[node.Alias]
	*b.aliasBudget -= target.size
	switch {
	case !complete:
		return target, b.errorAt(node, "an alias is inside its own anchor")
	case *b.aliasBudget < 0:
		return target, b.errorAt(node, fmt.Sprintf("its aliases expand the YAML past %d MiB", maxSize>>20))
	case depth+target.height > maxDepth:
		return target, b.errorAt(node, tooDeep)
	}
	return target, nil
}

func (b builder) buildScalar(node *yaml.Node) (builtValue, *lineError) {
	value, err := resolveScalar(node)
	if err != nil {
		return builtValue{}, b.errorAt(node, err.Error())
	}
	respelt := isRespelt(value, node.Value)
	if respelt && b.exactScalars {
		value = node.Value
	}
	return builtValue{value: value, size: nodeSize + len(node.Value), respelt: respelt}, nil
}

func (b builder) buildSequence(node *yaml.Node, depth int) (builtValue, *lineError) {
	items := make([]any, len(node.Content))
	result := builtValue{value: items, size: nodeSize, height: 1}
	for i, child := range node.Content {
		item, f := b.buildNode(child, depth+1)
		if f != nil {
			return result, f
		}
		items[i] = item.value
		result.addChild(item)
	}
	return result, nil
}

// buildMapping builds a map. The last occurrence of a key wins, as in kubectl, even if that occurrence comes from a
// merge key.
func (b builder) buildMapping(node *yaml.Node, depth int) (builtValue, *lineError) {
	fields := make(map[string]any, len(node.Content)/2)
	result := builtValue{value: fields, size: nodeSize, height: 1}
	for pair := range slices.Chunk(node.Content, 2) {
		var entry [2]builtValue
		for i, child := range pair {
			var f *lineError
			entry[i], f = b.buildNode(child, depth+1)
			if f != nil {
				return result, f
			}
		}
		// A key needs no second reading to keep its spelling.
		entry[0].respelt = false
		result.addChild(entry[0])
		result.addChild(entry[1])
		if f := b.setField(fields, pair[0], entry[0].value, entry[1].value); f != nil {
			return result, f
		}
	}
	return result, nil
}

func (b builder) setField(fields map[string]any, keyNode *yaml.Node, key, value any) *lineError {
	if keyNode.Tag == "!!merge" && key == mergeKey {
		return b.applyMergeKey(fields, keyNode, value)
	}
	if source := cmp.Or(keyNode.Alias, keyNode).Value; b.exactKeys && isScalar(key) {
		key = source
	}
	name, ok := keyText(keyNode, key)
	if !ok {
		return b.errorAt(keyNode, "a key is null, a list or a map; quote it, or render the text first if it is a template")
	}
	fields[name] = value
	return nil
}

// applyMergeKey copies one map, or a list of them in which the earlier ones win.
func (b builder) applyMergeKey(fields map[string]any, keyNode *yaml.Node, value any) *lineError {
	sources, several := value.([]any)
	if !several {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		merged, ok := source.(map[string]any)
		if !ok {
			return b.errorAt(keyNode, "a merge key (<<) needs a map or a list of maps")
		}
		maps.Copy(fields, merged)
	}
	return nil
}

func isScalar(value any) bool {
	_, is := payload.Spell(value)
	return is
}
