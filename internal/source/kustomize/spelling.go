package kustomize

import (
	"context"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

// The library sends a JSON patch and the patched object through JSON. That makes an unquoted 1.10 into 1.1, 0644 into 420
// and 1000000 into 1e+06, although the field may be a string. So a kustomization with such a patch is built a second
// time, with those values in quotes. The first build then tells which of the quotes to take off again.

// jsonPatchOperation matches the key "op" in YAML or JSON, also in UTF-16. A false match costs only the second build.
var jsonPatchOperation = regexp.MustCompile(`\bo\x00?p[\\"'\s\x00]*:`)

// keepSpelling returns the objects of a build with each value spelt as it was written.
func keepSpelling(ctx context.Context, built resmap.ResMap, options *krusty.Options, files *fileSystem) (resmap.ResMap, error) {
	fetched := fetchedFiles{}
	// Fetch the objects, which may be large, only once a JSON patch has been found.
	if err := fetched.add(ctx, files, func(r role) bool { return r != objects }); err != nil {
		return nil, err
	}
	texts := slices.AppendSeq(slices.Collect(maps.Values(files.served)), maps.Values(fetched))
	if !slices.ContainsFunc(texts, jsonPatchOperation.MatchString) {
		return built, nil
	}
	if err := fetched.add(ctx, files, func(r role) bool { return r == objects }); err != nil {
		return nil, err
	}
	quoting := quotingFileSystem{fileSystem: files, generatorInputs: dataValuesOf(built), fetched: fetched}
	names := quoting.namesOfChangedFiles()
	if len(names) == 0 {
		return built, nil
	}
	quoted, err := runWith(options, quoting, files.root)
	if err != nil {
		// The library's error is about texts that the user has not written, and may quote a secret.
		return nil, problem.New(invalid, "The build depends on how it reads an unquoted value such as 1.10 or 0644 in %s, "+
			"as a JSON patch's test does. Spell the value in the same way in the test and in the object.", strings.Join(names, ", "))
	}
	firstByID := map[string]*yaml.Node{}
	for _, object := range built.Resources() {
		firstByID[object.CurId().String()] = object.YNode()
	}
	for _, object := range quoted.Resources() {
		if first := firstByID[object.CurId().String()]; first != nil {
			unquoteLike(object.YNode(), first)
			restoreOrigin(object.YNode(), first)
		}
	}
	return quoted, nil
}

// restoreOrigin gives an object the first build's note of where it came from, which names a URL and not its local copy.
func restoreOrigin(quoted, first *yaml.Node) {
	annotation := yaml.Lookup("metadata", "annotations", "config.kubernetes.io/origin")
	// Both objects have been built, so their metadata can be looked into.
	origin, _ := yaml.NewRNode(first).Pipe(annotation)
	copied, _ := yaml.NewRNode(quoted).Pipe(annotation)
	if origin != nil && copied != nil {
		copied.SetYNode(origin.YNode())
	}
}

// dataValuesOf returns the values of a build's ConfigMaps and Secrets. A file that has such a text is a generator's input.
func dataValuesOf(built resmap.ResMap) map[string]bool {
	values := map[string]bool{}
	for _, object := range built.Resources() {
		for _, data := range []map[string]string{object.GetDataMap(), object.GetBinaryDataMap()} {
			for _, value := range data {
				values[value] = true
				if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
					values[string(decoded)] = true
				}
			}
		}
	}
	return values
}

// unquoteLike takes the quotes off each value of the second build that is a number or a boolean in the first.
func unquoteLike(quoted, first *yaml.Node) {
	switch {
	case quoted.Kind != first.Kind:
	case quoted.Kind == yaml.MappingNode:
		for entry := range slices.Chunk(quoted.Content, 2) {
			if field := yaml.NewRNode(first).Field(entry[0].Value); field != nil {
				unquoteLike(entry[1], field.Value.YNode())
			}
		}
	case quoted.Kind == yaml.SequenceNode:
		for i := range min(len(quoted.Content), len(first.Content)) {
			unquoteLike(quoted.Content[i], first.Content[i])
		}
	case isNumberOrBoolean(first):
		unquoted := yaml.Node{Kind: yaml.ScalarNode, Value: quoted.Value}
		if isNumberOrBoolean(&unquoted) {
			*quoted = unquoted
		}
	}
}

func isNumberOrBoolean(node *yaml.Node) bool {
	isTyped := slices.Contains([]string{yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagBool}, node.ShortTag())
	return node.Kind == yaml.ScalarNode && node.Style == 0 && isTyped
}

// mayBeRespelt reports whether a node is an unquoted number or boolean that the library may write in another spelling.
func mayBeRespelt(node *yaml.Node) bool {
	number, err := strconv.ParseFloat(node.Value, 64)
	getsExponent := err == nil && strings.Contains(spellAsLibrary(number), "e")
	return isNumberOrBoolean(node) && (getsExponent || yamldoc.IsRespelt(node.Value))
}

// spellAsLibrary returns a number as it comes out of a JSON patch.
func spellAsLibrary(number float64) string { return strconv.FormatFloat(number, 'g', -1, 64) }
