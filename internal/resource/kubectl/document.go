package kubectl

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// body is a yaml_body that has been read.
type body struct {
	// manifest is the first document, and sourceText is as in [object.Spec].
	manifest, sourceText map[string]any
	// ignored describes each further document.
	ignored []string
	// overwritten is the line at which a second object takes the place of the first in one document, or 0.
	overwritten int
}

// bodies holds each text's result, since one process sees the same text in several requests.
var bodies sync.Map

func readBody(text string) (body, error) {
	once, _ := bodies.LoadOrStore(text, sync.OnceValues(func() (body, error) { return parseBody(text) }))
	read, _ := once.(func() (body, error))
	return read()
}

func parseBody(text string) (body, error) {
	first, err := readFirst(text)
	if err != nil {
		return body{}, problem.New("Invalid YAML", "In yaml_body, %w.", err)
	}
	manifest, isObject := first.(map[string]any)
	if !isObject {
		return body{}, problem.New("Invalid manifest", "yaml_body is not an object with apiVersion, kind and metadata. If it is a file's name, wrap it in file().")
	}
	read := body{manifest: manifest}
	documents, err := yamldoc.ReadAsWritten(text)
	if err != nil {
		read.ignored = []string{err.Error()}
	}
	for i, document := range documents {
		if i == 0 {
			read.sourceText, read.overwritten = payload.Object(document.SourceText), document.Overwritten
		} else {
			read.ignored = append(read.ignored, describeDocument(document))
		}
	}
	return read, object.CheckName(manifest, "yaml_body", "")
}

func describeDocument(document yamldoc.Document) string {
	if ref := cluster.RefOf(payload.Object(document.Value)); ref.Kind != "" {
		return ref.String() + ", in " + document.Where()
	}
	return document.Where()
}

// readFirst returns a text's first document as the peers read it. Unlike kubectl, they add no newline to a block scalar that ends the text.
func readFirst(text string) (any, error) {
	if err := yamldoc.CheckAliases(text); err != nil {
		return nil, err
	}
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		return payload.Parse(converted)
	}
	// The library's error may quote the text, and package yamldoc's does not.
	if _, explained := yamldoc.Read(text); explained != nil {
		return nil, explained
	}
	return nil, problem.New("Invalid YAML", "the first document cannot be read as YAML 1.1")
}

// write returns a tree as the peers print it, with sorted keys.
func write(tree any) string {
	// A tree without unknowns always marshals, and JSON is always YAML.
	text, _ := json.Marshal(tree)
	converted, _ := yaml.JSONToYAML(text)
	return string(converted)
}

// warnOfIgnored names what the text has and the resource does not apply. The peers ignore it too, and a switch must create nothing.
func (b body) warnOfIgnored(ctx context.Context) {
	ref := cluster.RefOf(b.manifest)
	if len(b.ignored) > 0 {
		problem.Warn(ctx, problem.New("Only the first document is applied: "+ref.String(), "yaml_body has further documents after %s, which are not applied:\n\n%s\n\n"+
			"To apply them all, give the YAML to the data source kubectl_file_documents, and use its manifests in for_each.", ref, problem.Indented(b.ignored)))
	}
	if b.overwritten > 0 {
		problem.Warn(ctx, problem.New("Two objects run together: "+ref.String(), "In yaml_body, line %d repeats a key, so that %s takes the place of the object before it. "+
			"Put a line with --- between the two, and give each a resource of its own.", b.overwritten, ref))
	}
}

// PathOf returns the address that the peers make up for an object, as its id and as its key in `manifests`. They never ask the server for the plural.
func PathOf(ref cluster.Ref) string {
	parts := []string{"/apis", ref.APIVersion}
	if ref.APIVersion == "v1" {
		parts[0] = "/api"
	}
	if ref.Namespace != "" {
		parts = append(parts, "namespaces", ref.Namespace)
	}
	plural := strings.ToLower(ref.Kind) + "s"
	if strings.HasSuffix(plural, "ss") {
		plural = strings.TrimSuffix(plural, "s") + "es"
	}
	parts = append(parts, plural)
	if ref.Name != "" {
		parts = append(parts, ref.Name)
	}
	return strings.Join(parts, "/")
}

// ParseID reads an import id.
func ParseID(id string) (cluster.Ref, error) {
	parts := strings.Split(id, "//")
	if len(parts) != 3 && len(parts) != 4 {
		return cluster.Ref{}, problem.New("Invalid import id", "The id %q names no object. Write it as apiVersion//kind//name, "+
			"and add //namespace if there is one, such as \"apps/v1//Deployment//web//shop\".", id)
	}
	ref := cluster.Ref{APIVersion: parts[0], Kind: parts[1], Name: parts[2], Namespace: defaultNamespace}
	if len(parts) == 4 {
		ref.Namespace = parts[3]
	}
	return ref, object.CheckName(object.WithName(nil, ref), "The object to import", "")
}
