package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

// checker follows every local reference before the build. The library has no switch against
// fetching, and its errors seldom say which kustomization is at fault.
type checker struct {
	files       *fileSystem
	allowRemote bool
	parser      *resmap.Factory
	seen        map[string]bool
	// referrers are the folders that led to the current one.
	referrers []string
}

var hasBareCR = regexp.MustCompile(`\r[^\n]`)

// check returns the first fault that shows without a build.
func check(files *fileSystem, source Source) error {
	if isRepository(source.Path) {
		if source.AllowRemote {
			return nil
		}
		return remoteRefused("path", source.Path)
	}
	_, file, err := files.CleanedAbs(files.root)
	switch {
	case source.Path == "" && len(files.kustomizationsIn(files.root)) == 0:
		return problem.New(invalid, `files has no key "kustomization.yaml". Add one, or set path to the folder that has that file.`)
	case err != nil:
		return problem.New(invalid, "path is %q, which %s. Write a folder of the module as \"${path.module}/NAME\".", source.Path, unreadable(err))
	case file != "":
		return problem.New(invalid, "path is %q, which is a file. Name the folder that has the kustomization.yaml.", source.Path)
	}
	parser := resmap.NewFactory(provider.NewDepProvider().GetResourceFactory())
	return checker{files: files, allowRemote: source.AllowRemote, parser: parser, seen: map[string]bool{}}.folder(files.root)
}

func unreadable(err error) string {
	if errors.Is(err, fs.ErrPermission) {
		return "may not be read"
	}
	return "does not exist"
}

func remoteRefused(where, address string) error {
	advice := "Set allow_remote = true to fetch it in every plan, or copy it into the module."
	if !strings.Contains(address, ":") {
		advice += ` If it is a local name, begin it with "./".`
	}
	return problem.New("The kustomization is not local", "%s names %s, which is remote. %s", where, withoutCredentials(address), advice)
}

func (c checker) folder(folder string) error {
	if c.seen[folder] {
		return nil
	}
	c.seen[folder], c.referrers = true, append(slices.Clip(c.referrers), folder)
	found := c.files.kustomizationsIn(folder)
	switch {
	case len(found) == 0:
		return problem.New(invalid, "The folder %s has no kustomization.yaml. Add one, or name a folder that has one.", c.files.name(folder))
	case len(found) > 1:
		return problem.New(invalid, "Both %s and %s exist. Keep one of them.", c.files.name(found[0]), c.files.name(found[1]))
	}
	name := c.files.name(found[0])
	text, err := c.read(found[0])
	if err != nil {
		return problem.New(invalid, "%s %s.", name, unreadable(err))
	}
	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		return malformed(err.Error(), c.files, name, string(text))
	}
	if err := checkGenerators(name, &k); err != nil {
		return err
	}
	for _, inline := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // The deprecated field still applies patches.
		if err := checkAliases(name+": an inline patch", inline.Patch); err != nil {
			return err
		}
	}
	return c.each(found[0], referencesOf(&k))
}

// checkAliases comes before the library, which expands aliases without limit.
func checkAliases(where, text string) error {
	if err := yamldoc.CheckAliases(text); err != nil {
		return problem.New(invalid, "%s: %v.", where, err)
	}
	return nil
}

func (c checker) read(path string) ([]byte, error) {
	folder, file, err := c.files.CleanedAbs(path)
	if err != nil {
		return nil, err
	}
	return c.files.ReadFile(folder.Join(file))
}

func checkGenerators(name string, k *types.Kustomization) error {
	if len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 {
		return problem.New(noPlugins, "%s has helmCharts, for which Kustomize would run helm. "+
			"Render the chart with the data source helm_template, give its manifest as one of files, and list that under resources.", name)
	}
	for i, generator := range k.SecretGenerator {
		for j, literal := range generator.LiteralSources {
			if strings.Index(literal, "=") < 1 {
				return problem.New(invalid, "%s: secretGenerator[%d].literals[%d] is not of the form key=value. "+
					"Write it so, in quotes if the value has a comma.", name, i, j)
			}
		}
	}
	return nil
}

// each checks the references of the kustomization file at from, or those of a plugin that it uses.
func (c checker) each(from string, all references) error {
	for _, r := range all {
		if err := c.reference(from, r); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) reference(from string, r reference) error {
	where, home := c.files.name(from)+": "+r.field, filepath.Dir(from)
	if r.role == patch || r.role == plugins {
		if err := checkAliases(where, r.target); err != nil {
			return err
		}
		if inline, err := c.parser.NewResMapFromBytes([]byte(r.target)); err == nil {
			return c.plugins(from, r, inline)
		}
	}
	if r.role == objects && isRepository(r.target) && c.files.isFile(filepath.Join(home, r.target)) {
		r.target = c.files.markAsLocal(from, r.target)
	}
	if r.isRemote() {
		if c.allowRemote {
			return nil
		}
		return remoteRefused(where, r.target)
	}
	path := r.target
	if !filepath.IsAbs(path) {
		path = filepath.Join(home, path)
	}
	folder, file, err := c.files.CleanedAbs(path)
	switch {
	case err != nil && r.role == keyed && !strings.ContainsAny(r.target, "./"):
		return problem.New(invalid, "%s names no file that exists. Correct what follows the =, or move the entry to literals if that is the value.", where)
	case err != nil && strings.ContainsAny(r.target, "\n{:="):
		// This is more likely content than a name, and so is not quoted.
		return problem.New(invalid, "%s is neither the name of a file that exists nor an object with apiVersion, kind and metadata.name. Correct the entry.", where)
	case err != nil:
		return problem.New(invalid, "%s names %s, which %s. Correct the name, or add the file.", where, c.files.name(path), unreadable(err))
	case file == "" && !r.mayBeFolder():
		return problem.New(invalid, "%s names %s, which is a folder. Name a file.", where, c.files.name(path))
	case file == "":
		return c.base(from, r, folder.String())
	case !c.files.allowOutside && !strings.HasPrefix(folder.Join(file), home+string(filepath.Separator)):
		return problem.New(invalid, "%s names %s, and Kustomize reads no file outside a kustomization's own folder. "+
			`Move it there, or set load_restrictor = "none".`, where, c.files.name(folder.Join(file)))
	case !r.isYAML():
		return nil
	}
	return c.yamlFile(from, r, folder.Join(file))
}

// yamlFile checks a file that the library is to parse, and any plugins that it configures.
func (c checker) yamlFile(from string, r reference, path string) error {
	text, err := c.read(path)
	if err != nil {
		return problem.New(invalid, "%s: %s names %s, which %s.", c.files.name(from), r.field, c.files.name(path), unreadable(err))
	}
	if hasBareCR.Match(text) {
		// The library would find no separator in it, and drop every document but the first.
		text = []byte(yamldoc.Normalize(string(text)))
		c.files.lay(path, string(text))
	}
	if err := checkAliases(c.files.name(path), string(text)); err != nil || r.role != plugins {
		return err
	}
	configs, err := c.parser.NewResMapFromBytes(text)
	if err != nil {
		return malformed(err.Error(), c.files, c.files.name(path), string(text))
	}
	return c.plugins(from, r, configs)
}

// base checks a folder that r names. One of plugins is built, since its patches may change what they load.
func (c checker) base(from string, r reference, folder string) error {
	contains := func(referrer string) bool {
		return filesys.ConfirmedDir(referrer).HasPrefix(filesys.ConfirmedDir(folder))
	}
	if slices.ContainsFunc(c.referrers, contains) {
		return problem.New(invalid, "%s: %s names %q, which makes a cycle: that folder contains a kustomization that leads to it. "+
			"Put a base beside its overlays, not around them.", c.files.name(from), r.field, r.target)
	}
	if err := c.folder(folder); err != nil || r.role != plugins {
		return err
	}
	// A build drops what is marked as local configuration, which a plugin's often is.
	wrapper := folder + ".plugins"
	c.files.lay(filepath.Join(wrapper, konfig.DefaultKustomizationFileName()),
		fmt.Sprintf(`{resources: [%q], commonAnnotations: {config.kubernetes.io/local-config: "false"}}`, "../"+filepath.Base(folder)))
	configs, err := run(c.files, wrapper)
	if err != nil {
		return explain(err, c.files, folder)
	}
	return c.plugins(from, r, configs)
}

// plugins checks the objects that r stands for, if they configure plugins.
func (c checker) plugins(from string, r reference, configs resmap.ResMap) error {
	if r.role != plugins {
		return nil
	}
	for _, config := range configs.Resources() {
		if config.GetApiVersion() != konfig.BuiltinPluginApiVersion || config.GetKind() == "HelmChartInflationGenerator" {
			return problem.New(noPlugins, "%s: %s uses the plugin %s, which would run a program. "+
				"Remove it, or build with kustomize yourself and give the result to kubernetes_bundle.", c.files.name(from), r.field, config.GetKind())
		}
		var loads builtinConfig
		text, err := config.AsYAML()
		if err == nil {
			err = yaml.Unmarshal(text, &loads)
		}
		if err != nil {
			return explain(err, c.files, filepath.Dir(from))
		}
		if err := c.each(from, loads.references(fmt.Sprintf("%s (%s) ", r.field, config.GetKind()))); err != nil {
			return err
		}
	}
	return nil
}
