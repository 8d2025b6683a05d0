package kustomize

import (
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// role is what Kustomize takes a reference for.
type role int

const (
	// data is a file of any content.
	data role = iota
	// keyed is such a file after a generator's "key=", where a value may stand by mistake.
	keyed
	// document is a file of YAML or JSON.
	document
	// patch is a file, or the patch itself.
	patch
	// objects is a file of objects, or the folder of a kustomization.
	objects
	// plugins is like objects, but they configure plugins, and may stand in the entry itself.
	plugins
)

// reference is an entry that makes Kustomize load something.
type reference struct {
	field, target string
	role          role
}

var (
	webAddress = regexp.MustCompile(`(?i)^https?:`)
	// repository matches each form that Kustomize would hand to git.
	repository = regexp.MustCompile(`(?i)^(git::)?((ssh|https?|file)://|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)
)

func isRepository(target string) bool { return repository.MatchString(target) }

func (r reference) isYAML() bool { return r.role != data && r.role != keyed }

func (r reference) mayBeFolder() bool { return r.role == objects || r.role == plugins }

func (r reference) isRemote() bool {
	if r.mayBeFolder() && isRepository(r.target) {
		return true
	}
	return webAddress.MatchString(r.target)
}

type references []reference

func (all *references) add(field, target string, as role) {
	if target != "" {
		*all = append(*all, reference{field, target, as})
	}
}

func (all *references) addEach(field string, targets []string, as role) {
	for i, target := range targets {
		all.add(fmt.Sprintf("%s[%d]", field, i), target, as)
	}
}

func (all *references) addSources(prefix string, sources types.KvPairSources) {
	for i, source := range sources.FileSources {
		as := data
		if _, path, hasKey := strings.Cut(source, "="); hasKey {
			source, as = path, keyed
		}
		all.add(fmt.Sprintf("%sfiles[%d]", prefix, i), source, as)
	}
	all.addEach(prefix+"envs", sources.EnvSources, data)
	all.add(prefix+"env", sources.EnvSource, data)
}

func (all *references) addReplacements(replacements []types.ReplacementField) {
	for i, replacement := range replacements {
		all.add(fmt.Sprintf("replacements[%d].path", i), replacement.Path, document)
	}
}

func referencesOf(k *types.Kustomization) references {
	var all references
	all.addEach("resources", k.Resources, objects)
	all.addEach("bases", k.Bases, objects) //nolint:staticcheck // Deprecated fields still load files.
	all.addEach("components", k.Components, objects)
	all.addEach("crds", k.Crds, document)
	all.addEach("configurations", k.Configurations, document)
	all.add("openapi.path", k.OpenAPI["path"], document)
	for i, p := range k.Patches {
		all.add(fmt.Sprintf("patches[%d].path", i), p.Path, document)
	}
	for i, p := range k.PatchesJson6902 { //nolint:staticcheck // As above.
		all.add(fmt.Sprintf("patchesJson6902[%d].path", i), p.Path, document)
	}
	for i, p := range k.PatchesStrategicMerge { //nolint:staticcheck // As above.
		all.add(fmt.Sprintf("patchesStrategicMerge[%d]", i), string(p), patch)
	}
	all.addReplacements(k.Replacements)
	for i, generator := range k.ConfigMapGenerator {
		all.addSources(fmt.Sprintf("configMapGenerator[%d].", i), generator.KvPairSources)
	}
	for i, generator := range k.SecretGenerator {
		all.addSources(fmt.Sprintf("secretGenerator[%d].", i), generator.KvPairSources)
	}
	all.addEach("generators", k.Generators, plugins)
	all.addEach("transformers", k.Transformers, plugins)
	all.addEach("validators", k.Validators, plugins)
	return all
}

// builtinConfig has each field by which one of the built-in plugins loads a file.
type builtinConfig struct {
	types.KvPairSources `json:",inline"`
	Path                string                   `json:"path"`
	Paths               []string                 `json:"paths"`
	TargetFilePath      string                   `json:"targetFilePath"`
	Replacements        []types.ReplacementField `json:"replacements"`
}

func (c builtinConfig) references(prefix string) references {
	var all references
	all.addSources("", c.KvPairSources)
	all.add("path", c.Path, document)
	all.addEach("paths", c.Paths, patch)
	all.add("targetFilePath", c.TargetFilePath, document)
	all.addReplacements(c.Replacements)
	for i := range all {
		all[i].field = prefix + all[i].field
	}
	return all
}
