package kustomize

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provenance"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// managedBy names the release of Kustomize that has the library in go.mod.
const managedBy = "kustomize-v5.8.2"

// write returns an object as `kubectl kustomize` prints it.
func write(object *resource.Resource) (string, error) {
	// The library takes the version of the program that links it, which is ours and may not be a valid label.
	if object.GetLabels()[konfig.ManagedbyLabelKey] == "kustomize-"+provenance.GetProvenance().Semver() {
		if err := object.PipeE(yaml.SetLabel(konfig.ManagedbyLabelKey, managedBy)); err != nil {
			return "", err
		}
	}
	text, err := object.AsYAML()
	return string(text), err
}

// writeExactly is write, but for the scalars that would not reach the cluster as they were written.
func writeExactly(object *resource.Resource) (string, error) {
	editValues(object.YNode(), "", quoteIfFolded)
	kept := keptScalars{marker: "x" + rand.Text()}
	kept.collect(object.YNode())
	text, err := write(object)
	return strings.NewReplacer(kept.replacements...).Replace(text), err
}

// keptScalars go through the library as placeholders, since it cannot be given finished text.
type keptScalars struct {
	marker       string
	replacements []string
}

func (k *keptScalars) collect(node *yaml.Node) {
	for _, child := range node.Content {
		k.collect(child)
	}
	if text := exactText(node); text != "" {
		node.Value, node.Tag, node.Style = fmt.Sprintf("%s%dx", k.marker, len(k.replacements)), yaml.NodeTagString, 0
		k.replacements = append(k.replacements, node.Value, text)
	}
}

// exactText returns how a scalar has to be written, or "" if the library's way will do.
func exactText(node *yaml.Node) string {
	switch {
	case node.Kind != yaml.ScalarNode:
		return ""
	case mayBeRespelt(node):
		// Only the object's schema tells whether 1.10 is a number or a text.
		return node.Value
	case !norm.NFC.IsNormalString(node.Value):
		// The CLI composes the letters of every string that a provider returns, but not their escapes.
		return strconv.QuoteToASCII(node.Value)
	}
	return ""
}
