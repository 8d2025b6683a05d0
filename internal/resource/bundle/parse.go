package bundle

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	mostObjects = 10_000
	// mostFaults keeps a text that is wrong throughout from filling the screen.
	mostFaults = 10
)

// Document is one object of the text.
type Document struct {
	// Key reads like Deployment.apps/shop/web.
	Key string
	// Where is its place in the text.
	Where string
	// Ref lacks a namespace that is left to the connection, and a name that is to be generated.
	Ref      cluster.Ref
	Manifest map[string]any
	// SourceText has the source text of the scalars, if any reads otherwise than it is written; see [morph.AsWritten].
	SourceText map[string]any
}

// name is the object's in messages.
func (d Document) name() string {
	ref := d.Ref
	ref.Name = nameOf(d.Manifest)
	return ref.String()
}

// Parser reads each text once, since one process sees the same text in several requests. Its zero value is ready.
type Parser struct{ texts sync.Map }

func (p *Parser) read(text string) ([]yamldoc.Document, error) {
	once, _ := p.texts.LoadOrStore(text, sync.OnceValues(func() ([]yamldoc.Document, error) {
		documents, err := yamldoc.ReadAsWritten(text)
		documents = slices.DeleteFunc(yamldoc.Flatten(documents), yamldoc.Document.Blank)
		for i, document := range documents {
			if document.SourceText != nil {
				documents[i].Value = withKnownTexts(document)
			}
		}
		return documents, err
	}))
	parse, _ := once.(func() ([]yamldoc.Document, error))
	return parse()
}

// withKnownTexts keeps the source text where a string is sure to be due, so that names and plans have it without a schema.
func withKnownTexts(document yamldoc.Document) any {
	manifest, isObject := document.Value.(map[string]any)
	if !isObject {
		return document.Value
	}
	return morph.Respell(manifest, payload.Object(document.SourceText), func(path morph.Path, value any, text string) any {
		if kinds.Of(manifest).IsText(path.Keys()) {
			return text
		}
		return value
	})
}

// CheckSeparators refuses a text in which one object has overwritten another.
// Parse does not, since a state may hold such a text, and has to open.
func (p *Parser) CheckSeparators(text string) error {
	// Parse reports a text that cannot be read.
	all, _ := p.read(text)
	for _, source := range all {
		if source.Overwritten > 0 {
			return problem.New("Two objects run together", "In yaml, line %d repeats a key of document %d, and a second object's kind or metadata "+
				"would replace the first's. Put a line with --- between the two objects, or a - before a list's next item.", source.Overwritten, source.Number)
		}
	}
	return nil
}

// documents reads a text, and gives namespace to the objects that name none.
func (p *Parser) documents(text, namespace string) ([]Document, error) {
	all, err := p.read(text)
	if err != nil {
		return nil, problem.New("Invalid YAML", "yaml: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	if len(all) > mostObjects {
		return nil, problem.New("The bundle is too large", "yaml holds %d objects, and a bundle takes %d. Split it.", len(all), mostObjects)
	}
	if err := checkNames(all); err != nil {
		return nil, err
	}
	clusterWide := definedClusterWide(all)
	documents := make([]Document, len(all))
	for i, source := range all {
		manifest, _ := source.Value.(map[string]any)
		ref := cluster.RefOf(manifest)
		ref.Namespace = cmp.Or(ref.Namespace, namespace)
		if ref.GroupKind().ClusterScoped() || clusterWide[ref.GroupKind()] {
			ref.Namespace = ""
		}
		documents[i] = Document{keyOf(ref, manifest), source.Where(), ref, object.WithName(manifest, ref), payload.Object(source.SourceText)}
	}
	return documents, nil
}

func checkNames(all []yamldoc.Document) error {
	var faults []error
	for _, source := range all {
		if _, ok := source.Value.(map[string]any); !ok {
			faults = append(faults, problem.New("Invalid manifest",
				"In yaml, %s is not an object with apiVersion, kind and metadata. If it is a file's name, wrap it in file().", source.Where()))
		} else if err := object.CheckName(source.Value, "In yaml, "+source.Where(), ""); err != nil {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults[:min(len(faults), mostFaults)]...)
}

func definedClusterWide(all []yamldoc.Document) map[kinds.Kind]bool {
	clusterWide := map[kinds.Kind]bool{}
	for _, source := range all {
		if manifest, _ := source.Value.(map[string]any); kinds.Of(manifest) == kinds.CRD {
			clusterWide[kinds.DefinedBy(manifest)] = payload.At(manifest, "spec", "scope") == "Cluster"
		}
	}
	return clusterWide
}

// keyOf leaves out the version, so that a new one shows as a change to the same object.
func keyOf(ref cluster.Ref, manifest map[string]any) string {
	kind := strings.TrimSuffix(ref.Kind+"."+ref.GroupKind().Group, ".")
	// Terraform composes a map's keys, and the private data must have the same ones.
	name := norm.NFC.String(cmp.Or(ref.Name, payload.Meta(manifest, "generateName")+"*"))
	if ref.Namespace == "" {
		return kind + "/" + name
	}
	return kind + "/" + ref.Namespace + "/" + name
}

func checkDistinct(documents []Document, identify func(Document) string) error {
	var faults []error
	first := make(map[string]Document, len(documents))
	for _, document := range documents {
		if earlier, repeated := first[identify(document)]; repeated {
			faults = append(faults, problem.New("Two documents name one object",
				"In yaml, %s and %s are both %s. Remove or rename one.", earlier.Where, document.Where, document.Ref))
		} else {
			first[identify(document)] = document
		}
	}
	return errors.Join(faults[:min(len(faults), mostFaults)]...)
}
