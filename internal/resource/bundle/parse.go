package bundle

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/scalars"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	mostObjects = 10_000
	// mostFaults keeps a text that is wrong throughout from filling the screen.
	mostFaults = 10
)

// Parser reads each text once, since one process sees the same text in several requests. Its zero value is ready.
type Parser struct{ texts sync.Map }

func (p *Parser) read(text string) ([]yamldoc.Document, error) {
	once, _ := p.texts.LoadOrStore(text, sync.OnceValues(func() ([]yamldoc.Document, error) {
		documents, err := yamldoc.ReadAsWritten(text)
		documents = slices.DeleteFunc(yamldoc.Flatten(documents), yamldoc.Document.Blank)
		for i, document := range documents {
			documents[i].Value = scalars.WithKnownTexts(document)
		}
		return documents, err
	}))
	parse, _ := once.(func() ([]yamldoc.Document, error))
	return parse()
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

// Documents reads the YAML, and gives the namespace to the objects that name none.
func (p *Parser) Documents(source Source) ([]change.Desired, error) {
	all, err := p.read(source.YAML)
	if err != nil {
		return nil, problem.New("Invalid YAML", "%s: %s.", source.name(), strings.TrimSuffix(err.Error(), "."))
	}
	if len(all) > mostObjects {
		return nil, problem.New("There are too many objects", "In %s there are %d objects, and one resource takes %d. Split it.", source.name(), len(all), mostObjects)
	}
	if err := checkNames(all, source.name()); err != nil {
		return nil, err
	}
	clusterScoped := definedClusterScoped(all)
	documents := make([]change.Desired, len(all))
	for i, document := range all {
		manifest := payload.Object(document.Value)
		if !source.NoHooks {
			manifest = withHelmAnnotations(manifest, document.ListAnnotations)
		}
		ref := cluster.RefOf(manifest)
		ref.Namespace = cmp.Or(ref.Namespace, source.Namespace)
		if ref.GroupKind().ClusterScoped() || clusterScoped[ref.GroupKind()] {
			ref.Namespace = ""
		}
		documents[i] = change.Desired{
			Key: change.KeyOf(ref, manifest), Where: document.Where(), Origin: document.Origin, Ref: ref,
			Manifest: object.WithName(manifest, ref), SourceText: payload.Object(document.SourceText),
			InCRDsFolder: ref.GroupKind() == kinds.CRD && crdsFolder.MatchString(document.Origin),
		}
	}
	return withoutRepeats(documents), nil
}

// crdsFolder matches the path of a file in the crds/ folder of a chart or a subchart.
var crdsFolder = regexp.MustCompile(`^[^/]+(/charts/[^/]+)*/crds/`)

// withHelmAnnotations gives an item the annotations by which Helm makes a hook of its whole list.
func withHelmAnnotations(manifest, ofList map[string]any) map[string]any {
	if ofList[change.HookAnnotation] == nil {
		return manifest
	}
	for _, key := range change.HelmAnnotations {
		if ofList[key] != nil {
			manifest = payload.With(manifest, ofList[key], "metadata", "annotations", key)
		}
	}
	return manifest
}

// withoutRepeats makes one object of equal documents, such as a subchart that is used twice gives.
func withoutRepeats(documents []change.Desired) []change.Desired {
	var distinct []change.Desired
	positions := map[string][]int{}
	for _, document := range documents {
		at := slices.IndexFunc(positions[document.Key], func(i int) bool {
			return payload.Equal(distinct[i].Manifest, document.Manifest) && payload.Equal(distinct[i].SourceText, document.SourceText)
		})
		// Two documents with one generateName are meant as two objects.
		if at < 0 || document.Ref.Name == "" {
			positions[document.Key] = append(positions[document.Key], len(distinct))
			distinct = append(distinct, document)
			continue
		}
		first := &distinct[positions[document.Key][at]]
		first.InCRDsFolder = first.InCRDsFolder || document.InCRDsFolder
	}
	return distinct
}

func checkNames(all []yamldoc.Document, name string) error {
	var faults []error
	for _, source := range all {
		if _, ok := source.Value.(map[string]any); !ok {
			faults = append(faults, problem.New("Invalid manifest",
				"In %s, %s is not an object with apiVersion, kind and metadata. If it is a file's name, wrap it in file().", name, source.Where()))
		} else if err := object.CheckName(source.Value, "In "+name+", "+source.Where(), ""); err != nil {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults[:min(len(faults), mostFaults)]...)
}

func definedClusterScoped(all []yamldoc.Document) map[kinds.Kind]bool {
	clusterScoped := map[kinds.Kind]bool{}
	for _, source := range all {
		if manifest, _ := source.Value.(map[string]any); kinds.Of(manifest) == kinds.CRD {
			clusterScoped[kinds.DefinedBy(manifest)] = payload.At(manifest, "spec", "scope") == "Cluster"
		}
	}
	return clusterScoped
}
