package kustomize

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const versions = "{apiVersion: v1, kind: ConfigMap, metadata: {name: versions}, data: {app: 1.10, account: 012345670123, api: 1.1, port: 8080}}"

func TestAJSONPatchKeepsTheSpellingOfItsValuesAndOfTheObject(t *testing.T) {
	const operations = "- {op: add, path: /data/chart, value: 2.20}\n- {op: copy, from: /data/app, path: /data/copy}\n"
	for name, patch := range map[string]string{
		"in a file":      "path: patch.yaml",
		"inline":         "patch: |\n    - {op: add, path: /data/chart, value: 2.20}\n    - {op: copy, from: /data/app, path: /data/copy}",
		"inline as JSON": `patch: '[{"op": "add", "path": "/data/chart", "value": 2.20}, {"op": "copy", "from": "/data/app", "path": "/data/copy"}]'`,
	} {
		text := built(t, Source{Files: texts{
			top:             "resources: [versions.yaml]\npatches:\n- target: {name: versions}\n  " + patch,
			"versions.yaml": versions,
			"patch.yaml":    operations,
		}})
		assert.Contains(t, text, "data:\n  account: 012345670123\n  api: 1.1\n  app: 1.10\n  chart: 2.20\n  copy: 1.10\n  port: 8080\n", name)
	}
}

func TestAValueThatAJSONPatchReplacesHasTheNewSpelling(t *testing.T) {
	text := built(t, Source{Files: texts{
		top:             "{resources: [versions.yaml], patches: [{target: {name: versions}, path: patch.yaml}]}",
		"versions.yaml": versions,
		"patch.yaml":    "- {op: replace, path: /data/app, value: 1.1}",
	}})
	assert.Contains(t, text, "  app: 1.1\n")
}

// patched returns the sources of an object that an unrelated JSON patch changes. More is further text of the kustomization.
func patched(object, more string) Source {
	return Source{Files: texts{
		top:           "resources: [object.yaml]\npatches: [{target: {name: it}, path: patch.yaml}]\n" + more,
		"object.yaml": object,
		"patch.yaml":  "\n[{op: add, path: /added, value: 0644}, {op: add, path: /face, value: 😀}]",
	}}
}

func TestAJSONPatchKeepsLargeNumbersAnnotationsAndTypes(t *testing.T) {
	text := built(t, patched(`{apiVersion: example.test/v1, kind: Widget, metadata: {name: it, annotations: {account: 123456789012, v: 1.10}},
  spec: {big: 9007199254740993, bytes: 10485760, quoted: "10485760", small: 0.00001}}`, ""))
	assert.Contains(t, text, "added: 0644\n")
	assert.Contains(t, text, "    account: \"123456789012\"\n    v: \"1.10\"\n")
	assert.Contains(t, text, "  big: 9007199254740993\n  bytes: 10485760\n  quoted: \"10485760\"\n  small: 0.00001\n")
}

func TestAFoldedTextGainsNoBlankLine(t *testing.T) {
	const script = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: it}\ndata:\n  run: >\n    first\n      indented\n    last\n"
	plain := Source{Files: texts{top: "resources: [object.yaml]", "object.yaml": script}}
	for _, source := range []Source{plain, patched(script, "")} {
		assert.Contains(t, built(t, source), "  run: |\n    first\n      indented\n    last\n")
	}
}

func TestAReplacementAfterAJSONPatchCopiesTheWrittenSpelling(t *testing.T) {
	source := patched("{apiVersion: v1, kind: ConfigMap, metadata: {name: it}, data: {account: 012345670123, role: 'iam:ID:role'}}",
		"replacements: [{path: copy.yaml}]")
	source.Files["copy.yaml"] = "- source: {name: it, fieldPath: data.account}\n" +
		"  targets: [{select: {name: it}, fieldPaths: [data.role], options: {delimiter: ':', index: 1, create: True}}]"
	assert.Contains(t, built(t, source), "  account: 012345670123\n  role: iam:012345670123:role\n")
}

func TestAnObjectAndAJSONPatchFromAURLKeepTheirSpelling(t *testing.T) {
	served := texts{
		"/object":       "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}, data: {account: 123456789012, version: 1.10}}",
		"/object/other": "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}",
		"/patch":        "- {op: add, path: /data/mode, value: 0644}",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, served[r.URL.Path])
	}))
	defer server.Close()
	const kustomization = "resources: [URL/object, URL/object/other]\npatches: [{target: {name: it}, path: URL/patch}]\n" +
		"buildMetadata: [originAnnotations]\ncommonAnnotations: {source: URL/object}"
	text := built(t, Source{AllowRemote: true, Files: texts{top: strings.ReplaceAll(kustomization, "URL", server.URL)}})
	assert.Contains(t, text, "  account: 123456789012\n  mode: 0644\n  version: 1.10\n")
	assert.Contains(t, text, "  name: other\n")
	assert.Equal(t, 4, strings.Count(text, server.Listener.Addr().String()), "each object has its origin and its source")
}

func TestKeepingTheSpellingLeavesAGeneratorsFileAndNameAlone(t *testing.T) {
	source := patched("{apiVersion: v1, kind: Service, metadata: {name: it}}",
		"configMapGenerator: [{name: settings, files: [a.yaml]}]\nsecretGenerator: [{name: login, files: [b.yaml]}]")
	source.Files["a.yaml"] = "kind: Settings\nversion:   1.10 # as typed\n"
	source.Files["b.yaml"] = "kind: Login\npin:   0123\n"
	asKustomizePrints, err := BuildEach(t.Context(), source)
	require.NoError(t, err)
	require.Len(t, asKustomizePrints, 3)
	require.Contains(t, asKustomizePrints[1], "version:   1.10 # as typed\n")
	text := built(t, source)
	assert.Contains(t, text, asKustomizePrints[1])
	assert.Contains(t, text, asKustomizePrints[2])
}

func TestABuildThatDependsOnARespeltValueIsRefusedByItsFile(t *testing.T) {
	_, err := Build(t.Context(), Source{Files: texts{
		top:             "{resources: [versions.yaml], patches: [{target: {name: versions}, path: patch.yaml}]}",
		"versions.yaml": versions,
		"patch.yaml":    "- {op: test, path: /data/app, value: 1.1}",
	}})
	require.ErrorContains(t, err, "such as 1.10 or 0644 in versions.yaml")
}

func TestKustomizesOwnSwitchesMayBeSpeltInAnyWay(t *testing.T) {
	text := built(t, Source{Files: texts{
		top: "{kind: Kustomization, resources: [versions.yaml], transformers: [labels.yaml], generatorOptions: {disableNameSuffixHash: True}, " +
			"patches: [{target: {name: versions}, patch: '- {op: remove, path: /data/api}'}]}",
		"labels.yaml": "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: team}, " +
			"labels: {team: shop}, fieldSpecs: [{path: metadata/labels, create: True}]}",
		"versions.yaml": "# An empty document comes first.\n---\n---\n" + versions,
	}})
	assert.Contains(t, text, "  app: 1.10\n")
	assert.Contains(t, text, "    team: shop\n")
}
