// Package kustomize builds a kustomization with Kustomize's own library, as `kubectl kustomize` does.
// It runs no plugin, fetches nothing unless allowed to, and words each failure without a secret.
package kustomize

import (
	"context"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Source says what to build.
type Source struct {
	// Path is the kustomization's folder or, with AllowRemote, its Git address. If it is "", Files are all there is.
	Path string
	// Files are texts by their names relative to Path. They take the place of those on disk.
	Files       map[string]string
	AllowRemote bool
	// AllowOutside lets a kustomization read files outside its own folder.
	AllowOutside bool
}

// building admits one build at a time, since the library keeps its schemas in package variables.
var building = make(chan struct{}, 1)

// Build returns the objects as a YAML text.
func Build(ctx context.Context, source Source) (string, error) {
	interrupted := func() error {
		return problem.New("The build was interrupted", "The kustomization was not built: %w.", context.Cause(ctx))
	}
	select {
	case building <- struct{}{}:
	case <-ctx.Done():
		return "", interrupted()
	}
	// The library takes no context, and waits for a remote file without limit.
	var text string
	done := make(chan error, 1)
	go func() {
		defer func() { <-building }()
		done <- problem.Guard(func() (err error) {
			text, err = build(source)
			return err
		})
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", interrupted()
	}
}

func build(source Source) (string, error) {
	files, err := newFileSystem(source)
	if err != nil {
		return "", err
	}
	if err := check(files, source); err != nil {
		return "", err
	}
	objects, err := run(files, files.root)
	if err != nil {
		return "", explain(err, files, files.root)
	}
	var documents []string
	for _, object := range objects.Resources() {
		text, err := write(object)
		if err != nil {
			return "", explain(fmt.Errorf("%s %s cannot be written: %w", object.GetKind(), object.GetName(), err), files, files.root)
		}
		documents = append(documents, text)
	}
	return strings.Join(documents, "---\n"), nil
}

// run builds one folder with kubectl's options, which allow only the built-in plugins.
func run(files *fileSystem, folder string) (objects resmap.ResMap, err error) {
	// The schema that an earlier kustomization named would otherwise go on deciding how lists merge.
	openapi.ResetOpenAPI()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	if files.allowOutside {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	defer func() {
		// The library panics on some malformed input.
		if cause := recover(); cause != nil {
			objects, err = nil, panicked{cause}
		}
	}()
	return krusty.MakeKustomizer(options).Run(files, folder)
}
