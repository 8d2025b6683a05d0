package kustomize

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The library fetches a file by its URL without asking the file system, so such a file cannot be served with quotes.
// This file fetches it for the second build, and serves it as a local file of the kustomization that names it.

// fetchedFiles has the texts of the files that kustomizations name by URL.
type fetchedFiles map[string]string

// webReferencesIn returns the entries of a kustomization file that name YAML by its URL. Any other file has none.
func webReferencesIn(path, text string) references {
	var k types.Kustomization
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) || k.Unmarshal([]byte(text)) != nil {
		return nil
	}
	return slices.DeleteFunc(referencesOf(&k), func(r reference) bool { return !r.isYAML() || !webAddress.MatchString(r.target) })
}

// fileAddress matches a URL that surely names a file.
var fileAddress = regexp.MustCompile(`(?i)\.(ya?ml|json)(\?|$)`)

// add fetches the files that the first build's kustomizations name in a role that passes the test.
func (fetched fetchedFiles) add(ctx context.Context, files *fileSystem, isWanted func(role) bool) error {
	for path, text := range files.served {
		for _, r := range webReferencesIn(path, text) {
			if _, isFetched := fetched[r.target]; isFetched || !isWanted(r.role) {
				continue
			}
			content, err := fetch(ctx, r.target)
			// Leave a Git repository to the library, whose git program may reach it where a plain request does not.
			mayBeRepository := r.mayBeFolder() && !fileAddress.MatchString(r.target)
			if err != nil && !mayBeRepository {
				return explain(err, files, files.root)
			}
			fetched[r.target] = content
		}
	}
	return nil
}

func fetch(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %s", withoutCredentials(address), response.Status)
	}
	content, err := io.ReadAll(response.Body)
	return string(content), err
}

// withLocalCopies returns the text of a kustomization with a local file in place of each URL whose text has something
// to quote, and lays those files beside it.
func (fetched fetchedFiles) withLocalCopies(files *fileSystem, path, text string) string {
	entries := slices.DeleteFunc(webReferencesIn(path, text), func(r reference) bool { return quoteValues(fetched[r.target]) == fetched[r.target] })
	if len(entries) == 0 {
		return text
	}
	kustomization, err := yaml.Parse(text)
	if err != nil {
		return text
	}
	for i, r := range entries {
		steps := strings.FieldsFunc(r.field, func(c rune) bool { return strings.ContainsRune("[].", c) })
		if entry, _ := kustomization.Pipe(yaml.Lookup(steps...)); entry != nil {
			entry.YNode().Value = fmt.Sprintf("kubemorph-fetched-%d.yaml", i)
			files.lay(filepath.Join(filepath.Dir(path), entry.YNode().Value), fetched[r.target])
		}
	}
	editValues(kustomization.YNode(), "", quoteIfFolded)
	return kustomization.MustString()
}
