package kustomize

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	top      = "kustomization.yaml"
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: green}}"
	login    = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: secret-word}}"
)

type texts = map[string]string

func onDisk(t *testing.T, files texts) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return folder
}

func built(t *testing.T, source Source) string {
	text, err := Build(t.Context(), source)
	require.NoError(t, err)
	return text
}

func TestFilesAreLaidOverAFolderAndItsLinkedBases(t *testing.T) {
	folder := onDisk(t, texts{
		"shared/" + top: "resources: [settings.yaml]", "shared/settings.yaml": settings, "prod/" + top: "resources: [../base]",
	})
	require.NoError(t, os.Symlink("shared", filepath.Join(folder, "base")))
	source := Source{Path: filepath.Join(folder, "prod")}
	assert.Contains(t, built(t, source), "colour: green")

	source.Files = texts{"./" + top: "{resources: [../base], namePrefix: a-}", "../base/settings.yaml": strings.Replace(settings, "green", "red", 1)}
	assert.Equal(t, "apiVersion: v1\ndata:\n  colour: red\nkind: ConfigMap\nmetadata:\n  name: a-settings\n", built(t, source))
}

func TestAFileWhoseNameReadsAsAGitAddressIsLocal(t *testing.T) {
	const vendored = "addon@v1.2.0/settings.yaml"
	assert.Contains(t, built(t, Source{Path: onDisk(t, texts{top: "resources: [" + vendored + "]", vendored: settings})}), "colour: green")

	// The second copy fails to load, and must not be fetched instead.
	t.Setenv("PATH", "")
	_, err := Build(t.Context(), Source{Files: texts{top: "resources:\n- first.yaml\n- " + vendored, "first.yaml": settings, vendored: settings}})
	require.ErrorContains(t, err, "settings")
	assert.NotContains(t, err.Error(), "git'")
}

func TestFilesAloneSeeNothingOfTheDisk(t *testing.T) {
	folder := onDisk(t, texts{top: "resources: [settings.yaml]", "settings.yaml": settings})
	_, err := Build(t.Context(), Source{Files: texts{top: fmt.Sprintf("resources: [..%s]", folder)}})
	assert.ErrorContains(t, err, "does not exist")
}

func TestOneBuildsSchemaDoesNotReachTheNext(t *testing.T) {
	files := texts{
		"w.yaml": "{apiVersion: a.test/v1, kind: Widget, metadata: {name: w}, parts: [{name: first}]}",
		"p.yaml": "{apiVersion: a.test/v1, kind: Widget, metadata: {name: w}, parts: [{name: second}]}",
		"schema.json": `{"definitions": {"w": {"x-kubernetes-group-version-kind": [{"group": "a.test", "version": "v1", "kind": "Widget"}], "properties":
 {"parts": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}`,
		top: "{resources: [w.yaml], patches: [{path: p.yaml}], openapi: {path: schema.json}}",
	}
	assert.Contains(t, built(t, Source{Files: files}), "first")
	files[top] = "{resources: [w.yaml], patches: [{path: p.yaml}]}"
	assert.NotContains(t, built(t, Source{Files: files}), "first")
}

func TestAFailureNamesTheFileAndQuotesNoSecret(t *testing.T) {
	for _, c := range []struct{ kustomization, other, want string }{
		{"resources: [absent.yaml]", "", `^base/kustomization.yaml: resources\[0\] names base/absent.yaml, which does not exist`},
		{"resorces: [x]", "", `^base/kustomization.yaml: unknown field "resorces"`},
		{"resources: x", "", `^base/kustomization.yaml: cannot unmarshal string into resources`},
		{"secretGenerator: [{literals: [a=secret-word", "", `^base/kustomization.yaml: document 1 \(line 1\)`},
		{"", "", `^base/kustomization.yaml: .*is empty`},
		{"resources: [..]", "", `^base/kustomization.yaml: .*cycle`},
		{"resources: [../login.yaml]", "", `outside a kustomization's own folder`},
		{"resources: [x]", "a: b\nstringData: {a: [secret-word", `^base/x: document 1 \(line 2\)`},
		{"resources: [x]", "{apiVersion: v1, kind: Secret, stringData: {a: secret-word}}", `^base/x: missing metadata.name\.`},
		{"resources: [x]", "password=secret-word", `^base/x: `},
		{"resources: [x]", "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: secret-word, a: secret-word}}", `already defined`},
		{"resources: [x, login.yaml]", login, `^base/login.yaml: may not add resource with an already registered id: Secret.v1/login`},
		{"secretGenerator: [{name: a, literals: [a=secret-word, secret-word]}]", "", `secretGenerator\[0\].literals\[1\] is not of the form`},
		{"secretGenerator: [{name: a, literals: [a=secret-word, a=secret-word]}]", "", `^base/kustomization.yaml: .*repeats the key`},
		{"secretGenerator: [{name: a, behavior: merge, literals: [a=secret-word]}]", "", `^base/kustomization.yaml: id Secret a does not exist`},
		{"secretGenerator: [{name: a, envs: [x]}]", "a=secret-word\xff", `\[x\]: it is not UTF-8`},
		{"secretGenerator: [{name: a, files: [a=secret-word]}]", "", `secretGenerator\[0\].files\[0\]`},
		{"patches: [{patch: 'stringData: {a: secret-word}'}]", "", `^base/kustomization.yaml: unable to parse SM or JSON patch from an inline patch`},
		{"patches: [{path: x}]", "stringData: {a: secret-word}", `^base/x: it is neither an object`},
		{"patches: [{path: x}]", login, `^base/kustomization.yaml: no .*Secret.v1/login`},
		{"patchesStrategicMerge: ['stringData: {a: secret-word}']", "", `patchesStrategicMerge\[0\] is neither`},
		{"{resources: [login.yaml], patches: [{path: x}]}", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: [secret-word]}", `^base/kustomization.yaml: `},
		{"{resources: [login.yaml], patches: [{path: x, target: {kind: Secret}}]}", `[{"op": "test", "path": "/stringData/password", "value": "secret-word-2"}]`, `test`},
		{"helmCharts: [{name: a}]", "", `helm_template`},
		{"generators: [x]", "{apiVersion: a.test/v1, kind: Vault, metadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: ./run}'}}}", `generators\[0\] uses the plugin Vault`},
	} {
		_, err := Build(t.Context(), Source{Files: texts{
			top: "resources: [base]", "login.yaml": login, "base/login.yaml": login, "base/" + top: c.kustomization, "base/x": c.other,
		}})
		if assert.Error(t, err, c.kustomization) {
			assert.Regexp(t, c.want, err.Error())
			assert.NotRegexp(t, `secret-|c2VjcmV0|115 101 99|accumulat|/files`, err.Error())
		}
	}
}

func TestNothingIsFetchedUnlessAllowed(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/settings.yaml" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, settings)
	}))
	defer server.Close()
	address := strings.Replace(server.URL, "//", "//me:secret-word@", 1)
	source := func(kustomization string) Source {
		files := texts{
			top: "resources: [base]", "base/" + top: kustomization,
			"base/plugin.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, Path: 'URL'}",
			"base/plugins/p.yaml": `{apiVersion: builtin, kind: PatchTransformer, path: local.yaml,
 metadata: {name: p, annotations: {config.kubernetes.io/local-config: "true"}}}`,
			"base/plugins/" + top: `{resources: [p.yaml], patches: [{target: {name: p}, patch: '[{"op": "add", "path": "/path", "value": "URL"}]'}]}`,
		}
		for name, text := range files {
			files[name] = strings.ReplaceAll(text, "URL", address+"/settings.yaml")
		}
		return Source{Files: files}
	}
	for _, kustomization := range []string{
		"resources: ['URL']", "bases: ['URL']", "components: ['git::URL']", "crds: ['URL']", "configurations: ['URL']", "openapi: {path: 'URL'}",
		"patches: [{path: 'URL'}]", "patchesJson6902: [{path: 'URL'}]", "patchesStrategicMerge: ['URL']", "replacements: [{path: 'URL'}]",
		"configMapGenerator: [{name: a, files: ['key=URL']}]", "secretGenerator: [{name: a, envs: ['URL']}]", "secretGenerator: [{name: a, env: 'URL'}]",
		"generators: ['URL']", "validators: ['URL']", "transformers: [plugin.yaml]", "transformers: [plugins]",
		`generators: ['{apiVersion: builtin, kind: SecretGenerator, metadata: {name: a}, files: ["URL"]}']`,
	} {
		_, err := Build(t.Context(), source(kustomization))
		require.ErrorContains(t, err, "allow_remote", kustomization)
		require.ErrorContains(t, err, server.URL)
	}
	_, err := Build(t.Context(), Source{Path: server.URL + "/team/repo.git"})
	require.ErrorContains(t, err, "allow_remote")
	assert.Zero(t, requests.Load())

	allowed := source("resources: ['URL']")
	allowed.AllowRemote = true
	assert.Contains(t, built(t, allowed), "colour: green")

	allowed.Files["base/"+top] = fmt.Sprintf("resources: ['%s/absent.yaml?token=secret-word']", address)
	_, err = Build(t.Context(), allowed)
	require.ErrorContains(t, err, "404")
	assert.NotContains(t, err.Error(), "secret-word")
}

func TestGitAddressesAreToldFromLocalNames(t *testing.T) {
	for target, want := range map[string]bool{
		"git@git.example.test:team/repo": true, "GitHub.com/team/repo": true, "ssh://git.example.test/repo": true, "file:///repo": true,
		"../base": false, "./github.com/team/repo": false, "web@2.yaml": false, "http-routes": false,
	} {
		assert.Equal(t, want, reference{target: target, role: objects}.isRemote(), target)
	}
}

func TestABuildThatHangsCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		cancel()
		<-release
	}))
	defer server.Close()
	defer close(release)
	_, err := Build(ctx, Source{Files: texts{top: fmt.Sprintf("resources: ['%s/a.yaml']", server.URL)}, AllowRemote: true})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestScalarsKeepTheirSpellingAndTextsTheirBytes(t *testing.T) {
	text := built(t, Source{Files: texts{
		top:         "{resources: [map.yaml], namePrefix: a-, configMapGenerator: [{name: words, files: [words.txt]}]}",
		"map.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}, data: {a: 1.10, b: 012345670123, c: 8080, d: '1.10', e: NO}}",
		"words.txt": "cafe\u0301\n",
	}})
	assert.Contains(t, text, "data:\n  a: 1.10\n  b: 012345670123\n  c: 8080\n  d: \"1.10\"\n  e: \"NO\"\n")
	assert.Contains(t, text, `words.txt: "cafe\u0301\n"`)
}

func TestEveryLineEndGivesTheSameObjects(t *testing.T) {
	const all = settings + "\n---\n" + login + "\n"
	build := func(lineEnd string) string {
		return built(t, Source{Path: onDisk(t, texts{top: "resources: [all.yaml]", "all.yaml": strings.ReplaceAll(all, "\n", lineEnd)})})
	}
	require.Contains(t, build("\n"), "name: login")
	for _, lineEnd := range []string{"\r", "\r\n", "\r\r\n"} {
		assert.Equal(t, build("\n"), build(lineEnd), "%q", lineEnd)
	}
}

func TestAliasesThatExplodeAreRefusedBeforeTheBuild(t *testing.T) {
	bomb := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\na0: &a0 [1, 1]\n"
	for i := range 9 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	for _, kustomization := range []string{
		"resources: [bomb.yaml]", "patches: [{path: bomb.yaml}]",
		fmt.Sprintf("patches: [{patch: %q}]", bomb), fmt.Sprintf("patchesStrategicMerge: [%q]", bomb),
	} {
		_, err := Build(t.Context(), Source{Files: texts{top: kustomization, "bomb.yaml": bomb}})
		require.ErrorContains(t, err, "its aliases expand the YAML past 64 MiB")
	}
	assert.Contains(t, built(t, Source{Files: texts{top: "configMapGenerator: [{name: it, files: [bomb.yaml]}]", "bomb.yaml": bomb}}), "*a8")
}

func TestAFileOutsideTheRootIsReadOnlyIfThatIsAllowed(t *testing.T) {
	source := Source{Path: filepath.Join(onDisk(t, texts{"site/" + top: "resources: [../shared.yaml]", "shared.yaml": settings}), "site")}
	_, err := Build(t.Context(), source)
	require.ErrorContains(t, err, `load_restrictor = "none"`)
	source.AllowOutside = true
	assert.Contains(t, built(t, source), "colour: green")
}

func TestTheManagedByLabelNamesKustomizesRelease(t *testing.T) {
	text := built(t, Source{Files: texts{top: "{resources: [it.yaml], buildMetadata: [managedByLabel]}", "it.yaml": settings}})
	assert.Contains(t, text, "app.kubernetes.io/managed-by: kustomize-v5.8.2\n")

	modules, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	assert.Contains(t, string(modules), "sigs.k8s.io/kustomize/api v0.21.2\n", "managedBy has to follow the library")
}
