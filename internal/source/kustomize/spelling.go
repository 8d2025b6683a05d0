package kustomize

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

// restoreSpelling undoes what a JSON patch does to an unquoted 1.10 or 0644. The library sends the patch and
// the patched object through JSON, which makes those 1.1 and 420, although the field may be a string.
// So the kustomization is built once more with such scalars in quotes, which shows where each has ended up.
func restoreSpelling(objects resmap.ResMap, options *krusty.Options, files *fileSystem) error {
	var respeltFiles []string
	for _, path := range slices.Sorted(maps.Keys(files.served)) {
		if text := files.served[path]; quoteRespelt(text) != text {
			respeltFiles = append(respeltFiles, files.name(path))
		}
	}
	if len(respeltFiles) == 0 {
		return nil
	}
	quoted, err := runWith(options, quotingFileSystem{files}, files.root)
	if err != nil || quoted.Size() != objects.Size() {
		// The library's error is about texts that the user has not written, and may quote a secret.
		return problem.New(invalid, "The build depends on how it reads an unquoted value such as 1.10 or 0644 in %s, "+
			"as a JSON patch's test does. Write the value in quotes, or as a plain decimal number.", strings.Join(respeltFiles, ", "))
	}
	for i, object := range objects.Resources() {
		copySpelling(object.YNode(), quoted.GetByIndex(i).YNode())
	}
	return nil
}

// quotingFileSystem serves each file through quoteRespelt.
type quotingFileSystem struct{ *fileSystem }

// ReadFile takes a path that CleanedAbs has found.
func (f quotingFileSystem) ReadFile(path string) ([]byte, error) {
	text, err := f.fileSystem.ReadFile(path)
	return []byte(quoteRespelt(string(text))), err
}

// quoteRespelt puts quotes around each value of an object or a patch that reads otherwise than it is written.
// A text that has no such scalar, or is not YAML, is returned as it is.
func quoteRespelt(text string) string {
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
		edit := quoteInlinePatch
		if isClusterContent(&document) {
			edit = quoteIfRespelt
		}
		anyQuoted = editValues(&document, edit) || anyQuoted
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

// isClusterContent reports whether a document is an object or a patch. The other documents configure
// Kustomize, which refuses a number or a boolean in quotes.
func isClusterContent(document *yaml.Node) bool {
	root := yaml.NewRNode(document.Content[0])
	if root.YNode().Kind != yaml.MappingNode {
		return root.YNode().Kind == yaml.SequenceNode
	}
	apiVersion := root.GetApiVersion()
	isPlugin := apiVersion == konfig.BuiltinPluginApiVersion
	isKustomization := strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/")
	return apiVersion != "" && !isPlugin && !isKustomization
}

// editValues calls edit for each scalar below a node that is not a key, and reports whether any call changed one.
func editValues(node *yaml.Node, edit func(scalar *yaml.Node) bool) bool {
	if node.Kind == yaml.ScalarNode {
		return edit(node)
	}
	changed := false
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if !isKey {
			changed = editValues(child, edit) || changed
		}
	}
	return changed
}

func quoteIfRespelt(scalar *yaml.Node) bool {
	if !isRespelt(scalar) {
		return false
	}
	scalar.Tag, scalar.Style = yaml.NodeTagString, yaml.DoubleQuotedStyle
	return true
}

// quoteInlinePatch applies quoteRespelt to a string of a kustomization, which may be a patch.
func quoteInlinePatch(scalar *yaml.Node) bool {
	written := scalar.Value
	if scalar.Style != 0 {
		scalar.Value = quoteRespelt(written)
	}
	return scalar.Value != written
}

// copySpelling gives each number and boolean of a built object the spelling that the quoted build has in its place.
func copySpelling(built, quoted *yaml.Node) {
	if built.Kind != quoted.Kind || len(built.Content) != len(quoted.Content) {
		return
	}
	for i, child := range built.Content {
		copySpelling(child, quoted.Content[i])
	}
	if isNumberOrBoolean(built) && yamldoc.IsRespelt(quoted.Value) {
		built.Value = quoted.Value
	}
}

func isNumberOrBoolean(node *yaml.Node) bool {
	isTyped := slices.Contains([]string{yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagBool}, node.ShortTag())
	return node.Kind == yaml.ScalarNode && node.Style == 0 && isTyped
}

// isRespelt reports whether a node is an unquoted number or boolean that reads otherwise than it is written.
func isRespelt(node *yaml.Node) bool {
	return isNumberOrBoolean(node) && yamldoc.IsRespelt(node.Value)
}
