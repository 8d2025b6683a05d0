package kustomize

import (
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

func TestRestoringTheSpellingLeavesAGeneratorsFileAndNameAlone(t *testing.T) {
	source := Source{Files: texts{
		top:        "configMapGenerator: [{name: settings, files: [app.yaml]}]",
		"app.yaml": "version:   1.10 # as typed\n",
	}}
	asKustomizePrints, err := BuildEach(t.Context(), source)
	require.NoError(t, err)
	require.Contains(t, asKustomizePrints[0], "version:   1.10 # as typed\n")
	assert.Equal(t, asKustomizePrints[0], built(t, source))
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
		top: "{resources: [versions.yaml], transformers: [labels.yaml], generatorOptions: {disableNameSuffixHash: True}}",
		"labels.yaml": "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: team}, " +
			"labels: {team: shop}, fieldSpecs: [{path: metadata/labels, create: True}]}",
		"versions.yaml": "# An empty document comes first.\n---\n---\n" + versions,
	}})
	assert.Contains(t, text, "  app: 1.10\n")
	assert.Contains(t, text, "    team: shop\n")
}
