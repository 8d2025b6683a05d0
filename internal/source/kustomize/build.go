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
	"sigs.k8s.io/kustomize/kyaml/filesys"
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
	// AddsManagedBy labels each object as Kustomize's.
	AddsManagedBy bool
}

// layout is how a build's objects are ordered and written.
type layout struct {
	order krusty.ReorderOption
	// keepsSpelling is whether an unquoted 1.10 is written so, and not as the library's 1.1.
	keepsSpelling bool
}

// building admits one build at a time, since the library keeps its schemas in package variables.
var building = make(chan struct{}, 1)

// Build returns the objects as a YAML text.
func Build(ctx context.Context, source Source) (string, error) {
	documents, err := buildInTurn(ctx, source, layout{order: krusty.ReorderOptionUnspecified, keepsSpelling: true})
	return strings.Join(documents, "---\n"), err
}

// BuildEach returns each object as Kustomize's library prints it, and in the order of the kustomization.
// It is for a caller whose texts must not differ from another program's, although they spell 1.10 as 1.1.
func BuildEach(ctx context.Context, source Source) ([]string, error) {
	return buildInTurn(ctx, source, layout{order: krusty.ReorderOptionNone})
}

func buildInTurn(ctx context.Context, source Source, how layout) ([]string, error) {
	interrupted := func() error {
		return problem.New("The build was interrupted", "The kustomization was not built: %w.", context.Cause(ctx))
	}
	select {
	case building <- struct{}{}:
	case <-ctx.Done():
		return nil, interrupted()
	}
	// The library takes no context, and waits for a remote file without limit.
	var documents []string
	done := make(chan error, 1)
	go func() {
		defer func() { <-building }()
		done <- problem.Guard(func() (err error) {
			documents, err = build(ctx, source, how)
			return err
		})
	}()
	select {
	case err := <-done:
		return documents, err
	case <-ctx.Done():
		return nil, interrupted()
	}
}

func build(ctx context.Context, source Source, how layout) ([]string, error) {
	files, err := newFileSystem(source)
	if err != nil {
		return nil, err
	}
	if err := check(files, source); err != nil {
		return nil, err
	}
	options := optionsFor(files)
	options.Reorder, options.AddManagedbyLabel = how.order, source.AddsManagedBy
	objects, err := runWith(options, files, files.root)
	if err != nil {
		return nil, explain(err, files, files.root)
	}
	writeObject := write
	if how.keepsSpelling {
		writeObject = writeExactly
		objects, err = keepSpelling(ctx, objects, options, files)
		if err != nil {
			return nil, err
		}
	}
	var documents []string
	for _, object := range objects.Resources() {
		text, err := writeObject(object)
		if err != nil {
			return nil, explain(fmt.Errorf("%s %s cannot be written: %w", object.GetKind(), object.GetName(), err), files, files.root)
		}
		documents = append(documents, text)
	}
	return documents, nil
}

// optionsFor returns kubectl's options, which allow only the built-in plugins.
func optionsFor(files *fileSystem) *krusty.Options {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	if files.allowOutside {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	return options
}

// run builds one folder.
func run(files *fileSystem, folder string) (resmap.ResMap, error) {
	return runWith(optionsFor(files), files, folder)
}

func runWith(options *krusty.Options, files filesys.FileSystem, folder string) (objects resmap.ResMap, err error) {
	// The schema that an earlier kustomization named would otherwise go on deciding how lists merge.
	openapi.ResetOpenAPI()
	defer func() {
		// The library panics on some malformed input.
		if cause := recover(); cause != nil {
			objects, err = nil, panicked{cause}
		}
	}()
	return krusty.MakeKustomizer(options).Run(files, folder)
}
