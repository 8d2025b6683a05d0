package helmlib

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

type files = map[string]string

var library = New(DefaultLimits)

func writeChart(t *testing.T, texts files) string {
	folder := filepath.Join(t.TempDir(), "store")
	all := files{"Chart.yaml": "{apiVersion: v2, name: store, version: 1.0.0}"}
	for name, text := range texts {
		all[name] = text
	}
	for name, text := range all {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return folder
}

func load(t *testing.T, from *Library, texts files) chart.Chart {
	found, err := from.Fetch(t.Context(), chart.Settings{}, chart.Source{Chart: writeChart(t, texts)})
	require.NoError(t, err)
	return found
}

// printed returns what a template prints, by way of the notes.
func printed(t *testing.T, template string, options chart.Options, further files) string {
	texts := files{"templates/NOTES.txt": template}
	for name, text := range further {
		texts[name] = text
	}
	rendering, err := load(t, library, texts).Render(t.Context(), options)
	require.NoError(t, err)
	return rendering.Notes
}

func TestValuesAreMergedInTheOrderOfTheirArguments(t *testing.T) {
	values, err := library.MergeValues(chart.Inputs{
		Texts:     []string{"{a: 1, tree: {kept: 1, both: 1}, list: [1, 2]}", "", "# nothing", "\ufefftree: {both: 2}\r\nlist: [3]\r\n"},
		Set:       []chart.Setting{{Name: "a", Value: "12"}, {Name: "b", Value: "012"}, {Name: "c", Value: "12", Type: "string"}, {Name: "d.e", Value: "[x]", Type: "literal"}},
		Lists:     []chart.ListSetting{{Name: "f", Value: []string{"x", "2"}}, {Name: "g", Value: []string{"outranked"}}},
		Sensitive: []chart.Setting{{Name: "g", Value: "hush"}},
		WriteOnly: []chart.Setting{{Name: "h.i", Value: "gone"}},
	})
	require.NoError(t, err)
	assert.Equal(t, chart.Values{
		Stored: map[string]any{
			"a": int64(12), "b": "012", "c": "12", "d.e": []any{"x"}, "f": []any{"x", int64(2)}, "g": "hush",
			"tree": map[string]any{"kept": 1.0, "both": 2.0}, "list": []any{3.0},
		},
		Sensitive: map[string]any{"g": "hush"},
		WriteOnly: map[string]any{"h": map[string]any{"i": "gone"}},
	}, values)
}

func TestValuesThatCannotBeReadAreNamedAndNotQuoted(t *testing.T) {
	for want, inputs := range map[string]chart.Inputs{
		"values[1] is not valid YAML, at or before line 2": {Texts: []string{"", "a: 1\nb: hush: x"}},
		"wrap it in file()":                        {Texts: []string{"hush.yaml"}},
		`In set_sensitive, the entry named "word"`: {Sensitive: []chart.Setting{{Name: "word", Value: "a,hush"}}},
	} {
		_, err := library.MergeValues(inputs)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestNullsAreAsInHelm3(t *testing.T) {
	given := map[string]any{"removed": nil, "extra": nil, "tree": map[string]any{"removed": nil}, "cache": map[string]any{"byUser": nil}}
	got := printed(t, `{{ toJson .Values }}`, chart.Options{Values: given}, files{
		"values.yaml":              "{unset: null, removed: 1, tree: {unset: null, removed: 1}, cache: {byParent: null}}",
		"charts/cache/Chart.yaml":  "{apiVersion: v2, name: cache, version: 1.0.0}",
		"charts/cache/values.yaml": "{byUser: 1, byParent: 1, unset: null}",
	})
	assert.JSONEq(t, `{"unset": null, "extra": null, "tree": {"unset": null}, "cache": {"unset": null, "global": {}}}`, got)
}

func TestDocumentsAreTrimmedSortedAndSetApartFromHooks(t *testing.T) {
	rendering, err := load(t, library, files{
		"templates/a.yaml": "\n{kind: Deployment}  \n\n---\n{kind: Secret}\n",
		"templates/b.yaml": "{kind: Pod, metadata: {annotations: {helm.sh/hook: test}}}\n\n",
		"crds/c.yaml":      "kind: CustomResourceDefinition\n",
	}).Render(t.Context(), chart.Options{})
	require.NoError(t, err)
	assert.Equal(t, "---\n# Source: store/templates/a.yaml\n{kind: Secret}\n---\n# Source: store/templates/a.yaml\n{kind: Deployment}\n", chart.Join(rendering.Documents))
	assert.Equal(t, []chart.Hook{{File: chart.File{Path: "store/templates/b.yaml", Text: "{kind: Pod, metadata: {annotations: {helm.sh/hook: test}}}"}, IsTest: true}}, rendering.Hooks)
	assert.Equal(t, []chart.File{{Path: "store/crds/c.yaml", Text: "kind: CustomResourceDefinition\n"}}, rendering.CRDs)
}

func TestTemplatesSeeTheClusterAndTheCRDsThatAreInstalledFirst(t *testing.T) {
	const template = `{{ with .Capabilities }}{{ .KubeVersion }} {{ .KubeVersion.Minor }} {{ .KubeVersion.GitVersion }} {{ .HelmVersion.Version }} ` +
		`{{ .APIVersions.Has "apps/v1" }} {{ .APIVersions.Has "a.test/v1/Widget" }} {{ has "b.test/v1" .APIVersions }}{{ end }}`
	crds := files{"crds/a.yaml": "{kind: CustomResourceDefinition, spec: {group: a.test, names: {kind: Widget}, versions: [{name: v1, served: true}]}}"}
	assert.Equal(t, "v1.20.0 20 v1.20.0 v3.18 true false false", printed(t, template, chart.Options{HelmVersion: "v3.18"}, crds))

	live := chart.Capabilities{Version: "v1.34.3-eks", Major: "1", Minor: "34+", Kinds: map[string][]string{"b.test/v1": {"Gadget"}}}
	assert.Equal(t, "v1.34.3-eks 34+ v1.34.3-eks v3.15 false true true", printed(t, template, chart.Options{HelmVersion: "v3.15", Capabilities: live, InstallsCRDs: true}, crds))
}

func TestEachDrawDiffersBetweenTheStandInsAndIsTheSameEveryTime(t *testing.T) {
	for _, call := range []string{
		"randAlphaNum 5", "randAlpha 5", "randNumeric 5", "randAscii 5", "randBytes 5", "randInt 0 2", `shuffle "abc"`, "uuidv4", `now | date "2006"`, `now | date "05"`,
		"ago now", `bcrypt "a"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, `genPrivateKey "ecdsa"`, `(genCA "a" 1).Cert`, `(genSignedCert "a" nil nil 1 (genCA "a" 1)).Key`,
	} {
		found := load(t, library, files{"templates/NOTES.txt": "{{ " + call + " }}"})
		render := func(draws chart.Draws) *chart.Rendering {
			rendering, err := found.Render(t.Context(), chart.Options{Draws: draws})
			require.NoError(t, err, call)
			return rendering
		}
		assert.True(t, render(chart.RealDraws).HasDraws, call)
		first := render(chart.FirstStandIns).Notes
		assert.Equal(t, first, render(chart.FirstStandIns).Notes, call)
		assert.NotEqual(t, first, render(chart.SecondStandIns).Notes, call)
	}
	assert.Equal(t, "[a b c] [1 2 3]", printed(t, `{{ $d := dict "c" 3 "a" 1 "b" 2 }}{{ keys $d }} {{ values $d }}`, chart.Options{}, nil))
}

func TestAnUnsettledLookupCountsForEachTemplateThatIncludesIt(t *testing.T) {
	lookup := func(_ context.Context, _, _, _, name string) (map[string]any, bool, error) {
		return map[string]any{"name": name}, name == "own", nil
	}
	rendering, err := load(t, library, files{
		"templates/_helpers.tpl": `{{ define "theirs" }}{{ (lookup "v1" "Secret" "" "theirs").name }}{{ end }}`,
		"templates/secret.yaml":  `a: {{ include "theirs" . }}`,
		"templates/web.yaml":     `a: {{ include (print .Template.BasePath "/secret.yaml") . | quote }}`,
		"templates/own.yaml":     `a: {{ (lookup "v1" "Secret" "" "own").name }}`,
	}).Render(t.Context(), chart.Options{Lookup: lookup})
	require.NoError(t, err)
	assert.Equal(t, []string{"store/templates/secret.yaml", "store/templates/web.yaml"}, rendering.Unsettled)
	assert.Contains(t, rendering.Documents, chart.File{Path: "store/templates/web.yaml", Text: `a: "a: theirs"`})
}

func TestAnUnsettledLookupThatIsPutIntoTheValuesCountsForEveryTemplate(t *testing.T) {
	lookup := func(context.Context, string, string, string, string) (map[string]any, bool, error) {
		return map[string]any{}, false, nil
	}
	const finds, stores = `{{ lookup "v1" "Secret" "" "theirs" | len }}`, `{{ with lookup "v1" "Secret" "" "theirs" }}{{ $_ := set $.Values "x" . }}{{ end }}`
	for helper, caller := range map[string]string{stores: `a: {{ include "it" . }}`, finds: `a: {{ set .Values "x" (include "it" .) | len }}`} {
		rendering, err := load(t, library, files{
			"templates/_helpers.tpl": `{{ define "it" }}` + helper + `{{ end }}`,
			"templates/writes.yaml":  caller,
			"templates/reads.yaml":   `a: {{ .Values.x }}`,
		}).Render(t.Context(), chart.Options{Lookup: lookup})
		require.NoError(t, err)
		assert.Equal(t, []string{"store/templates/reads.yaml", "store/templates/writes.yaml"}, rendering.Unsettled, helper)
	}
}

func TestAFailureRestsOnTheClusterOnlyIfAnotherClusterWouldGetFurther(t *testing.T) {
	const asks = `{{ if not (.Capabilities.APIVersions.Has "a.test/v1") }}%s{{ end }}`
	for template, want := range map[string]bool{
		strings.Replace(asks, "%s", `{{ fail "no operator" }}`, 1):         true,
		strings.Replace(asks, "%s", "", 1) + `{{ required "a name" nil }}`: false,
	} {
		_, err := load(t, library, files{"templates/a.yaml": template}).Render(t.Context(), chart.Options{})
		refusal, isRefusal := errors.AsType[*chart.RenderError](err)
		require.True(t, isRefusal, err)
		assert.Equal(t, want, refusal.RestsOnCluster, template)
	}
}

func TestAChartReadsNothingOutsideItself(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema's URL was read") }))
	defer server.Close()
	outside := filepath.Join(t.TempDir(), "outside.json")
	require.NoError(t, os.WriteFile(outside, []byte("{}"), 0o644))
	for want, texts := range map[string]files{
		`"env" not defined`:       {"templates/a.yaml": `{{ env "HOME" }}`},
		`"expandenv" not defined`: {"templates/a.yaml": `{{ expandenv "$HOME" }}`},
		server.URL:                {"values.schema.json": `{"$ref": "` + server.URL + `/a.json"}`},
		"outside.json":            {"values.schema.json": `{"$ref": "file://` + filepath.ToSlash(outside) + `"}`},
	} {
		_, err := load(t, library, texts).Render(t.Context(), chart.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestABoundedFunctionGivesItsUsualResult(t *testing.T) {
	for template, want := range map[string]string{
		`{{ concat (list 1) (list) (list "a") }} {{ concat (list) (list) }}`:        "[1 a] []",
		`{{ cat 1 nil "a" }}|{{ quote nil }}|{{ quote 1 "a" }}`:                     `1 a||"1" "a"`,
		`{{ join "," (list 1 2) }} {{ join "," nil }}{{ replace "a" "b" "aa" }}`:    "1,2 bb",
		`{{ printf "%s-%d" "a" 1 }} {{ print 1 2 "a" }} {{ b64enc "a" }}`:           "a-1 1 2a YQ==",
		`{{ until 2 }} {{ untilStep 30000000 30000003 1 }} {{ untilStep 0 1 0 }}`:   "[0 1] [30000000 30000001 30000002] []",
		`{{ seq 2 }}|{{ seq 30000000 30000001 }}|{{ seq 0 10000000 20000000 }}`:     "1 2|30000000 30000001|0 10000000 20000000",
		`{{ repeat 2 "a" }}{{ indent 1 "b" }}{{ nindent 1 "c" }}`:                   "aa b\n c",
		`{{ list (randAlpha 1) (randAlphaNum 2) (randNumeric 3) | join "" | len }}`: "6",
		`{{ randAscii 1 | len }} {{ randBytes 3 | len }}`:                           "1 4",
	} {
		assert.Equal(t, want, printed(t, template, chart.Options{}, nil), template)
	}
}

func TestARenderingEndsAtItsLimits(t *testing.T) {
	for template, want := range map[string]string{
		`{{ repeat 1000000 "\n" | indent 1000000 }}`:                          "more than the limit",
		`{{ until 2000000000 }}`:                                              "more than the limit",
		`{{ untilStep 0 2000000000 1 }}`:                                      "more than the limit",
		`{{ seq 2000000000 }}`:                                                "more than the limit",
		`{{ repeat 1000000 (repeat 100 "a") }}`:                               "more than the limit",
		`{{ $a := "ab" }}{{ range until 40 }}{{ $a = print $a $a }}{{ end }}`: "longer than the limit",
	} {
		_, err := load(t, library, files{"templates/a.yaml": template}).Render(t.Context(), chart.Options{})
		require.ErrorContains(t, err, want, template)
	}

	hasty := DefaultLimits
	hasty.RenderTime = time.Millisecond
	const endless = `{{ range until 1000000 }}{{ range until 1000000 }}{{ end }}{{ end }}`
	_, err := load(t, &Library{hasty}, files{"templates/a.yaml": endless}).Render(t.Context(), chart.Options{})
	require.ErrorContains(t, err, "stopped at the limit of 1ms")

	frugal := DefaultLimits
	frugal.RenderMemory = 16 * mebibyte
	const greedy = `{{ range until 100000 }}{{ repeat 100000 "a" }}{{ end }}`
	runtime.GC()
	_, err = load(t, &Library{frugal}, files{"templates/a.yaml": greedy}).Render(t.Context(), chart.Options{})
	require.ErrorContains(t, err, "stopped at the limit of 16 MiB")
}

func TestADigestAndARecordTellAnEditedChart(t *testing.T) {
	original := files{"values.yaml": "a: 1", "templates/a.yaml": "a: 1", "charts/cache/Chart.yaml": "{apiVersion: v2, name: cache, version: 1.0.0}"}
	installed := load(t, library, original)
	rendering, err := installed.Render(t.Context(), chart.Options{})
	require.NoError(t, err)
	assert.Equal(t, installed.Facts().Digest, load(t, library, original).Facts().Digest)
	assert.True(t, load(t, library, original).IsRecordedAs(rendering.RecordedChart, false))

	for name, isInRecord := range map[string]bool{"values.yaml": true, "templates/a.yaml": true, "files/new.txt": true, "charts/cache/values.yaml": false} {
		edited := maps.Clone(original)
		edited[name] = "a: 2"
		found := load(t, library, edited)
		assert.NotEqual(t, installed.Facts().Digest, found.Facts().Digest, name)
		assert.Equal(t, !isInRecord, found.IsRecordedAs(rendering.RecordedChart, false), name)
	}
}

func TestTheLinterReportsErrorsAndNoAdvice(t *testing.T) {
	require.NoError(t, load(t, library, files{"values.yaml": "a: 1"}).Lint(nil, "shop"))
	require.ErrorContains(t, load(t, library, files{"templates/a.yaml": "a: {{ .Values.b.c }}"}).Lint(nil, "shop"), "nil pointer")
}
