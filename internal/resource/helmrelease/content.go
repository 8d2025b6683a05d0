package helmrelease

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

func (p *Provider) documents(id object.Release, text, name string) ([]change.Desired, error) {
	return p.parser.Documents(bundle.Source{YAML: text, Namespace: id.Namespace, Name: name})
}

// contentOf reads a revision's text. The ordinary objects get the release's marks, and the hooks none.
func (p *Provider) contentOf(id object.Release, manifest string, hookFiles []chart.File) (change.Content, error) {
	objects, objectsErr := p.documents(id, manifest, words.Source)
	hooks, hooksErr := p.documents(id, chart.Join(hookFiles), "the chart's hooks")
	content := change.Content{Objects: lastOfEach(objects)}
	for i, desired := range content.Objects {
		content.Objects[i].Manifest, content.Objects[i].InCRDsFolder = id.Mark(desired.Manifest), false
	}
	for _, desired := range hooks {
		if hook, isHook := change.HookOf(desired); isHook {
			content.Hooks = append(content.Hooks, hook)
		}
	}
	return content, errors.Join(objectsErr, hooksErr)
}

// lastOfEach keeps the last of the documents that name one object, since that is the one which Helm leaves in the cluster.
func lastOfEach(documents []change.Desired) []change.Desired {
	last := map[string]int{}
	for i, document := range documents {
		last[document.Key] = i
	}
	var distinct []change.Desired
	for i, document := range documents {
		if last[document.Key] == i {
			distinct = append(distinct, document)
		}
	}
	return distinct
}

// checkDocuments refuses an object that no record could name, and warns of documents that overwrite one another.
func (p *Provider) checkDocuments(ctx context.Context, id object.Release, manifest string) error {
	documents, err := p.documents(id, manifest, words.Source)
	seen := map[string]change.Desired{}
	for _, document := range documents {
		if document.Ref.Name == "" {
			return problem.New("An object has no name", "%s in %s has only a generateName, which Helm allows for hooks alone. Give it a name.", document.Name(), document.Origin)
		}
		if earlier, isRepeated := seen[document.Key]; isRepeated {
			problem.Warn(ctx, problem.New("The chart has an object twice: "+document.Name(), "%s and %s both make %s, and they differ. The second is applied.",
				earlier.Origin, document.Origin, document.Name()))
		}
		seen[document.Key] = document
	}
	return err
}

// definitionsOf reads the crds/ folders. It leaves out what the templates make too.
func (p *Provider) definitionsOf(id object.Release, files []chart.File, content change.Content) ([]change.Desired, error) {
	var all []change.Desired
	for _, file := range files {
		documents, err := p.documents(id, file.Text, file.Path)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			document.InCRDsFolder = true
			// Of two subcharts that ship one CRD, Helm installs the first.
			if !hasKey(all, document.Key) && !hasKey(content.Objects, document.Key) {
				all = append(all, document)
			}
		}
	}
	return all, nil
}

func hasKey(documents []change.Desired, key string) bool {
	return slices.ContainsFunc(documents, func(d change.Desired) bool { return d.Key == key })
}

func byKey(documents []change.Desired) map[string]change.Desired {
	all := make(map[string]change.Desired, len(documents))
	for _, document := range documents {
		all[document.Key] = document
	}
	return all
}
