package kustomize

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// quotingFileSystem serves objects and patches with quotes around each value whose spelling a JSON patch would change.
type quotingFileSystem struct {
	*fileSystem
	// generatorInputs are the texts to serve as they are.
	generatorInputs map[string]bool
	fetched         fetchedFiles
}

// ReadFile takes a path that CleanedAbs has found.
func (f quotingFileSystem) ReadFile(path string) ([]byte, error) {
	text, err := f.fileSystem.ReadFile(path)
	return []byte(f.textToServe(path, string(text))), err
}

func (f quotingFileSystem) textToServe(path, text string) string {
	if f.generatorInputs[text] {
		return text
	}
	return quoteValues(f.fetched.withLocalCopies(f.fileSystem, path, text))
}

// namesOfChangedFiles returns the files of the first build in which there is something to quote.
func (f quotingFileSystem) namesOfChangedFiles() []string {
	var names []string
	for _, path := range slices.Sorted(maps.Keys(f.served)) {
		if text := f.served[path]; f.textToServe(path, text) != text {
			names = append(names, f.name(path))
		}
	}
	return names
}

// quoteValues returns a text as it is if it has nothing to quote, or is not YAML.
func quoteValues(text string) string {
	var documents []string
	anyQuoted := false
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return text
		}
		root := document.Content[0]
		edit := quoteInlinePatch
		if isObject(root) || isJSONPatch(root) {
			edit = quoteIfAtRisk
		}
		anyQuoted = editValues(root, "", edit) || anyQuoted
		// The library takes a patch that begins with a bracket for strict JSON, so write the block style.
		root.Style &^= yaml.FlowStyle
		written, err := yaml.Marshal(&document)
		if err != nil {
			return text
		}
		documents = append(documents, string(written))
	}
	if !anyQuoted {
		return text
	}
	return strings.Join(documents, "---\n")
}

// isObject reports whether a document is a Kubernetes object or a strategic merge patch.
// Kustomize's own configuration is neither, and may not have a number or a boolean in quotes.
func isObject(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode {
		return false
	}
	document := yaml.NewRNode(root)
	isPlugin := document.GetApiVersion() == konfig.BuiltinPluginApiVersion
	isKustomization := slices.Contains([]string{"Kustomization", "Component"}, document.GetKind()) && document.Field("spec") == nil
	return document.GetKind() != "" && !isPlugin && !isKustomization
}

func isJSONPatch(root *yaml.Node) bool {
	isOperation := func(item *yaml.Node) bool { return yaml.NewRNode(item).Field("op") != nil }
	return root.Kind == yaml.SequenceNode && slices.ContainsFunc(root.Content, isOperation)
}

// editValues calls edit for each scalar below a node that is not a key, with the nearest key above it.
// It reports whether any call has changed its scalar.
func editValues(node *yaml.Node, key string, edit func(key string, scalar *yaml.Node) bool) bool {
	changed := false
	switch node.Kind {
	case yaml.ScalarNode:
		changed = edit(key, node)
	case yaml.MappingNode:
		for entry := range slices.Chunk(node.Content, 2) {
			changed = editValues(entry[1], entry[0].Value, edit) || changed
		}
	default:
		for _, item := range node.Content {
			changed = editValues(item, key, edit) || changed
		}
	}
	return changed
}

// quoteIfFolded quotes a text that is written after a >. The library adds blank lines around such a text's indented lines whenever it writes one.
func quoteIfFolded(_ string, scalar *yaml.Node) bool {
	if scalar.Style&yaml.FoldedStyle == 0 {
		return false
	}
	scalar.Style = yaml.DoubleQuotedStyle
	return true
}

// quoteIfAtRisk quotes a value that would come out of a JSON patch otherwise than it was written.
func quoteIfAtRisk(key string, scalar *yaml.Node) bool {
	if !mayBeRespelt(scalar) {
		return quoteIfFolded(key, scalar)
	}
	scalar.Tag, scalar.Style = yaml.NodeTagString, yaml.DoubleQuotedStyle
	return true
}

// inlinePatchKeys are the keys under which a kustomization or a plugin's configuration may have the text of a patch.
var inlinePatchKeys = []string{"patch", "patches", "patchesStrategicMerge", "jsonOp", "transformers"}

func quoteInlinePatch(key string, scalar *yaml.Node) bool {
	// The text is written again only if something else in it is quoted, and its folded values must survive that.
	quoteIfFolded(key, scalar)
	written := scalar.Value
	if slices.Contains(inlinePatchKeys, key) {
		scalar.Value = quoteValues(written)
	}
	return scalar.Value != written
}
